package audio

import (
	"cmp"
	"context"
	"errors"
	"io"
)

const (
	// typicalBytesPerSecond is 128 kbit/s.
	typicalBytesPerSecond = 16_000
	// From this size on, starting ffmpeg costs little beside decoding.
	worthAsking = 1 << 20
)

// Estimate returns roughly how many seconds a segment lasts, without decoding it. A small file that needs
// ffmpeg is judged by its size, and one that cannot be read lasts no time.
func Estimate(segment Segment) float64 {
	end := segment.End
	if end == 0 {
		end = estimateFile(segment.Path)
	}
	return max(0, end-segment.Start)
}

func estimateFile(path string) (seconds float64) {
	_ = withFile(Segment{Path: path}, func(f *file) error { // Reading it will report the fault.
		s, err := f.openDirect()
		if err == nil {
			defer s.close()
			seconds = float64(s.frames) / float64(s.rate)
		} else if errors.Is(err, errUnknownFormat) {
			seconds = cmp.Or(f.announced(), float64(f.stamp.size)/typicalBytesPerSecond)
		}
		return err
	})
	return seconds
}

// announced returns the length that ffmpeg finds in a large file's header, or 0.
func (f *file) announced() (seconds float64) {
	if _, err := f.Seek(0, io.SeekStart); err != nil || f.stamp.size < worthAsking {
		return 0
	}
	_ = ffmpeg{}.run(context.Background(), f.File, []string{"-t", "0", "-f", "null"}, func(t track) error {
		seconds = min(t.announced, maxSeconds)
		return nil
	})
	return seconds
}
