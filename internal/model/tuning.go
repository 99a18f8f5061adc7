package model

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/matrix"
)

// topOf returns the part of a set's encoder that a call of finetune trains.
func topOf(set *feature.Set, call expr.Expr) (*finetune.Top, error) {
	options, err := finetune.Parse(call)
	if err != nil {
		return nil, err
	}
	top, err := finetune.NewTop(set.Leaves, options)
	if err != nil {
		return nil, err
	}
	for _, leaf := range top.Leaves {
		if leaf.Pool.Kind != extract.Mean && leaf.Pool.Kind != extract.MeanStd {
			return nil, errors.New("it needs one vector of each tap (pass --pool meanstd or mean, and leave out boaw, fisher and asr)")
		}
	}
	return top, nil
}

// Tuned is a learner whose encoder has been fine-tuned. The weights are large, so they stay in the cache until
// they are used.
type Tuned struct {
	// Frozen says that tuning did not help, so that the features are the original ones.
	Frozen bool
	// Summary says what was kept, and Losses is the training curve.
	Summary string
	Losses  []float64

	learner  Learner
	examples finetune.Examples
}

// Tune fine-tunes the system's encoder on some rows, and watches others to see whether that helps. It runs on a
// worker, and resumes from the cache.
func (l Learner) Tune(ctx context.Context, train, watch []int, cache string, report func(done float64)) (Tuned, error) {
	examples := finetune.Examples{
		Load: l.Features.Load, Keys: l.Features.Items.Keys(), Targets: l.Labels.Targets, Classes: len(l.Labels.Classes),
		Train: train, Watch: watch, Seed: l.seed(train), Cache: cache, Report: report,
	}
	result, err := l.System.Top.Fit(ctx, l.Features.Runtime, examples)
	if err != nil {
		return Tuned{}, fmt.Errorf("%s: %w", l.System.title(), err)
	}
	examples.Report = func(float64) {}
	return Tuned{Frozen: result.Frozen(), Summary: result.String(), Losses: result.Losses, learner: l, examples: examples}, nil
}

// Learn is Learner.Learn on the tuned encoder's features.
func (t Tuned) Learn(ctx context.Context, lesson Lesson) error {
	return t.with(ctx, func(l Learner, _ finetune.Weights) error { return l.Learn(ctx, lesson) })
}

// Head is Learner.Head on the tuned encoder's features. The head holds the weights that changed.
func (t Tuned) Head(ctx context.Context, rows []int, choice Choice) (head *Head, err error) {
	source := t.learner.System.Top.Source
	err = t.with(ctx, func(l Learner, weights finetune.Weights) error {
		head, err = l.Head(ctx, rows, choice)
		if err == nil {
			head.Tuning = &finetune.Tuning{Location: source.Location, Checksum: source.Info.Checksum, Weights: weights}
		}
		return err
	})
	return head, err
}

// with loads the weights, and lends out a learner on the features that they give.
func (t Tuned) with(ctx context.Context, use func(Learner, finetune.Weights) error) error {
	l := t.learner
	if t.Frozen {
		return use(l, nil)
	}
	var result finetune.Result
	err := l.Features.Runtime.Run(func() (err error) {
		result, err = l.System.Top.Fit(ctx, l.Features.Runtime, t.examples)
		return err
	})
	if err != nil {
		return err
	}
	encoder, err := result.Weights.In(l.System.Top.Source.Encoder)
	if err != nil {
		return err
	}
	defer encoder.Close()
	l.Features = throughTop(l.Features, l.System.Top, encoder)
	return use(l, result.Weights)
}

// throughTop serves the leaves that fine-tuning has changed, which it computes for an item when they are first wanted.
func throughTop(frozen dataset.Features, top *finetune.Top, encoder *finetune.Encoder) dataset.Features {
	type leaves = map[*extract.Leaf]matrix.Dense
	oneCore := frozen.Runtime.Among(frozen.Runtime.Threads())
	changed := make([]func() (leaves, error), len(frozen.Items))
	for row := range changed {
		changed[row] = sync.OnceValues(func() (rows leaves, err error) {
			input, err := frozen.Load(top.Input, row)
			if err != nil {
				return nil, err
			}
			err = oneCore.Run(func() error {
				rows = top.Apply(encoder, input)
				return nil
			})
			return rows, err
		})
	}
	tuned := frozen
	tuned.Load = func(leaf *extract.Leaf, row int) (matrix.Dense, error) {
		if !top.Changes(leaf) {
			return frozen.Load(leaf, row)
		}
		rows, err := changed[row]()
		return rows[leaf], err
	}
	return tuned
}
