package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"soundbite/internal/part/featurefile"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// journalInterval is how much work a killed run may lose.
const journalInterval = 2 * time.Second

// Array is an npy file of one leaf.
type Array struct {
	Leaf *Leaf
	Path string
	// Rows holds the number of rows of each clip that was written.
	Rows []int

	file    *os.File
	size    int64
	offsets map[int]int64
}

// streamed is a destination that writes each clip at its place in an npy file. A journal lists the
// entries that have reached the disk.
type streamed struct {
	arrays  map[*Leaf]*Array
	half    bool
	journal string

	lock    sync.Mutex
	done    map[string]map[int]bool // by leaf, then clip
	savedAt time.Time
}

// Stream writes the leaves of the clips that have no fault, in the order of Clips, into npy files in dir, past
// the cache. Lengths are from Measure. Given the same dir, it resumes. It refuses to start if the files cannot fit.
// A clip that gets a fault meanwhile leaves a gap, so the files are then of no use.
func (j *Job) Stream(ctx context.Context, dir string, leaves []*Leaf, lengths []int, half bool) ([]*Array, error) {
	clips := slices.Sorted(slices.Values(j.Usable(j.Order)))
	layout := []any{half, lists.Map(j.Clips, func(clip Input) string { return clip.Key }), clips}
	for _, leaf := range leaves {
		layout = append(layout, leaf.Key)
	}
	s := &streamed{arrays: map[*Leaf]*Array{}, half: half, journal: filepath.Join(dir, checksum.Of(layout...))}
	var arrays []*Array
	for _, leaf := range leaves {
		s.arrays[leaf] = s.layOut(leaf, filepath.Join(dir, leaf.Key+".npy"), clips, lengths)
		arrays = append(arrays, s.arrays[leaf])
	}
	if !s.resume() {
		if err := s.start(dir); err != nil {
			return nil, err
		}
	}
	for _, array := range arrays {
		var err error
		if array.file, err = os.OpenFile(array.Path, os.O_WRONLY, 0); err != nil {
			return nil, err
		}
		defer array.file.Close()
	}
	err := j.compute(ctx, s, leaves, j.Order)
	saved := s.save() // also after a failure, to keep what is finished
	return arrays, cmp.Or(err, saved)
}

func (s *streamed) layOut(leaf *Leaf, path string, clips, lengths []int) *Array {
	valueSize := 4
	if s.half {
		valueSize = 2
	}
	a := &Array{Leaf: leaf, Path: path, size: featurefile.NpyHeaderSize, offsets: map[int]int64{}}
	for _, clip := range clips {
		_, rows := leaf.Rows(lengths[clip])
		a.Rows, a.offsets[clip] = append(a.Rows, rows), a.size
		a.size += int64(rows * leaf.Width * valueSize)
	}
	return a
}

// resume reports whether the files and the journal of this very layout are there.
func (s *streamed) resume() bool {
	for _, array := range s.arrays {
		if info, err := os.Stat(array.Path); err != nil || info.Size() != array.size {
			return false
		}
	}
	data, err := os.ReadFile(s.journal)
	return err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&s.done) == nil
}

// start makes the files at their full size.
func (s *streamed) start(dir string) error {
	var needed int64
	for _, array := range s.arrays {
		needed += array.size
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := CheckRoom(filepath.Dir(dir), needed); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	s.done = map[string]map[int]bool{}
	for leaf, array := range s.arrays {
		s.done[leaf.Key] = map[int]bool{}
		header := featurefile.NpyHeader(lists.Sum(array.Rows), leaf.Width, s.half)
		if err := errors.Join(os.WriteFile(array.Path, header, 0o666), os.Truncate(array.Path, array.size)); err != nil {
			return err
		}
	}
	return nil
}

// save needs the lock, or no one else at work.
func (s *streamed) save() error {
	s.savedAt = time.Now()
	for _, array := range s.arrays {
		if err := array.file.Sync(); err != nil {
			return err
		}
	}
	return disk.Write(s.journal, func(w io.Writer) error { return gob.NewEncoder(w).Encode(s.done) })
}

func (s *streamed) has(leaf *Leaf, clip int) bool { return s.done[leaf.Key][clip] }

func (s *streamed) create(leaf *Leaf, clip int) (entry, error) {
	return &span{s, s.arrays[leaf], clip, s.arrays[leaf].offsets[clip]}, nil
}

// span is one clip's part of an array.
type span struct {
	*streamed
	array  *Array
	clip   int
	offset int64
}

func (s *span) Append(rows matrix.Dense) error {
	data, err := featurefile.AppendNpyValues(nil, rows.Data, s.half)
	if err != nil {
		return fmt.Errorf("%s: %w", s.array.Leaf.Name, err)
	}
	_, err = s.array.file.WriteAt(data, s.offset)
	s.offset += int64(len(data))
	return err
}

func (s *span) Commit() error {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.done[s.array.Leaf.Key][s.clip] = true
	if time.Since(s.savedAt) < journalInterval {
		return nil
	}
	return s.save()
}

func (s *span) Discard() {}
