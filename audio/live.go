package audio

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"soundbite/internal/ground/spill"
)

const (
	liveBlocksPerSecond = 50
	// headerBytes is how far into a stream its headers are looked for.
	headerBytes = 1 << 20
)

// Raw describes interleaved samples that have no header. Its zero value means that there is one.
type Raw struct {
	// Encoding is s16le, s24le, s32le, f32le, f64le, mulaw or alaw.
	Encoding       string
	Rate, Channels int
}

// auEncodings holds the numbers by which an AU header names encodings.
var auEncodings = map[string]uint32{"mulaw": 1, "s16le": 3, "s24le": 4, "s32le": 5, "f32le": 6, "f64le": 7, "alaw": 27}

// StreamFrom is [Stream] for a source of any length that cannot seek, such as standard input. It emits
// samples as they arrive, and they are those that a file of the same bytes would give, except that
// channels are judged to cancel by what has come so far. If it returns early, one last Read of source
// may still be waiting.
//
// Damage does not end a stream. It is passed over, and note, which may be nil, is given a sentence on it.
// Both functions are called from the caller's goroutine.
func StreamFrom(ctx context.Context, source io.Reader, raw Raw, rate int,
	emit func(block []float32) error, note func(sentence string)) error {
	// Only a pipe of our own can be interrupted.
	ours, into := io.Pipe()
	defer ours.Close()
	defer context.AfterFunc(ctx, func() { _ = into.CloseWithError(ctx.Err()) })()
	go func() { _ = into.CloseWithError(copying(source)(into)) }()

	l := live{Reader: bufio.NewReaderSize(ours, headerBytes), rate: rate, damage: &damage{note: note}}
	l.emit = l.damage.noting(rate, emit)
	err := l.play(ctx, raw)
	if err == nil {
		l.damage.report()
	}
	return err
}

type live struct {
	*bufio.Reader
	rate   int
	emit   sink
	damage *damage
}

// ReadAt looks ahead, and waits for no more bytes than it must.
func (l live) ReadAt(data []byte, offset int64) (int, error) {
	if offset > int64(headerBytes-len(data)) {
		return 0, bufio.ErrBufferFull
	}
	ahead, err := l.Peek(int(offset) + len(data))
	return copy(data, ahead[min(int(offset), len(ahead)):]), err
}

func (l live) ahead() container { return container{io.NewSectionReader(l, 0, math.MaxInt64)} }

// play picks the decoder that a file would get, where that can read a pipe.
func (l live) play(ctx context.Context, raw Raw) error {
	if raw != (Raw{}) {
		return l.playRaw(ctx, raw, copying(l.Reader))
	}
	if _, err := l.Peek(1); errors.Is(err, io.EOF) {
		return errors.New("the stream is empty")
	} else if err != nil {
		return err
	}
	c := l.ahead()
	_, size, declared := c.audioChunk()
	switch head := string(c.at(0, 8)); {
	case l.atRawWAV():
		return l.playWAVs(ctx)
	case head[:4] == "OggS" && c.codec() == "opus":
		return l.playOpus(ctx)
	case head[4:] == "ftyp" && !c.fragmented(), declared && !isPlaceholder(size):
		return l.playSaved(ctx)
	}
	format, feed := mended(l.Reader, l.damage)
	switch {
	case feed != nil:
	case string(c.at(0, 4)) == "OggS":
		feed = l.copyIntactOggPages
	default:
		feed = copying(l.Reader)
	}
	err := ffmpeg{format: format, live: l.damage}.decodeFed(ctx, feed, l.convert(ctx))
	if errors.Is(err, errUnknownFormat) {
		return errors.New("the stream holds no audio")
	}
	return err
}

func (l live) convert(ctx context.Context) func(*sound) error {
	return func(s *sound) error { return s.convert(ctx, 0, -1, l.rate, &mixer{adapts: true}, l.emit) }
}

// playDirect has libsndfile decode what feed writes. Unless it fails, feed has then returned.
func (l live) playDirect(ctx context.Context, feed feeder) error {
	fed := make(chan error, 1)
	watched := func(w io.Writer) error {
		err := feed(w)
		fed <- err
		return err
	}
	err := withPipe(watched, func(pipe *os.File) error { return withPipedSound(pipe, l.damage, l.convert(ctx)) })
	if err != nil {
		return err
	}
	return <-fed
}

// playRaw puts a little-endian AU header in front, which unlike WAV's sets no limit on the length.
func (l live) playRaw(ctx context.Context, raw Raw, feed feeder) error {
	const headerSize, unknownSize, maxChannels = 24, math.MaxUint32, 1024
	encoding, known := auEncodings[strings.ToLower(raw.Encoding)]
	if !known || raw.Rate < minRate || raw.Rate > maxRate || raw.Channels < 1 || raw.Channels > maxChannels {
		encodings := strings.Join(slices.Sorted(maps.Keys(auEncodings)), ", ")
		return fmt.Errorf("cannot read %d channels of %q at %d Hz (give 1 to %d channels, %d to %d Hz, and one of %s)",
			raw.Channels, raw.Encoding, raw.Rate, maxChannels, minRate, maxRate, encodings)
	}
	fields := []uint32{headerSize, unknownSize, encoding, uint32(raw.Rate), uint32(raw.Channels)}
	header, _ := binary.Append([]byte("dns."), little, fields)
	return l.playDirect(ctx, func(w io.Writer) error {
		if _, err := w.Write(header); err != nil {
			return err
		}
		return feed(w)
	})
}

// playSaved waits for the whole of a source, and reads it as a file.
func (l live) playSaved(ctx context.Context) error {
	saved, err := spill.Create()
	if err != nil {
		return err
	}
	defer saved.Close()
	if err := copying(l.Reader)(saved); err != nil {
		return err
	}
	_, err = newFile(saved).play(ctx, Segment{}, l.rate, listener{emit: l.emit})
	return err
}
