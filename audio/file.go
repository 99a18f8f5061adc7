package audio

import (
	"encoding/hex"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"
)

// clockTick is the coarsest step of a file system's times. A second change within it may leave a stamp as it was.
const clockTick = 2 * time.Second

var errChanged = errors.New("it changed during the run (run again once nothing is writing to it)")

// A file is hashed and decoded through one descriptor, so it does not matter what takes its name meanwhile.
type file struct {
	*os.File
	stamp stamp   // when it was opened
	limit float64 // the most seconds that it may hold
}

// stamp uses the time of the last change, which unlike the modification time cannot be put back.
type stamp struct {
	device, inode uint64
	size          int64
	changed       unix.Timespec
}

// digests maps stamps to digests, so that a recording is not hashed again for each of its segments.
var digests sync.Map

// Digest returns the 128-bit XXH3 hash of a file's bytes, in hexadecimal.
func Digest(path string) (digest string, err error) {
	err = withFile(Segment{Path: path}, func(f *file) (err error) {
		digest, err = f.digest()
		return err
	})
	return digest, err
}

// withFile lends use a segment's file. If the segment has a digest, the file must have it throughout.
func withFile(segment Segment, use func(*file) error) (err error) {
	defer blame(segment.Path, &err)
	f, err := openFile(segment.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	err = use(f)
	if segment.Digest != "" && !f.has(segment.Digest) {
		return errChanged
	}
	return err
}

// openFile looks before it opens, because opening a named pipe would wait for ever.
func openFile(path string) (*file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return newFile(opened), nil
}

func newFile(opened *os.File) *file { return &file{opened, stampOf(opened), maxSeconds} }

func stampOf(f *os.File) stamp {
	var status unix.Stat_t
	_ = unix.Fstat(int(f.Fd()), &status) // A file that has gone stale then looks empty, or changed.
	return stamp{status.Dev, status.Ino, status.Size, status.Ctim}
}

func (f *file) bytes() *io.SectionReader { return io.NewSectionReader(f, 0, f.stamp.size) }

func (f *file) unchanged() error {
	if stampOf(f.File) != f.stamp {
		return errChanged
	}
	return nil
}

func (f *file) has(digest string) bool {
	actual, err := f.digest()
	return err == nil && actual == digest
}

// digest fails if the file has changed since it was opened.
func (f *file) digest() (string, error) {
	if known, ok := digests.Load(f.stamp); ok {
		return known.(string), f.unchanged()
	}
	settled := time.Since(time.Unix(f.stamp.changed.Unix())).Abs() > clockTick
	hash := xxh3.New()
	if _, err := io.Copy(hash, f.bytes()); err != nil {
		return "", err
	}
	if err := f.unchanged(); err != nil {
		return "", err
	}
	sum := hash.Sum128().Bytes()
	digest := hex.EncodeToString(sum[:])
	if settled {
		digests.Store(f.stamp, digest)
	}
	return digest, nil
}
