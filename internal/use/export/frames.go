package export

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/ground/cache"
	"soundbite/internal/model/feature"
	"soundbite/internal/plumbing/lists"
)

// keepsFrames reports whether the features are too large for the shared cache, and stay beside the output.
func (e *exporter) keepsFrames() bool {
	pool, _ := extract.ParsePool(e.Plan.Pool[0])
	return pool.Kind == extract.Frames && len(e.leaves) > 0
}

// writeFrames streams plain taps straight into their npy files. All else, and what shards have begun,
// goes through a cache beside the output.
func (e *exporter) writeFrames(ctx context.Context) ([]corpus.Clip, error) {
	lengths, err := e.Job.Measure(ctx, e.leaves)
	if err != nil {
		return nil, err
	}
	held, err := cache.Cache{Dir: e.Cache}.Size()
	if err != nil {
		return nil, err
	}
	plain := len(e.sets) == len(e.leaves) && !slices.ContainsFunc(e.sets, func(set *feature.Set) bool { return set.Leaf() == nil })
	if e.Format == "npy" && plain && held.Entries == 0 {
		return e.stream(ctx, lengths)
	}
	if err := extract.CheckRoom(e.stage, e.roomThroughCache(lengths)-held.Bytes); err != nil {
		return nil, err
	}
	return e.writeThroughCache(ctx)
}

func (e *exporter) stream(ctx context.Context, lengths []int) ([]corpus.Clip, error) {
	usable, err := e.Usable()
	if err != nil {
		return nil, err
	}
	arrays, err := e.Job.Stream(ctx, e.Cache, e.leaves, lengths, e.half())
	if err != nil {
		return nil, err
	}
	if len(e.Job.Usable(usable)) < len(usable) {
		return e.stream(ctx, lengths) // to name the clips that failed or, if they are skipped, to close their gaps
	}
	for i, array := range arrays {
		e.exported[i].Width, e.exported[i].rows = array.Leaf.Width, array.Rows
		if err := os.Rename(array.Path, filepath.Join(e.stage, e.exported[i].File)); err != nil {
			return nil, err
		}
	}
	slices.Sort(usable)
	return lists.Pick(e.Job.Clips, usable), nil
}

// roomThroughCache estimates the bytes of the cached frames and of the files together.
func (e *exporter) roomThroughCache(lengths []int) (bytes int64) {
	const binaryValue, textValue = 4, 11
	written := binaryValue
	switch {
	case e.half():
		written /= 2
	case e.Format == "csv" || e.Format == "arff":
		written = textValue
	}
	clips := e.Job.Usable(e.Job.Order)
	for _, leaf := range e.leaves {
		for _, clip := range clips {
			_, rows := leaf.Rows(lengths[clip])
			bytes += int64(rows * leaf.Width * (binaryValue + written))
		}
	}
	return bytes
}
