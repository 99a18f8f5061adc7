package transform

import (
	"context"
	"fmt"
	"math/rand/v2"

	"golang.org/x/sync/errgroup"

	"soundbite/matrix"
	"soundbite/torch"
)

// Clips is a list of clips that need not fit in memory. Load is safe for concurrent use, and its
// results are never changed.
type Clips struct {
	Len  int
	Load func(i int) (matrix.Dense, error)
}

// InMemory returns clips that are already loaded.
func InMemory(clips []matrix.Dense) Clips {
	return Clips{Len: len(clips), Load: func(i int) (matrix.Dense, error) { return clips[i], nil }}
}

// load returns a clip that has rows, and the given width unless that is anySize.
func (c Clips) load(i, width int) (matrix.Dense, error) {
	clip, err := c.Load(i)
	switch {
	case err != nil:
		return clip, err
	case clip.Rows == 0 || clip.Cols == 0:
		return clip, fmt.Errorf("clip %d has no features (it may be too short)", i+1)
	case width != anySize && clip.Cols != width:
		return clip, fmt.Errorf("clip %d has %d features, but the transform needs %d (use the features that it was trained on)", i+1, clip.Cols, width)
	}
	return clip, nil
}

// A scheduler runs jobs 0 to count-1, and stops at the first error.
type scheduler func(ctx context.Context, count int, job func(i int) error) error

// goroutines schedules work that needs no libtorch.
func goroutines(runtime *torch.Runtime) scheduler {
	return func(ctx context.Context, count int, job func(i int) error) error {
		group, running := errgroup.WithContext(ctx)
		group.SetLimit(runtime.Threads())
		for i := 0; i < count && running.Err() == nil; i++ {
			group.Go(func() error { return job(i) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		return ctx.Err()
	}
}

// convert maps clips of the given width, one at a time on each worker.
func (c Clips) convert(ctx context.Context, each scheduler, width int, f func(matrix.Dense) matrix.Dense) ([]matrix.Dense, error) {
	results := make([]matrix.Dense, c.Len)
	err := each(ctx, c.Len, func(i int) error {
		clip, err := c.load(i, width)
		if err != nil {
			return err
		}
		if results[i] = f(clip); !results[i].Finite() {
			return fmt.Errorf("clip %d does not transform to finite values (its features are far outside the training range)", i+1)
		}
		return nil
	})
	return results, err
}

// A sample is bounded, so that fitting costs the same on any large corpus.
const (
	sampleClips  = 2048
	sampleFrames = 1 << 15
	sampleValues = 1 << 25
)

// sample draws frames evenly and without replacement from a random set of the clips, by reservoir
// sampling, and returns them in random order.
func (c Clips) sample(ctx context.Context, random *rand.Rand) (matrix.Dense, error) {
	if c.Len == 0 {
		return matrix.Dense{}, errNoClips
	}
	frames, seen := matrix.Dense{Cols: anySize}, 0
	for _, i := range random.Perm(c.Len)[:min(c.Len, sampleClips)] {
		if err := ctx.Err(); err != nil {
			return frames, err
		}
		clip, err := c.load(i, frames.Cols)
		if err != nil {
			return frames, err
		}
		if seen == 0 {
			frames = matrix.New(min(sampleFrames, max(1, sampleValues/clip.Cols)), clip.Cols)
		}
		for t := range clip.Rows {
			// While there is room, this is a step of the inside-out shuffle.
			if at := random.IntN(seen + 1); at < frames.Rows {
				if seen < frames.Rows {
					copy(frames.Row(seen), frames.Row(at))
				}
				copy(frames.Row(at), clip.Row(t))
			}
			seen++
		}
	}
	return frames.Slice(0, min(seen, frames.Rows)), nil
}
