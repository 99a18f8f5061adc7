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
		length := Duration(min(end, fileSeconds[clip.Path])) - Duration(clip.Start)
		for i := range windows.Count(length) {
			cut, clipOf = append(cut, Window(clip, windows, i, length)), append(clipOf, place)
		}
		cut[len(cut)-1].End = end
	}
	return cut, clipOf
}

// Window returns one window of a clip that lasts so long.
func Window(clip corpus.Clip, windows recipe.Windows, i int, length time.Duration) corpus.Clip {
	start, end := windows.Span(i, length)
	clip.Start, clip.End = After(clip.Start, start), After(clip.Start, end)
	return clip
}

// After returns a later time in seconds. It adds whole nanoseconds and divides once, so that the sum prints as 1.14,
// not 1.1400000000000001.
func After(seconds float64, later time.Duration) float64 {
	return float64(Duration(seconds)+later) / 1e9
}

// Duration rounds seconds to nanoseconds.
func Duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}
