package audio

import (
	"container/list"
	"context"
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"soundbite/internal/ground/spill"
	"soundbite/matrix"
)

// ffmpeg is slow to start, finds a place in an MP3 by reading up to it, and lands only near it. So a
// file is decoded once, into a spool, and its segments are cut from that.

// A spool is a recording's mono samples, in a temporary file.
type spool struct {
	key   spoolKey
	users int   // guarded by spools
	size  int64 // guarded by spools
	kept  bool  // guarded by spools

	filling sync.Mutex
	file    *os.File // nil until it is filled
	frames  int64
	origin  origin
	refusal error
}

type spoolKey struct {
	digest  string
	channel Channel
	rate    int
	limit   float64
}

var spools = struct {
	sync.Mutex
	byKey map[spoolKey]*list.Element
	// recent has the least recently used at its back.
	recent list.List
	bytes  int64
}{byKey: map[spoolKey]*list.Element{}}

// spoolLimits returns how many spools, and how many bytes of them, are kept while nobody reads them.
var spoolLimits = sync.OnceValues(func() (int, int64) {
	var files unix.Rlimit
	var disk unix.Statfs_t
	_, _ = unix.Getrlimit(unix.RLIMIT_NOFILE, &files), unix.Statfs(os.TempDir(), &disk) // Without them, only the last is kept.
	return int(min(files.Cur/4, 1<<14)), min(int64(disk.Bavail)*disk.Bsize/4, 4<<30)
})

// withSpool lends use the file's spool, which is kept afterwards if it is likely to be read again.
func (f *file) withSpool(ctx context.Context, channel Channel, rate int, keep bool, use func(*spool) error) error {
	digest, err := f.digest()
	if err != nil {
		return err
	}
	s := borrowSpool(spoolKey{digest, channel, rate, f.limit})
	if err := s.fill(ctx, f); err != nil {
		s.giveBack(0, keep)
		return err
	}
	defer s.giveBack(4*s.frames, keep)
	return use(s)
}

func borrowSpool(key spoolKey) *spool {
	spools.Lock()
	defer spools.Unlock()
	if spools.byKey[key] == nil {
		spools.byKey[key] = spools.recent.PushFront(&spool{key: key})
	}
	spools.recent.MoveToFront(spools.byKey[key])
	s := spools.byKey[key].Value.(*spool)
	s.users++
	return s
}

func (s *spool) giveBack(size int64, keep bool) {
	spools.Lock()
	defer spools.Unlock()
	size = max(size, s.size)
	s.users, s.size, spools.bytes = s.users-1, size, spools.bytes+size-s.size
	if s.kept = s.kept || keep; !s.kept { // A run that surveys a clip goes on to read it several times.
		s.dropIfIdle()
	}
	count, bytes := spoolLimits()
	for e := spools.recent.Back(); e != spools.recent.Front() && (spools.recent.Len() > count || spools.bytes > bytes); {
		oldest := e.Value.(*spool)
		e = e.Prev()
		oldest.dropIfIdle()
	}
}

func (s *spool) dropIfIdle() {
	if s.users == 0 {
		spools.recent.Remove(spools.byKey[s.key])
		delete(spools.byKey, s.key)
		spools.bytes -= s.size
		_ = s.file.Close() // It may be nil, and holds nothing that is still needed.
	}
}

// fill decodes the recording if nobody has yet. A refusal is kept as well, or each segment of a
// damaged file would decode it again.
func (s *spool) fill(ctx context.Context, from *file) error {
	s.filling.Lock()
	defer s.filling.Unlock()
	if s.file != nil || s.refusal != nil {
		return s.refusal
	}
	file, err := spill.Create()
	if err != nil {
		return err
	}
	write := func(block []float32) error {
		_, err := file.WriteAt(matrix.Vector(block).Bytes(), 4*s.frames)
		s.frames += int64(len(block))
		return spill.NoRoom(err)
	}
	s.origin, err = withoutCancelling(s.key.channel, func(mix *mixer) error {
		s.frames = 0
		return from.withFFmpeg(ctx, func(piped *sound) error {
			piped.limit = from.limit
			return piped.convert(ctx, 0, -1, s.key.rate, mix, write)
		})
	})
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

func (s *spool) play(ctx context.Context, segment Segment, to listener) error {
	first, count, err := segment.span(s.frames, s.key.rate)
	if err != nil {
		return err
	}
	if to.restart != nil {
		to.restart(count)
	}
	block := make([]float32, min(count, blockSamples))
	for at, end := first, first+count; at < end && err == nil; at += blockSamples {
		block = block[:min(end-at, blockSamples)]
		if _, err = s.file.ReadAt(matrix.Vector(block).Bytes(), 4*at); err == nil {
			err = errors.Join(to.emit(block), ctx.Err())
		}
	}
	return err
}
