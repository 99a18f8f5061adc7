package extract

import (
	"fmt"
	"strings"
	"time"

	"soundbite/encoder"
)

// The kinds of Pool.
const (
	Chunks  = "chunks"
	Mean    = "mean"
	MeanStd = "meanstd"
	Frames  = "frames"
)

// Pool says how a clip's frames become rows.
type Pool struct {
	Kind string
	// Chunk is the longest that one of Chunks may be.
	Chunk time.Duration
}

// ParsePool reads chunks, chunks:DURATION, mean, meanstd or frames.
func ParsePool(text string) (Pool, error) {
	kind, length, timed := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	switch {
	case kind == Chunks && timed:
		chunk, err := time.ParseDuration(length)
		if err != nil || chunk < 10*time.Millisecond || chunk > 24*time.Hour {
			return Pool{}, fmt.Errorf("pool %q: give a length from 10ms to 24h, as in chunks:5s", text)
		}
		return Pool{Chunks, chunk}, nil
	case kind == Chunks:
		return Pool{Chunks, 5 * time.Second}, nil
	case !timed && (kind == Mean || kind == MeanStd || kind == Frames):
		return Pool{Kind: kind}, nil
	}
	return Pool{}, fmt.Errorf("unknown pool %q (use mean, meanstd, chunks, chunks:5s or frames)", text)
}

// Rows returns how many rows a clip gives. Row i of n covers frames i*frames/n up to (i+1)*frames/n.
func (p Pool) Rows(samples, frames int) int {
	switch p.Kind {
	case Frames:
		return frames
	case Chunks:
		return min(frames, encoder.CeilDiv(samples, int(p.Chunk/encoder.SampleTime)))
	default:
		return 1
	}
}
