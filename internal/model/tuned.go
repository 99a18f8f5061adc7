package pipeline

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"soundbite/classify"
	"soundbite/extract"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/finetune"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
)

// topOf returns what a classifier fine-tunes of a set's encoder, or nil.
func topOf(set *feature.Set, classifier classify.Classifier) (*finetune.Top, error) {
	tuner, tunes := classifier.(finetune.Classifier)
	if !tunes {
		return nil, nil
	}
	top, err := finetune.NewTop(set.Leaves, tuner.Options)
	if err == nil && slices.ContainsFunc(top.Leaves, func(l *extract.Leaf) bool { return l.Pool.Kind != extract.Mean && l.Pool.Kind != extract.MeanStd }) {
		err = fmt.Errorf("%s needs one vector of each tap (pass --pool meanstd or mean, and leave out boaw, fisher and asr)", finetune.Name)
	}
	if err != nil {
		return nil, recipe.Usage(err)
	}
	return top, nil
}

// Leaves returns what fitting the system needs of each clip.
func (s System) Leaves() []*extract.Leaf {
	if s.top == nil {
		return s.Set.Leaves
	}
	return append(slices.Clone(s.Set.Leaves), s.top.Input)
}

// Run is Task.Run, after any fine-tuning.
func (l Learner) Run(ctx context.Context, folds []evaluate.Fold, rivals bool, finished func(parts int)) (all []evaluate.Result, err error) {
	if l.top == nil {
		return l.Task.Run(ctx, l, folds, rivals, finished)
	}
	err = l.Runtime.Each(ctx, len(folds), func(i int) error {
		_, err := l.tune(ctx, folds[i], progress.InParts(finished))
		return err
	})
	if err == nil {
		all, err = l.Task.Run(ctx, l, folds, rivals, func(int) {})
	}
	for i := 0; i < len(folds) && err == nil; i++ {
		err = l.Tuned(ctx, folds[i:i+1], func(l Learner, _ []evaluate.Fold) (err error) {
			l.Log.Note("Fold %s keeps %s.", folds[i].Name, l.tuned.Result)
			all[i], err = l.improve(ctx, folds[i], all[i], rivals)
			return err
		})
	}
	return all, err
}

// improve returns a fold's result on the tuned features, given that on the frozen ones. Only the speakers that
// the encoder has not learnt from can calibrate it. They are too few to choose the setting, which stays.
func (l Learner) improve(ctx context.Context, fold evaluate.Fold, result evaluate.Result, rivals bool) (evaluate.Result, error) {
	if l.tuned.Epoch > 0 {
		inner := fold.Stopping()
		fold.Inner, fold.Setting = func() []evaluate.Fold { return []evaluate.Fold{inner} }, new(result.Setting)
		results, err := l.Task.Run(ctx, l, []evaluate.Fold{fold}, rivals, func(int) {})
		if err != nil {
			return result, err
		}
		result = results[0]
	}
	result.Losses = l.tuned.Losses
	return result, nil
}

// tuned is a fold's fine-tuning.
type tuned struct {
	finetune.Result
	encoder *finetune.Encoder
}

// Tuned calls use with a learner for some of the folds, in order, until it has had them all. One that fine-tunes
// gets a single fold, and has the features of that fold's encoder.
func (l Learner) Tuned(ctx context.Context, folds []evaluate.Fold, use func(Learner, []evaluate.Fold) error) error {
	if l.top == nil {
		return use(l, folds)
	}
	for _, fold := range folds {
		own, t := l, &tuned{}
		err := l.Runtime.Run(func() (err error) {
			t.Result, err = l.tune(ctx, fold, func(float64) {})
			return err
		})
		if err != nil {
			return err
		}
		if t.encoder, err = t.Weights.In(l.top.Source.Encoder); err != nil {
			return err
		}
		own.tuned = t
		own.Inputs, own.Copies.Inputs = own.throughTop(l.Inputs), own.throughTop(l.Copies.Inputs)
		err = use(own, []evaluate.Fold{fold})
		if _ = t.encoder.Close(); err != nil { // it has no file to close
			return err
		}
	}
	return nil
}

// tune trains the top for a fold on the calling worker, unless the cache has the result.
func (l Learner) tune(ctx context.Context, fold evaluate.Fold, report func(float64)) (finetune.Result, error) {
	inner := fold.Stopping()
	if len(inner.Test) == 0 {
		return finetune.Result{}, fmt.Errorf("%s needs two training speakers or more, to know when to stop (is --group the right column?)", finetune.Name)
	}
	l, trainings := l.withCopies(inner.Train)
	result, err := l.top.Fit(ctx, l.Runtime, finetune.Examples{
		Load: l.Load, Keys: l.Keys, Targets: l.Task.Targets, Classes: l.Task.Classes,
		Train: trainings[0], Watch: inner.Test, Seed: l.training(inner.Train).Seed, Cache: l.Cache, Report: report,
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", l.title(), err)
	}
	return result, err
}

// throughTop serves the leaves that fine-tuning has changed, which it computes for a clip when they are first wanted.
func (l Learner) throughTop(in feature.Inputs) feature.Inputs {
	if l.tuned == nil || l.tuned.Epoch == 0 {
		return in
	}
	frozen, runtime := in.Load, l.Runtime.Among(l.Runtime.Threads())
	changed := lists.Map(lists.UpTo(len(in.Clips)), func(row int) func() (map[*extract.Leaf]matrix.Dense, error) {
		return sync.OnceValues(func() (rows map[*extract.Leaf]matrix.Dense, err error) {
			input, err := frozen(l.top.Input, row)
			if err == nil {
				err = runtime.Run(func() error {
					rows = l.top.Apply(l.tuned.encoder, input)
					return nil
				})
			}
			return rows, err
		})
	})
	in.Load = func(leaf *extract.Leaf, row int) (matrix.Dense, error) {
		if !l.top.Changes(leaf) {
			return frozen(leaf, row)
		}
		rows, err := changed[row]()
		return rows[leaf], err
	}
	return in
}

// tuning returns what a model keeps of the learner's fine-tuning, or nil.
func (l Learner) tuning() *finetune.Tuning {
	if l.tuned == nil {
		return nil
	}
	return &finetune.Tuning{Location: l.top.Source.Location, Checksum: l.top.Source.Info.Checksum, Weights: l.tuned.Weights}
}

// tunedSet compiles a system's features again, over its encoder with a model's weights.
func (p *Pipeline) tunedSet(planner feature.Planner, s System, weights finetune.Weights) (*feature.Set, error) {
	encoder, err := weights.In(s.top.Source.Encoder)
	if err != nil {
		return nil, err
	}
	p.use.tuned = append(p.use.tuned, encoder)
	planner.Sources, planner.Leaves = p.Sources.Replacing(s.top.Source, encoder), slices.Clip(planner.Leaves)
	var set *feature.Set
	err = p.eachSet(&planner, p.Plan.Grid, func(own *feature.Set, _ string) error {
		set = own
		return nil
	})
	return set, err
}
