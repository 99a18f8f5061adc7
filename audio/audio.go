package audio

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/zeebo/xxh3"
)

const (
	minRate, maxRate = 1000, 768_000
	// maxSeconds bounds what a header can make us allocate.
	maxSeconds = 24 * 60 * 60
	// endSlack is how many seconds a segment may pass the end of its file, as rounded times do.
	endSlack = 0.1
)

var errTooLong = errors.New("it is longer than 24 hours (split the file)")

// Segment is a part of a file, in seconds. An End of 0 is the end of the file.
type Segment struct {
	Path       string
	Start, End float64
}

// span returns the segment's first frame and its length within a recording.
func (s Segment) span(frames int64, rate int) (first, count int64, err error) {
	seconds := float64(frames) / float64(rate)
	if !(s.Start >= 0 && (s.End == 0 || s.End > s.Start)) {
		return 0, 0, fmt.Errorf("%g s to %g s is not a segment (give a start, then a later end)", s.Start, s.End)
	}
	if last := max(s.Start, s.End); last > seconds+endSlack || s.Start > 0 && s.Start >= seconds {
		return 0, 0, fmt.Errorf("it lasts %.3f s, but the segment reaches %g s (give start and end in seconds)", seconds, last)
	}
	first = int64(math.Round(s.Start * float64(rate)))
	if s.End > 0 {
		frames = min(frames, int64(math.Round(s.End*float64(rate))))
	}
	return first, frames - first, nil
}

// Read returns a segment's samples, on a scale where full level is 1. Channels are averaged,
// unless they cancel: if the average is 20 dB below the loudest channel, that channel is used.
//
// A file that needs ffmpeg is decoded once, into a temporary file that serves all its segments.
func Read(ctx context.Context, segment Segment, rate int) (samples []float32, err error) {
	defer blame(segment.Path, &err)
	if rate < minRate || rate > maxRate {
		return nil, fmt.Errorf("cannot resample to %d Hz", rate)
	}
	s, err := openDirect(segment.Path)
	if errors.Is(err, errUnknownFormat) {
		return readSpooled(ctx, segment, rate)
	}
	if err != nil {
		return nil, err
	}
	defer s.close()
	first, count, err := segment.span(s.frames, s.rate)
	if err != nil {
		return nil, err
	}
	samples = make([]float32, 0, count*int64(rate)/int64(s.rate)+1)
	err = withoutCancelling(func(mix *mixer) error {
		samples = samples[:0]
		return s.convert(ctx, first, count, rate, mix, func(block []float32) error {
			samples = append(samples, block...)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return samples, nil
}

// Duration returns a file's length in seconds. It reads only the header, except of a file that
// needs ffmpeg: those headers give estimates, so the file is decoded.
func Duration(ctx context.Context, path string) (seconds float64, err error) {
	defer blame(path, &err)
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

// Digest returns the 128-bit XXH3 hash of a file's bytes, in hexadecimal.
func Digest(path string) (digest string, err error) {
	defer blame(path, &err)
	file, _, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxh3.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hexDigest(hash), nil
}

func hexDigest(hash *xxh3.Hasher) string {
	sum := hash.Sum128().Bytes()
	return hex.EncodeToString(sum[:])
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

// openRegular looks before it opens, because opening a named pipe would wait for ever.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	return file, info.Size(), err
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
