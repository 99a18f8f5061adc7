package experiment

import (
	"cmp"
	"context"

	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
)

// Train fits one model on all labelled clips outside the test partition. Among several systems or
// settings it chooses as an evaluation does for the test partition.
func Train(ctx context.Context, r recipe.Recipe) (*model.Model, error) {
	r.Test, r.Shard = "", ""
	r.Protocol = recipe.Protocol{
		Split: cmp.Or(r.Split, split.Partition), InnerFolds: r.InnerFolds, Balance: r.Balance,
		Unit: r.Unit, Positive: r.Positive, Sensitivity: r.Sensitivity,
	}
	s, err := openStudy(ctx, r, toTrain)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var heads []*model.Head
	for i, d := range s.designs {
		head, err := train(ctx, d, s.store)
		if err != nil {
			return nil, err
		}
		if len(s.designs) > 1 {
			head.Target = d.targets[i]
		}
		heads = append(heads, head)
	}
	plan := s.designs[0].plan
	return model.New(plan.System, plan.Data, heads), nil
}

// train is an evaluation of one fold that holds nothing out, and then a last fit of what that fold chose.
func train(ctx context.Context, d design, store dataset.Store) (*model.Head, error) {
	swept, err := runDesign(ctx, d, store, "", recipe.Share{})
	if err != nil {
		return nil, err
	}
	t, best := swept.task, swept.best(0)
	system, fold := best.systems[0], t.folds[0]
	choice := model.Choice{
		Setting: best.results[0].Setting, Calibration: best.results[0].Calibration,
		RawScores: d.plan.RawScores, Detector: d.plan.Overlay != "",
	}
	head, err := fitHead(ctx, t.learner(system), fold, choice, store)
	if err != nil {
		return nil, err
	}
	head.NeedsSignal = t.needsSignal(system, fold)
	if t.rule.Positive != "" {
		head.Rule, head.Threshold = t.rule, best.threshold(0)
	}
	return head, nil
}

func fitHead(ctx context.Context, learner model.Learner, fold split.Fold, choice model.Choice, store dataset.Store) (*model.Head, error) {
	rows := learner.Features.Items.Within(fold.Train, dataset.Training)
	if learner.System.Top == nil {
		return learner.Head(ctx, rows, choice)
	}
	tuned, err := tuneEach(ctx, learner, []split.Fold{fold}, store.Dir, func(int) {}) // which the cache holds by now
	if err != nil {
		return nil, err
	}
	store.Log.Note("The model keeps %s.", tuned[0].Summary)
	return tuned[0].Head(ctx, rows, choice)
}
