package dataset

import (
	"context"
	"math"
	"slices"
	"time"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/ground/activity"
	"soundbite/internal/plumbing/parallel"
)

const (
	// measuredClips are enough to find a rung of the ladder.
	measuredClips = 100
	// A clip of so many seconds is on the top rung, whatever its pauses.
	plainlyLong = 120
)

// TypicalLength returns the median length of some clips without their pauses, as the nearest of 1, 2, 4, 8, 16
// and 32 s. The ladder is coarse so that the cache survives a change of rows. Bad clips are left for Extract to name.
func (d *Dataset) TypicalLength(ctx context.Context, clips []int) (time.Duration, error) {
	seconds := make([]float64, min(len(clips), measuredClips))
	err := parallel.Each(ctx, d.Runtime.Threads(), len(seconds), func(i int) error {
		if seconds[i] = audio.Estimate(d.Job.Clips[clips[i]].Segment); seconds[i] > plainlyLong {
			return nil
		}
		samples, _ := d.Job.Read(ctx, clips[i])
		seconds[i] = float64(len(activity.ByLoudness.Cut(samples))) / encoder.SampleRate
		return nil
	})
	seconds = slices.DeleteFunc(seconds, func(length float64) bool { return length == 0 })
	if len(seconds) == 0 {
		return time.Second, err
	}
	slices.Sort(seconds)
	return time.Second << int(min(max(math.Round(math.Log2(seconds[len(seconds)/2])), 0), 5)), err
}
