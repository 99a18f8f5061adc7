// Package cursor reads little-endian values from untrusted bytes without copying them.
package cursor

import (
	"encoding/binary"
	"fmt"
)

// Cursor is a position in a file's bytes. After the first fault every read gives zero, so that a
// parser checks Err only in its loops and at its end.
type Cursor struct {
	data []byte
	at   int
	err  error
}

// New returns a cursor at the start of data.
func New(data []byte) *Cursor { return &Cursor{data: data} }

// Err returns the first fault, with its place.
func (c *Cursor) Err() error { return c.err }

// Failf records a fault at the present position, unless there is one already.
func (c *Cursor) Failf(format string, arguments ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("byte %d: %s", c.at, fmt.Sprintf(format, arguments...))
	}
}

// Left returns how many bytes can still be read.
func (c *Cursor) Left() int {
	if c.err != nil {
		return 0
	}
	return len(c.data) - c.at
}

// Take returns the bytes of count items of one size, or nil if the file does not hold them.
func (c *Cursor) Take(count, size int) []byte {
	if count < 0 || count > c.Left()/size {
		c.Failf("the file ends %d bytes later, short of what it declares", c.Left())
		return nil
	}
	first := c.at
	c.at += count * size
	return c.data[first:c.at:c.at]
}

// Uint reads an unsigned integer of up to 8 bytes.
func (c *Cursor) Uint(size int) uint64 {
	var word [8]byte
	copy(word[:], c.Take(1, size))
	return binary.LittleEndian.Uint64(word[:])
}

// Int32 reads a signed integer of 4 bytes.
func (c *Cursor) Int32() int { return int(int32(c.Uint(4))) }

// Int64 reads a signed integer of 8 bytes.
func (c *Cursor) Int64() int { return int(c.Uint(8)) }

// Within returns a declared size, or fails and returns 0 if it is not between 0 and limit.
func (c *Cursor) Within(size, limit int, what string) int {
	if size < 0 || size > limit {
		c.Failf("%d %s are declared, and the limit is %d", size, what, limit)
		return 0
	}
	return size
}
