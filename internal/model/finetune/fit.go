package finetune

import (
	"context"
	"slices"

	"soundbite/classify"
	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// Examples are the clips that a top is fitted to.
type Examples struct {
	// Load returns a row's values of the top's Input, or of one of its Leaves as the frozen encoder gives it.
	Load func(leaf *extract.Leaf, row int) (matrix.Dense, error)
	// Keys tell the rows' audio apart, for the cache.
	Keys []string
	// Targets holds each row's class, counted from 0, or its number if there are no Classes.
	Targets []float64
	Classes int
	// Train are the rows to learn from. Watch are those of other speakers, if any, which show whether that harms.
	Train, Watch []int
	Seed         uint64
	// Cache is the folder that keeps the training, both under way and finished.
	Cache string
	// Report is told what share of the work is done.
	Report func(done float64)
}

// Fit trains the top to tell the examples' targets from its pooled leaves. It runs on a worker, and goes on from
// what the cache has.
func (t *Top) Fit(ctx context.Context, runtime *torch.Runtime, e Examples) (Result, error) {
	rows := slices.Concat(e.Train, e.Watch)
	job := Job{
		Load:  func(row int) (matrix.Dense, error) { return e.Load(t.Input, row) },
		Train: e.Train, Stop: e.Watch, Seed: e.Seed, Report: e.Report,
	}
	job.Checkpoint = t.Checkpoint(e.Cache, e.Seed, lists.Pick(e.Keys, rows), lists.Pick(e.Targets, rows), e.Classes, len(e.Train))
	if result, finished := job.Checkpoint.Finished(); finished {
		e.Report(1)
		return result, nil
	}
	data := classify.Dataset{Clips: make([]matrix.Dense, len(e.Keys)), Targets: e.Targets, Classes: e.Classes}
	for _, row := range rows {
		for _, leaf := range t.Leaves {
			pooled, err := e.Load(leaf, row)
			if err != nil {
				return Result{}, err
			}
			data.Clips[row] = matrix.Vector(append(data.Clips[row].Data, pooled.Data...))
		}
	}
	return t.trainHead(ctx, runtime, data, job)
}
