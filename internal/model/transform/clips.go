package transform

import (
	"context"
	"errors"
	"fmt"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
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

// enoughValues is about how many go into one conversion, or come out of it.
const enoughValues = 1 << 23

// A conversion maps some clips, each by itself, and leaves them unchanged.
type conversion func(clips []matrix.Dense) []matrix.Dense

// convert maps clips of the given width, one at a time on each core, without libtorch.
func (c Clips) convert(ctx context.Context, runtime *torch.Runtime, width int, f func(matrix.Dense) matrix.Dense) ([]matrix.Dense, error) {
	results := make([]matrix.Dense, c.Len)
	return results, parallel.Each(ctx, runtime.Threads(), c.Len, func(i int) error {
		return c.convertInto(results, i, i+1, width, func(clips []matrix.Dense) []matrix.Dense { return lists.Map(clips, f) })
	})
}

// convertOnDevice maps clips on libtorch's workers. Each device prepares its conversion once, and keeps
// the tensors that it needs in the store. A GPU takes many clips at once, as it waits after each result.
func convertOnDevice(
	ctx context.Context, runtime *torch.Runtime, clips Clips, width, outputs int, prepare func(*torch.Store) conversion,
) ([]matrix.Dense, error) {
	var (
		store    torch.Store
		prepared torch.PerDevice[conversion]
	)
	defer store.Free()
	devices, err := runtime.Devices()
	if err != nil {
		return nil, err
	}
	results, together := make([]matrix.Dense, clips.Len), 1
	if devices[0].IsCUDA() {
		together = min(256, 1+enoughValues/outputs)
	}
	return results, runtime.EachExact(ctx, (clips.Len+together-1)/together, func(job int) error {
		f := prepared.Get(func() conversion { return prepare(&store) })
		return clips.convertInto(results, job*together, min((job+1)*together, clips.Len), width, func(clips []matrix.Dense) (mapped []matrix.Dense) {
			torch.Scoped(func() { mapped = f(clips) })
			return mapped
		})
	})
}

// convertInto maps the clips from first to before end, loading a bounded amount of them at a time.
func (c Clips) convertInto(results []matrix.Dense, first, end, width int, f conversion) error {
	for first < end {
		var loaded []matrix.Dense
		for values := 0; first+len(loaded) < end && values < enoughValues; {
			clip, err := c.load(first+len(loaded), width)
			if err != nil {
				return err
			}
			loaded, values = append(loaded, clip), values+len(clip.Data)
		}
		for _, result := range f(loaded) {
			if results[first] = result; !result.Finite() {
				return fmt.Errorf("clip %d does not transform to finite values (its features are far outside the training range)", first+1)
			}
			first++
		}
	}
	return nil
}
