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
func StreamFrom(ctx context.Context, source io.Reader, raw Raw, rate int, emit func(block []float32) error) error {
	// Only a pipe of our own can be interrupted.
	ours, into := io.Pipe()
	defer ours.Close()
	defer context.AfterFunc(ctx, func() { _ = into.CloseWithError(ctx.Err()) })()
	go func() { _ = into.CloseWithError(copying(source)(into)) }()

	l := live{Reader: bufio.NewReaderSize(ours, headerBytes), rate: rate, emit: emit}
	if raw != (Raw{}) {
		return l.playRaw(ctx, raw, copying(l.Reader))
	}
	if _, err := l.Peek(1); errors.Is(err, io.EOF) {
		return errors.New("the stream is empty")
	} else if err != nil {
		return err
	}
	return l.play(ctx)
}

type live struct {
	*bufio.Reader
	rate int
	emit sink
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
func (l live) play(ctx context.Context) error {
	c := l.ahead()
	switch head := string(c.at(0, 12)); {
	case head[:4] == "RIFF" && head[8:] == "WAVE":
		if raw, start, size := c.rawWAV(); raw.Encoding != "" {
			return l.playRaw(ctx, raw, l.wavData(start, size))
		}
	case head[:4] == "OggS" && c.codec() == "opus":
		return l.playOpus(ctx)
	case head[4:8] == "ftyp" && !c.fragmented():
		return l.playSaved(ctx)
	}
	format, feed := mended(l.Reader)
	if feed == nil {
		feed = copying(l.Reader)
	}
	err := decodeFed(ctx, format, feed, true, l.convert(ctx))
	if errors.Is(err, errUnknownFormat) {
		return errors.New("the stream holds no audio")
	}
	return err
}

func (l live) convert(ctx context.Context) func(*sound) error {
	return func(s *sound) error { return s.convert(ctx, 0, -1, l.rate, &mixer{adapts: true}, l.emit) }
}

func (l live) playDirect(ctx context.Context, feed feeder) error {
	return withPipe(feed, func(pipe *os.File) error { return withPipedSound(pipe, "", true, l.convert(ctx)) })
}

// playRaw puts a little-endian AU header in front, which unlike WAV's sets no limit on the length.
func (l live) playRaw(ctx context.Context, raw Raw, feed feeder) error {
	const headerSize, unknownSize, maxChannels = 24, math.MaxUint32, 1024
	encoding, known := auEncodings[strings.ToLower(raw.Encoding)]
	if !known || raw.Rate < minRate || raw.Rate > maxRate || raw.Channels < 1 || raw.Channels > maxChannels {
		return fmt.Errorf("cannot read %d channels of %q at %d Hz (give 1 to %d channels, %d to %d Hz, and one of %s)", raw.Channels, raw.Encoding,
			raw.Rate, maxChannels, minRate, maxRate, strings.Join(slices.Sorted(maps.Keys(auEncodings)), ", "))
	}
	header, _ := binary.Append([]byte("dns."), little, []uint32{headerSize, unknownSize, encoding, uint32(raw.Rate), uint32(raw.Channels)})
	return l.playDirect(ctx, func(w io.Writer) error {
		if _, err := w.Write(header); err != nil {
			return err
		}
		return feed(w)
	})
}

func (l live) wavData(start, size int64) feeder {
	const placeholder = 0x7FFF0000 // Programs that write to a pipe declare this much or more, or 0.
	_, _ = l.Discard(int(start))   // The header has been peeked at.
	if size == 0 || size >= placeholder {
		return copying(l.Reader)
	}
	return func(w io.Writer) error {
		copied, err := io.CopyN(w, l.Reader, size)
		if errors.Is(err, io.EOF) {
			return cutShort(size, copied)
		}
		return err
	}
}

// playOpus hands libsndfile the streams of a chain one by one, as it stops after the first.
func (l live) playOpus(ctx context.Context) error {
	for string(peek(l.Reader, 4)) == "OggS" {
		fed := make(chan error, 1)
		err := l.playDirect(ctx, func(w io.Writer) error {
			err := l.copyOggStream(w)
			fed <- err
			return err
		})
		if err == nil {
			err = <-fed
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l live) copyOggStream(w io.Writer) error {
	for {
		page := make([]byte, l.ahead().oggPageSize(0))
		_, err := io.ReadFull(io.TeeReader(l.Reader, w), page) // passed on as it comes, as a page may last a second
		switch {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || err == nil && !isOggPage(page):
			return errNoLastPage
		case err != nil || page[5]&endOfStream != 0:
			return err
		}
	}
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
