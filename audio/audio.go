package audio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
)

const (
	minRate, maxRate = 1000, 768_000
	// speechRate is the rate at which segments are described, as it is the one at which encoders hear them.
	speechRate = 16_000
	// maxSeconds bounds what a header can make us allocate.
	maxSeconds = 24 * 60 * 60
)

// ErrTooLong is the cause when audio passes the limit of [Decode], or a file passes 24 hours.
var ErrTooLong = errors.New("the audio is too long")

// Read returns a segment's samples, on a scale where full level is 1.
//
// A file that needs ffmpeg is decoded once, into a temporary file that serves all its segments.
func Read(ctx context.Context, segment Segment, rate int) ([]float32, error) {
	var samples collector
	return samples.unless(withFile(segment, func(f *file) error {
		_, err := f.play(ctx, segment, rate, samples.listener())
		return err
	}))
}

// Stream gives emit the samples that [Read] returns, a block at a time, in memory that does not grow
// with the segment. A block is valid only during the call. An error from emit ends the stream, and is wrapped.
func Stream(ctx context.Context, segment Segment, rate int, emit func(block []float32) error) error {
	return stream(ctx, segment, rate, listener{emit: emit})
}

// Follow is [Stream] for a long recording that is read once. A whole file that needs ffmpeg is emitted as it is
// decoded, with no temporary file. So, as in a pipe, its channels are mixed by what has been heard of them so far.
func Follow(ctx context.Context, segment Segment, rate int, emit func(block []float32) error) error {
	return stream(ctx, segment, rate, listener{emit: emit, follows: true})
}

func stream(ctx context.Context, segment Segment, rate int, to listener) error {
	return withFile(segment, func(f *file) error {
		_, err := f.play(ctx, segment, rate, to)
		return err
	})
}

// Decode is [Stream] for an open file, which need not be trusted: it cannot make Decode open any other
// file or address, and it stops with [ErrTooLong] as soon as the file proves to hold more than limit seconds.
func Decode(ctx context.Context, opened *os.File, rate int, limit float64, emit func(block []float32) error) error {
	if _, err := opened.Seek(0, io.SeekStart); err != nil {
		return err
	}
	f := newFile(opened)
	f.limit = min(f.limit, limit)
	_, err := f.play(ctx, Segment{}, rate, listener{emit: emit})
	return err
}

// Resample returns what [Read] would of a mono file that held the samples, or the same refusal.
func Resample(samples []float32, from, to int) ([]float32, error) {
	if err := CheckSamples(samples); err != nil {
		return nil, err
	}
	var resampled collector
	resampled.restart(int64(len(samples)) * int64(to) / int64(max(1, from)))
	return resampled.unless(resampling(from, to, resampled.add, func(emit sink) error { return emit(samples) }))
}

// Duration returns a file's length in seconds. It reads only the header, except of a file that
// needs ffmpeg: those headers give estimates, so the file is decoded.
func Duration(ctx context.Context, path string) (seconds float64, err error) {
	err = withFile(Segment{Path: path}, func(f *file) error {
		s, err := f.openDirect()
		if errors.Is(err, errUnknownFormat) {
			return f.withSpool(ctx, Mix, speechRate, true, func(s *spool) error {
				seconds = float64(s.frames) / speechRate
				return nil
			})
		}
		if err == nil {
			defer s.close()
			seconds = float64(s.frames) / float64(s.rate)
		}
		return err
	})
	return seconds, err
}

// Versions names the releases of libsndfile, libsoxr and ffmpeg that are in use.
func Versions() (string, error) {
	libraries, err := libraryVersions()
	if err != nil {
		return "", err
	}
	ffmpeg, err := ffmpegVersion()
	if err != nil {
		return libraries, err
	}
	return libraries + ", " + ffmpeg, nil
}

type collector []float32

func (c *collector) restart(samples int64) { *c = make([]float32, 0, max(0, samples)+1) }

func (c *collector) add(block []float32) error {
	*c = append(*c, block...)
	return nil
}

func (c *collector) listener() listener { return listener{emit: c.add, restart: c.restart} }

func (c *collector) unless(err error) ([]float32, error) {
	if err != nil {
		return nil, err
	}
	return *c, nil
}

func tooLong(limit float64) error {
	if limit >= 3600 {
		return fmt.Errorf("%w: the limit is %g hours (split it)", ErrTooLong, math.Round(limit/36)/100)
	}
	return fmt.Errorf("%w: the limit is %g s (split it)", ErrTooLong, limit)
}

// blame makes an error name the file, once.
func blame(path string, err *error) {
	if cause, ok := errors.AsType[*fs.PathError](*err); ok && cause.Path == path {
		*err = cause.Err
	}
	if *err != nil {
		*err = fmt.Errorf("%s: %w", path, *err)
	}
}
