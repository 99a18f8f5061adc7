package dataset

import (
	"context"
	"math"
	"slices"
	"time"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/ground/activity"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
)

const (
	// measuredClips are enough to find a rung of the ladder.
	measuredClips = 100
	// A clip of so many seconds is on the top rung, whatever its pauses.
	plainlyLong = 120
	topRung     = 5
)

// TypicalLength returns the median length of the training clips without their pauses, as the nearest of 1, 2, 4, 8, 16
// and 32 s. The ladder is coarse so that the cache survives a change of rows. Bad clips are left for Extract to name.
func TypicalLength(ctx context.Context, threads int, recorded Items, pauses activity.Rule) (time.Duration, error) {
	clips := lists.Where(recorded, func(item Item) bool { return IsTrainedOn(item.Clip) })
	seconds := make([]float64, min(len(clips), measuredClips))
	err := parallel.Each(ctx, threads, len(seconds), func(i int) error {
		seconds[i] = audio.Estimate(clips[i].Segment)
		if seconds[i] > plainlyLong {
			return nil
		}
		samples, _ := clips[i].Samples(ctx)
		seconds[i] = float64(len(pauses.Cut(samples))) / encoder.SampleRate
		return nil
	})
	seconds = slices.DeleteFunc(seconds, func(length float64) bool { return length == 0 })
	if len(seconds) == 0 {
		return time.Second, err
	}
	slices.Sort(seconds)
	rung := math.Round(math.Log2(seconds[len(seconds)/2]))
	return time.Second << int(min(max(rung, 0), topRung)), err
}
