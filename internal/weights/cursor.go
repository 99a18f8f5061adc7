package weights

import "bytes"

// cursor reads bytes in place. After a read past the end it yields nothing, and err is set.
type cursor struct {
	data []byte
	err  error
}

func (c *cursor) take(count int) []byte {
	if count < 0 || count > len(c.data) {
		c.data, c.err = nil, errTruncated
		return nil
	}
	taken := c.data[:count]
	c.data = c.data[count:]
	return taken
}

// number reads a little-endian integer of up to 8 bytes. Only one of 8 can be negative.
func (c *cursor) number(count int) (value int) {
	for i, b := range c.take(count) {
		value |= int(b) << (8 * i)
	}
	return value
}

func (c *cursor) line() string {
	text := c.take(bytes.IndexByte(c.data, '\n'))
	c.take(1)
	return string(text)
}
