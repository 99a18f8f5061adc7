// Package cache keeps matrices on disk by group and key. An entry is renamed into place whole and
// carries a checksum, so processes on any number of hosts can share a cache without locks, and what a
// crash has damaged is only a miss.
package cache

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"

	"soundbite/matrix"
)

const (
	// format names the folder of this layout: little-endian float32 values, their width as a uint64,
	// and the XXH3 hash of both.
	format        = "features-v1"
	trailerSize   = 16
	partialSuffix = ".partial"
)

// Cache is a folder of entries.
type Cache struct{ Dir string }

// Default is $SOUNDBITE_CACHE, else soundbite in the user's cache folder.
func Default() (Cache, error) {
	if dir := os.Getenv("SOUNDBITE_CACHE"); dir != "" {
		return Cache{dir}, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return Cache{}, fmt.Errorf("there is no place for the cache: %w (set SOUNDBITE_CACHE)", err)
	}
	return Cache{filepath.Join(dir, "soundbite")}, nil
}

func (c Cache) path(group, key string) string { return filepath.Join(c.Dir, format, group, key) }

// Touch marks a group as used now, which keeps it from Prune.
func (c Cache) Touch(group string) {
	_ = os.Chtimes(c.path(group, ""), time.Time{}, time.Now()) // it may not exist yet, or be someone else's
}

// Read returns an entry, or an error if it is missing or damaged.
func (c Cache) Read(group, key string) (matrix.Dense, error) {
	data, cols, err := c.read(group, key, math.MaxInt64)
	return asMatrix(data, cols), err
}

// Check reports whether an entry is whole. It returns one of up to limit bytes, and holds no larger one in memory.
func (c Cache) Check(group, key string, limit int64) (rows matrix.Dense, whole bool) {
	data, cols, err := c.read(group, key, limit)
	return asMatrix(data, cols), err == nil
}

// ReadBytes is Read for an entry that WriteBytes made.
func (c Cache) ReadBytes(group, key string) ([]byte, error) {
	data, _, err := c.read(group, key, math.MaxInt64)
	return data, err
}

func asMatrix(data []byte, cols int) matrix.Dense {
	if len(data) == 0 {
		return matrix.Dense{}
	}
	values := unsafe.Slice((*float32)(unsafe.Pointer(&data[0])), len(data)/4)
	return matrix.Dense{Rows: len(values) / cols, Cols: cols, Data: values}
}

// read returns no data for an entry of more than limit bytes.
func (c Cache) read(group, key string, limit int64) (data []byte, cols int, err error) {
	file, err := os.Open(c.path(group, key))
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read from the cache: %w (run again to fill it)", err)
	}
	defer file.Close()
	// Whatever cannot be read makes the checksum wrong.
	size, _ := file.Seek(0, io.SeekEnd)
	passed := int64(0)
	var hash xxh3.Hasher
	if size-trailerSize > limit {
		passed, _ = io.Copy(&hash, io.NewSectionReader(file, 0, size-trailerSize))
	}
	data = make([]byte, max(size-passed, trailerSize))
	_, _ = file.ReadAt(data, passed)
	_, _ = hash.Write(data[:len(data)-8])
	data, trailer := data[:len(data)-trailerSize], data[len(data)-trailerSize:]
	if size <= trailerSize || binary.LittleEndian.Uint64(trailer[8:]) != hash.Sum64() {
		return nil, 0, fmt.Errorf("the cache entry %s is damaged (run again to replace it)", c.path(group, key))
	}
	return data, max(1, int(binary.LittleEndian.Uint64(trailer))), nil
}

// WriteBytes publishes an entry that is not a matrix.
func (c Cache) WriteBytes(group, key string, data []byte) error {
	e, err := c.Create(group, key)
	if err != nil {
		return err
	}
	if err := e.write(data); err != nil {
		e.Discard()
		return err
	}
	return e.Commit()
}

// Entry is being written. It becomes visible with Commit.
type Entry struct {
	file *os.File
	path string
	hash xxh3.Hasher
	cols int
}

// Create starts an entry.
func (c Cache) Create(group, key string) (*Entry, error) {
	path := c.path(group, key)
	partial := path + "." + rand.Text() + partialSuffix
	file, err := os.Create(partial)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			file, err = os.Create(partial)
		}
	}
	if err != nil {
		return nil, cannotWrite(err)
	}
	return &Entry{file: file, path: path}, nil
}

// Append adds rows.
func (e *Entry) Append(rows matrix.Dense) error {
	e.cols = rows.Cols
	return e.write(rows.Bytes())
}

func (e *Entry) write(data []byte) error {
	_, _ = e.hash.Write(data)
	_, err := e.file.Write(data)
	return cannotWrite(err)
}

// Commit publishes the entry.
func (e *Entry) Commit() error {
	trailer := binary.LittleEndian.AppendUint64(nil, uint64(e.cols))
	_, _ = e.hash.Write(trailer)
	_, err := e.file.Write(binary.LittleEndian.AppendUint64(trailer, e.hash.Sum64()))
	if err = errors.Join(err, e.file.Close()); err == nil {
		err = os.Rename(e.file.Name(), e.path)
	}
	if err != nil {
		e.Discard()
	}
	return cannotWrite(err)
}

// Discard drops an entry that was not committed.
func (e *Entry) Discard() {
	_ = e.file.Close()
	_ = os.Remove(e.file.Name())
}

func cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to the cache: %w (free space with `soundbite cache prune`, or set SOUNDBITE_CACHE)", err)
}
