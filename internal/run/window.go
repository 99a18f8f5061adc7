package run

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/recipe"
)

const minWindow = 100 * time.Millisecond

// windows cuts clips into windows. A remainder shorter than minWindow, or than a fifth of a window, joins the last one.
func windows(ctx context.Context, clips []corpus.Clip, window time.Duration) (cut []corpus.Clip, err error) {
	if window < minWindow {
		return nil, recipe.Usage(fmt.Errorf("--window is at least %v", minWindow))
	}
	shortest, lengths := max(minWindow, window/5), map[string]float64{}
	for _, clip := range clips {
		length, known := lengths[clip.Path]
		if !known {
			length, _ = audio.Duration(ctx, clip.Path) // extraction reports the fault
			lengths[clip.Path] = length
		}
		clip.End = cmp.Or(clip.End, length)
		// Times are counted in whole nanoseconds and divided once, so that they print as 1.14, not 1.1400000000000001.
		first, last := seconds(min(clip.Start, length)), seconds(min(clip.End, length))
		for next := first + window; next <= last-shortest; next += window {
			piece := clip
			piece.End = float64(next) / float64(time.Second)
			cut, clip.Start = append(cut, piece), piece.End
		}
		cut = append(cut, clip)
	}
	return cut, nil
}

func seconds(count float64) time.Duration {
	return time.Duration(math.Round(count * float64(time.Second)))
}
