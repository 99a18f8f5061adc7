package finetune

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

// Fit trains the top, under a head of its own, to tell the examples' targets from its pooled leaves. It keeps
// weights halfway to the last epoch's, unless they are no use. It runs on a worker, and goes on from what the cache has.
func (t *Top) Fit(ctx context.Context, runtime *torch.Runtime, e Examples) (Result, error) {
	rows := slices.Concat(e.Train, e.Watch)
	keys, targets := lists.Pick(e.Keys, rows), lists.Pick(e.Targets, rows)
	checkpoint := t.Checkpoint(e.Cache, e.Seed, keys, targets, e.Classes, len(e.Train))
	if stored := checkpoint.read(); stored.Verdict != "" {
		e.Report(1)
		return stored.Result, nil
	}
	result, err := t.trainAndReview(ctx, runtime, e, checkpoint)
	if err != nil {
		return Result{}, err
	}
	e.Report(1)
	return result, checkpoint.write(state{Result: result, Finished: true}, nil)
}

func (t *Top) trainAndReview(ctx context.Context, runtime *torch.Runtime, e Examples, c Checkpoint) (Result, error) {
	if len(lists.Distinct(lists.Pick(e.Targets, e.Train))) < 2 {
		return Result{}.rejected("the clips to tune on all have the same label"), nil
	}
	frozen, err := t.pooled(e.Train, e.frozenLeaves(t))
	if err != nil {
		return Result{}, err
	}
	var result Result
	torch.Scoped(func() {
		h := newHead(t.changing(), frozen, e)
		result, err = t.Train(ctx, Job{
			Load:  func(row int) (matrix.Dense, error) { return e.Load(t.Input, row) },
			Train: e.Train, Loss: h.loss, Head: h.parameters(), HeadRate: h.rate(), Crop: true,
			Seed: e.Seed, Checkpoint: c, Report: e.Report,
		})
	})
	if errors.Is(err, errDiverged) {
		return result.rejected(errDiverged.Error()), nil
	}
	if err != nil {
		return Result{}, err
	}
	// The last epoch fits the training speakers so closely that it does worse on new ones.
	result.Weights = t.halfway(result.Weights)
	return t.review(ctx, runtime, e, result)
}

// leavesOf returns a row's values of the leaves that the top changes.
type leavesOf func(row int) (map[*extract.Leaf]matrix.Dense, error)

func (e Examples) frozenLeaves(t *Top) leavesOf {
	return func(row int) (map[*extract.Leaf]matrix.Dense, error) {
		values := map[*extract.Leaf]matrix.Dense{}
		for _, leaf := range t.changing() {
			pooled, err := e.Load(leaf, row)
			if err != nil {
				return nil, err
			}
			values[leaf] = pooled
		}
		return values, nil
	}
}

func (e Examples) tunedLeaves(ctx context.Context, t *Top, tuned *Encoder) leavesOf {
	return func(row int) (map[*extract.Leaf]matrix.Dense, error) {
		input, err := e.Load(t.Input, row)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		return t.Apply(tuned, input), nil
	}
}

// pooled returns, for each of the rows, one vector with the changing leaves side by side.
func (t *Top) pooled(rows []int, load leavesOf) ([]matrix.Dense, error) {
	vectors := make([]matrix.Dense, len(rows))
	for i, row := range rows {
		values, err := load(row)
		if err != nil {
			return nil, err
		}
		for _, leaf := range t.changing() {
			vectors[i] = matrix.Vector(append(vectors[i].Data, values[leaf].Data...))
		}
	}
	return vectors, nil
}
