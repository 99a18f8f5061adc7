package dataset

import (
	"cmp"
	"context"
	"math"
	"time"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// CutWindows returns a clip for each window of some clips, and the place of the clip that it is cut from.
func CutWindows(ctx context.Context, clips []corpus.Clip, windows recipe.Windows) (cut []corpus.Clip, clipOf []int) {
	if windows.Length == 0 {
		return clips, lists.UpTo(len(clips))
	}
	fileSeconds := map[string]float64{}
	for place, clip := range clips {
		if _, known := fileSeconds[clip.Path]; !known {
			fileSeconds[clip.Path], _ = audio.Duration(ctx, clip.Path) // extraction reports the fault
		}
		end := cmp.Or(clip.End, fileSeconds[clip.Path])
		length := duration(min(end, fileSeconds[clip.Path])) - duration(clip.Start)
		for i := range windows.Count(length) {
			cut, clipOf = append(cut, Window(clip, windows, i, length)), append(clipOf, place)
		}
		cut[len(cut)-1].End = end
	}
	return cut, clipOf
}

// Window returns one window of a clip that lasts so long.
func Window(clip corpus.Clip, windows recipe.Windows, i int, length time.Duration) corpus.Clip {
	// Times are added as whole nanoseconds and divided once, so that they print as 1.14, not 1.1400000000000001.
	origin := duration(clip.Start)
	start, end := windows.Span(i, length)
	clip.Start, clip.End = float64(origin+start)/1e9, float64(origin+end)/1e9
	return clip
}

func duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}
