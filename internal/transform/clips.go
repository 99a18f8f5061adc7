package transform

import (
	"context"
	"errors"
	"fmt"

	"soundbite/internal/parallel"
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

// width returns the first clip's.
func (c Clips) width() (int, error) {
	if c.Len == 0 {
		return 0, errors.New("there are no training clips")
	}
	first, err := c.load(0, anySize)
	return first.Cols, err
}

// A conversion maps one clip, and leaves it unchanged.
type conversion func(clip matrix.Dense) matrix.Dense

// A scheduler runs jobs 0 to count-1, and stops at the first error.
type scheduler func(ctx context.Context, count int, job func(i int) error) error

// goroutines schedules work that needs no libtorch.
func goroutines(runtime *torch.Runtime) scheduler {
	return func(ctx context.Context, count int, job func(i int) error) error {
		return parallel.Each(ctx, runtime.Threads(), count, job)
	}
}

// convert maps clips of the given width, one at a time on each worker.
func (c Clips) convert(ctx context.Context, each scheduler, width int, f conversion) ([]matrix.Dense, error) {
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

// convertOnDevice is convert on libtorch's workers. Each device prepares its conversion once, and
// keeps the tensors that it needs in the store.
func convertOnDevice(
	ctx context.Context, runtime *torch.Runtime, clips Clips, width int, prepare func(*torch.Store) conversion,
) ([]matrix.Dense, error) {
	var (
		store    torch.Store
		prepared torch.PerDevice[conversion]
	)
	defer store.Free()
	return clips.convert(ctx, runtime.EachExact, width, func(clip matrix.Dense) matrix.Dense {
		return prepared.Get(func() conversion { return prepare(&store) })(clip)
	})
}
