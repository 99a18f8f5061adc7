package audio

import (
	"errors"
	"os"
)

// typicalBytesPerSecond is 128 kbit/s.
const typicalBytesPerSecond = 16_000

// Estimate returns roughly how many seconds a segment lasts, without decoding it. A file that needs
// ffmpeg is judged by its size, and one that cannot be read lasts no time.
func Estimate(segment Segment) float64 {
	end := segment.End
	if end == 0 {
		end = estimateFile(segment.Path)
	}
	return max(0, end-segment.Start)
}

func estimateFile(path string) float64 {
	s, err := openDirect(path)
	if err == nil {
		defer s.close()
		return float64(s.frames) / float64(s.rate)
	}
	if info, missing := os.Stat(path); missing == nil && errors.Is(err, errUnknownFormat) {
		return float64(info.Size()) / typicalBytesPerSecond
	}
	return 0
}
