package transform

import (
	"context"
	"math/rand/v2"

	"soundbite/matrix"
)

// A sample is bounded, so that fitting costs the same on any large corpus.
const (
	sampleClips  = 2048
	sampleFrames = 1 << 15
	sampleValues = 1 << 25
)

// draw returns at most limit of the numbers below n, in random order.
func draw(random *rand.Rand, n, limit int) []int {
	return random.Perm(n)[:min(n, limit)]
}

// sample draws frames evenly and without replacement from a random set of the clips, by reservoir
// sampling, and returns them in random order.
func (c Clips) sample(ctx context.Context, random *rand.Rand) (matrix.Dense, error) {
	width, err := c.width()
	if err != nil {
		return matrix.Dense{}, err
	}
	frames, seen := matrix.New(min(sampleFrames, max(1, sampleValues/width)), width), 0
	for _, i := range draw(random, c.Len, sampleClips) {
		if err := ctx.Err(); err != nil {
			return frames, err
		}
		clip, err := c.load(i, width)
		if err != nil {
			return frames, err
		}
		for t := range clip.Rows {
			if at := random.IntN(seen + 1); at < frames.Rows {
				if seen < frames.Rows {
					copy(frames.Row(seen), frames.Row(at)) // the inside-out shuffle, while there is room
				}
				copy(frames.Row(at), clip.Row(t))
			}
			seen++
		}
	}
	return frames.Slice(0, min(seen, frames.Rows)), nil
}
