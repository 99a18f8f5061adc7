package export

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/ground/cache"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/plumbing/lists"
)

// keepsFrames reports whether the features are too large for the shared cache, and stay beside the output.
func (s source) keepsFrames() bool {
	pool, _ := extract.ParsePool(s.plan.Pool[0])
	return pool.Kind == extract.Frames && len(s.extractor.Leaves) > 0
}

// writeFrames streams plain taps straight into their npy files. All else, and what shards have begun,
// goes through a cache beside the output.
func (w writer) writeFrames(ctx context.Context) (written, error) {
	s := w.source
	sets, leaves := s.extractor.Sets, s.extractor.Leaves
	job := extract.NewJob(s.store.Runtime, s.store.Log, s.items.Inputs(s.items.OfKind(dataset.Recorded)))
	lengths, err := job.Measure(ctx, leaves)
	if err != nil {
		return written{}, err
	}
	held, err := cache.Cache{Dir: s.store.Dir}.Size()
	if err != nil {
		return written{}, err
	}
	plain := len(sets) == len(leaves) && !slices.ContainsFunc(sets, func(set *feature.Set) bool { return set.Leaf() == nil })
	if w.out.Format == "npy" && plain && held.Entries == 0 {
		return w.stream(ctx, job, lengths)
	}
	needed := w.out.roomThroughCache(leaves, lists.Pick(lengths, job.Usable(job.Order)))
	if err := extract.CheckRoom(w.stage, needed-held.Bytes); err != nil {
		return written{}, err
	}
	return w.writeThroughCache(ctx)
}

func (w writer) stream(ctx context.Context, job *extract.Job, lengths []int) (written, error) {
	s := w.source
	clips := lists.Map(job.Clips, func(input extract.Input) corpus.Clip { return input.Clip })
	skipped, err := dataset.ReportFaults(clips, job.Faults, s.plan.SkipBad, s.store.Log)
	if err != nil {
		return written{}, err
	}
	usable := job.Usable(lists.UpTo(len(clips)))
	arrays, err := job.Stream(ctx, s.store.Dir, s.extractor.Leaves, lengths, w.out.half())
	if err != nil {
		return written{}, err
	}
	if len(job.Usable(usable)) < len(usable) {
		return w.stream(ctx, job, lengths) // to name the clips that failed or, if they are skipped, to close their gaps
	}
	done := written{clips: lists.Pick(clips, usable), skipped: skipped, sets: slices.Clone(w.sets)}
	for i, array := range arrays {
		done.sets[i].Width, done.sets[i].rows = array.Leaf.Width, array.Rows
		if err := os.Rename(array.Path, filepath.Join(w.stage, done.sets[i].File)); err != nil {
			return written{}, err
		}
	}
	return done, nil
}

// roomThroughCache estimates the bytes of the cached frames and of the files together, for clips of some lengths.
func (o Output) roomThroughCache(leaves []*extract.Leaf, lengths []int) (bytes int64) {
	const binaryValue, textValue = 4, 11
	written := binaryValue
	switch {
	case o.half():
		written /= 2
	case o.Format == "csv" || o.Format == "arff":
		written = textValue
	}
	for _, leaf := range leaves {
		for _, length := range lengths {
			_, rows := leaf.Rows(length)
			bytes += int64(rows * leaf.Width * (binaryValue + written))
		}
	}
	return bytes
}
