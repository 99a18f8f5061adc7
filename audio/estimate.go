package audio

import "errors"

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

func estimateFile(path string) (seconds float64) {
	_ = withFile(Segment{Path: path}, func(f *file) error { // Reading it will report the fault.
		s, err := f.openDirect()
		if err == nil {
			defer s.close()
			seconds = float64(s.frames) / float64(s.rate)
		} else if errors.Is(err, errUnknownFormat) {
			seconds = float64(f.stamp.size) / typicalBytesPerSecond
		}
		return err
	})
	return seconds
}
