package audio

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"soundbite/matrix"
)

// ffmpeg finds a place in an MP3 by reading up to it, and lands only near it. So a file is decoded
// once, into a spool, and its segments are cut from that.

// Spools that nobody is reading are dropped, the least recently used first, beyond these limits.
const (
	maxSpools     = 256
	maxSpoolBytes = 4 << 30
)

// A spool is a recording's mono samples, in a temporary file that has no name and so cannot outlive
// the process.
type spool struct {
	key   spoolKey
	users int   // guarded by spools
	size  int64 // guarded by spools

	filling sync.Mutex
	file    *os.File // nil until it is filled
	frames  int64
	refusal error
}

type spoolKey struct {
	digest  string
	channel Channel
	rate    int
}

var spools struct {
	sync.Mutex
	recent []*spool
}

func (f *file) readSpooled(ctx context.Context, segment Segment, rate int) ([]float32, error) {
	digest, err := f.digest()
	if err != nil {
		return nil, err
	}
	s := borrowSpool(spoolKey{digest, segment.Channel, rate})
	var size int64
	defer func() { s.giveBack(size, segment.Start > 0 || segment.End > 0) }()
	if err := s.fill(ctx, f); err != nil {
		return nil, err
	}
	size = 4 * s.frames
	first, count, err := segment.span(s.frames, rate)
	if err != nil {
		return nil, err
	}
	samples := make([]float32, count)
	if _, err := s.file.ReadAt(matrix.Vector(samples).Bytes(), 4*first); err != nil {
		return nil, err
	}
	return samples, nil
}

func borrowSpool(key spoolKey) *spool {
	spools.Lock()
	defer spools.Unlock()
	s := &spool{key: key}
	if i := slices.IndexFunc(spools.recent, func(s *spool) bool { return s.key == key }); i >= 0 {
		s = spools.recent[i]
		spools.recent = slices.Delete(spools.recent, i, i+1)
	}
	s.users++
	spools.recent = slices.Insert(spools.recent, 0, s)
	return s
}

// giveBack ends a loan. A spool that was read whole is not worth keeping.
func (s *spool) giveBack(size int64, keep bool) {
	spools.Lock()
	defer spools.Unlock()
	s.users, s.size = s.users-1, max(s.size, size)
	var count, total int64
	spools.recent = slices.DeleteFunc(spools.recent, func(other *spool) bool {
		unwanted := count >= maxSpools || total >= maxSpoolBytes || other == s && !keep
		if unwanted && other.users == 0 {
			_ = other.file.Close() // It may be nil, and holds nothing that is still needed.
			return true
		}
		count, total = count+1, total+other.size
		return false
	})
}

// fill decodes the recording if nobody has yet. A refusal is kept as well, or each segment of a
// damaged file would decode it again.
func (s *spool) fill(ctx context.Context, from *file) error {
	s.filling.Lock()
	defer s.filling.Unlock()
	if s.file != nil || s.refusal != nil {
		return s.refusal
	}
	file, err := os.CreateTemp("", "soundbite-*")
	if err != nil {
		return noRoom(err)
	}
	if err = os.Remove(file.Name()); err == nil {
		err = withoutCancelling(s.key.channel, func(mix *mixer) error { return s.decodeInto(ctx, from, file, mix) })
	}
	if changed := from.unchanged(); changed != nil { // What came of it says nothing of the key's content.
		return errors.Join(changed, file.Close())
	}
	if err != nil {
		if ctx.Err() == nil {
			s.refusal = err
		}
		return errors.Join(err, file.Close())
	}
	s.file = file
	return nil
}

func (s *spool) decodeInto(ctx context.Context, from *file, file *os.File, mix *mixer) error {
	s.frames = 0
	return from.withFFmpeg(ctx, func(piped *sound) error {
		return piped.convert(ctx, 0, piped.frames, s.key.rate, mix, func(block []float32) error {
			if _, err := file.WriteAt(matrix.Vector(block).Bytes(), 4*s.frames); err != nil {
				return noRoom(err)
			}
			s.frames += int64(len(block))
			return nil
		})
	})
}

func noRoom(cause error) error {
	return fmt.Errorf("cannot keep the decoded audio: %w (set TMPDIR to a folder with room)", cause)
}
