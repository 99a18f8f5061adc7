package audio

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

const (
	minRate, maxRate = 1000, 768_000
	// maxSeconds bounds what a header can make us allocate.
	maxSeconds = 24 * 60 * 60
)

var errTooLong = errors.New("it is longer than 24 hours (split the file)")

// Read returns a segment's samples, on a scale where full level is 1.
//
// A file that needs ffmpeg is decoded once, into a temporary file that serves all its segments.
func Read(ctx context.Context, segment Segment, rate int) (samples []float32, err error) {
	if rate < minRate || rate > maxRate {
		return nil, fmt.Errorf("%s: cannot resample to %d Hz", segment.Path, rate)
	}
	err = withFile(segment, func(f *file) (err error) {
		samples, err = f.read(ctx, segment, rate)
		return err
	})
	if err != nil {
		return nil, err
	}
	return samples, nil
}

func (f *file) read(ctx context.Context, segment Segment, rate int) ([]float32, error) {
	s, err := f.openDirect()
	if errors.Is(err, errUnknownFormat) {
		return f.readSpooled(ctx, segment, rate)
	}
	if err != nil {
		return nil, err
	}
	defer s.close()
	first, count, err := segment.span(s.frames, s.rate)
	if err != nil {
		return nil, err
	}
	samples := make([]float32, 0, count*int64(rate)/int64(s.rate)+1)
	err = withoutCancelling(segment.Channel, func(mix *mixer) error {
		samples = samples[:0]
		return s.convert(ctx, first, count, rate, mix, func(block []float32) error {
			samples = append(samples, block...)
			return nil
		})
	})
	return samples, err
}

// Duration returns a file's length in seconds. It reads only the header, except of a file that
// needs ffmpeg: those headers give estimates, so the file is decoded.
func Duration(ctx context.Context, path string) (seconds float64, err error) {
	err = withSound(ctx, path, func(s *sound) error {
		if s.frames >= 0 {
			seconds = float64(s.frames) / float64(s.rate)
			return nil
		}
		profile, err := s.survey(ctx)
		seconds = float64(profile.frames) / float64(s.rate)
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

// blame makes an error name the file, once.
func blame(path string, err *error) {
	if cause, ok := errors.AsType[*fs.PathError](*err); ok && cause.Path == path {
		*err = cause.Err
	}
	if *err != nil {
		*err = fmt.Errorf("%s: %w", path, *err)
	}
}
