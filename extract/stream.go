package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"soundbite/feature"
	"soundbite/internal/checksum"
	"soundbite/internal/featurefile"
	"soundbite/matrix"
)

// journalInterval is how much work a killed run may lose.
const journalInterval = 2 * time.Second

// Measure decodes the clips and returns their lengths in samples. One that is too short for a leaf gets a fault.
func (j *Job) Measure(ctx context.Context, leaves []*feature.Leaf) ([]int, error) {
	strictest := leaves[0].Source
	for _, leaf := range leaves {
		if leaf.Source.Info.MinSamples > strictest.Info.MinSamples {
			strictest = leaf.Source
		}
	}
	lengths, clips := make([]int, len(j.Clips)), j.Sound(j.Order)
	bar := j.log.Start("Measuring clips", len(clips))
	defer bar.Close()
	return lengths, j.parallel(ctx, clips, func(clip int) {
		lengths[clip] = len(j.read(ctx, clip, strictest))
		bar.Add(1)
	})
}

// Array is an npy file of one leaf.
type Array struct {
	Leaf *feature.Leaf
	Path string
	// Rows holds the number of rows of each clip, in the order given to Stream.
	Rows []int

	file    *os.File
	size    int64
	offsets map[int]int64
}

// streamed is a destination that writes each clip at its place in an npy file. A journal lists the
// entries that have reached the disk.
type streamed struct {
	arrays  map[*feature.Leaf]*Array
	half    bool
	journal string

	lock    sync.Mutex
	done    map[string]map[int]bool // by leaf, then clip
	savedAt time.Time
}

// Stream writes the leaves of the clips, which Measure has measured, into npy files in dir, past the cache.
// Given the same dir, it resumes. It refuses to start if the files cannot fit.
func (j *Job) Stream(ctx context.Context, dir string, leaves []*feature.Leaf, clips, lengths []int, half bool) ([]*Array, error) {
	layout := []any{half, j.Keys, clips}
	for _, leaf := range leaves {
		layout = append(layout, leaf.Key)
	}
	s := &streamed{arrays: map[*feature.Leaf]*Array{}, half: half, journal: filepath.Join(dir, checksum.Of(layout...))}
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
	return arrays, errors.Join(err, s.save())
}

func (s *streamed) layOut(leaf *feature.Leaf, path string, clips, lengths []int) *Array {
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

func (s *streamed) resume() bool {
	for _, array := range s.arrays {
		if info, err := os.Stat(array.Path); err != nil || info.Size() != array.size {
			return false
		}
	}
	data, err := os.ReadFile(s.journal)
	return err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&s.done) == nil
}

func (s *streamed) start(dir string) error {
	var needed int64
	for _, array := range s.arrays {
		needed += array.size
	}
	if err := cmp.Or(os.RemoveAll(dir), CheckRoom(filepath.Dir(dir), needed)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	s.done = map[string]map[int]bool{}
	for leaf, array := range s.arrays {
		s.done[leaf.Key] = map[int]bool{}
		rows := 0
		for _, count := range array.Rows {
			rows += count
		}
		header := featurefile.NpyHeader(rows, leaf.Width, s.half)
		if err := errors.Join(os.WriteFile(array.Path, header, 0o666), os.Truncate(array.Path, array.size)); err != nil {
			return err
		}
	}
	return nil
}

// CheckRoom refuses frames that cannot fit on the disk of a folder.
func CheckRoom(dir string, bytes int64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return err
	}
	if free := disk.Bavail * uint64(disk.Bsize); bytes > int64(free) {
		return fmt.Errorf("the frames take %s, and the disk of --out has %s free (pool them, tap fewer layers, or pass --dtype float16)",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(free))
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
	var journal bytes.Buffer
	if err := gob.NewEncoder(&journal).Encode(s.done); err != nil {
		return err
	}
	return renameio.WriteFile(s.journal, journal.Bytes(), 0o666)
}

func (s *streamed) has(leaf *feature.Leaf, clip int) bool { return s.done[leaf.Key][clip] }

func (s *streamed) create(leaf *feature.Leaf, clip int) (entry, error) {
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
	if s.done[s.array.Leaf.Key][s.clip] = true; time.Since(s.savedAt) < journalInterval {
		return nil
	}
	return s.save()
}

func (s *span) Discard() {}
