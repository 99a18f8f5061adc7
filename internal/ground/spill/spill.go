// Package spill keeps long slices in temporary files instead of memory. They are used like any others,
// but only the pages that were touched in the last moment count towards the process.
package spill

import (
	"fmt"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"soundbite/matrix"
)

const (
	// Threshold is the size in bytes from which a file is worth its cost: about four minutes of samples.
	Threshold = 16 << 20
	// dropEvery bounds what a pass over a slice holds to some tens of megabytes.
	dropEvery = 10 * time.Millisecond
)

// Create returns a temporary file that has no name, and so cannot outlive the process.
func Create() (*os.File, error) {
	file, err := os.CreateTemp("", "soundbite-*")
	if err == nil {
		err = os.Remove(file.Name())
	}
	return file, NoRoom(err)
}

// NoRoom explains a failure to write a temporary file.
func NoRoom(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("cannot keep the decoded audio: %w (set TMPDIR to a folder with room)", cause)
}

// Make is make for a type without pointers. It uses memory if the slice is short, or no file can be had.
// The slice is invalid after free.
func Make[T any](length int) (values []T, free func()) {
	size := length * int(unsafe.Sizeof(*new(T)))
	if size >= Threshold {
		if file, err := Create(); err == nil {
			defer file.Close()
			// Without its blocks set aside, a full disk would kill the process.
			if unix.Fallocate(int(file.Fd()), 0, 0, int64(size)) == nil {
				if values, free, err = mapped[T](file, length); err == nil {
					return values, free
				}
			}
		}
	}
	return make([]T, length), func() {}
}

// Collect joins the blocks that source emits. The samples are invalid after free.
func Collect(source func(emit func([]float32) error) error) (samples []float32, free func(), err error) {
	file, err := Create()
	if err != nil {
		return nil, func() {}, err
	}
	defer file.Close()
	length := 0
	err = source(func(block []float32) error {
		length += len(block)
		_, err := file.Write(matrix.Vector(block).Bytes())
		return NoRoom(err)
	})
	if err != nil || length == 0 {
		return nil, func() {}, err
	}
	return mapped[float32](file, length)
}

func mapped[T any](file *os.File, length int) (values []T, free func(), err error) {
	data, err := unix.Mmap(int(file.Fd()), 0, length*int(unsafe.Sizeof(*new(T))), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, func() {}, NoRoom(err)
	}
	freed := make(chan struct{})
	go func() {
		ticks := time.NewTicker(dropEvery)
		defer ticks.Stop()
		for {
			select {
			case <-ticks.C:
				_ = unix.Madvise(data, unix.MADV_DONTNEED) // The file keeps their values, so this is safe at any moment.
			case <-freed:
				_ = unix.Munmap(data)
				return
			}
		}
	}()
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), length), sync.OnceFunc(func() { close(freed) }), nil
}
