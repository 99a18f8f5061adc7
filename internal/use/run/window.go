package run

import (
	"cmp"
	"context"
	"math"
	"time"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/model/recipe"
)

// cutWindows replaces a corpus's clips by segments, one for each window.
func cutWindows(ctx context.Context, c *corpus.Corpus, windows recipe.Windows) {
	if windows.Length == 0 {
		return
	}
	var cut []corpus.Clip
	lengths := map[string]float64{}
	for _, clip := range c.Clips {
		length, known := lengths[clip.Path]
		if !known {
			length, _ = audio.Duration(ctx, clip.Path) // extraction reports the fault
			lengths[clip.Path] = length
		}
		clip.End = cmp.Or(clip.End, length)
		for start := seconds(clip.Start); start+windows.Needed() <= seconds(min(clip.End, length)); start += windows.Hop {
			window := clip
			window.End = float64(start+windows.Length) / 1e9
			cut, clip.Start = append(cut, window), float64(start+windows.Hop)/1e9
		}
		cut = append(cut, clip)
	}
	c.Clips = cut
}

func seconds(count float64) time.Duration {
	return time.Duration(math.Round(count * float64(time.Second)))
}
