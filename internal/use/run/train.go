package run

import (
	"cmp"
	"context"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/judge/evaluate"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
)

// Train fits one model on all labelled clips outside the test partition. Among several systems or
// settings it chooses as an evaluation does for the test partition.
func Train(ctx context.Context, r recipe.Recipe) (*pipeline.Model, error) {
	r.Test, r.Shard, r.Seeds, r.By, r.Covariates = "", "", 0, nil, nil
	r.Split, r.Stress = cmp.Or(r.Split, evaluate.Partition), false
	all, err := openTargets(r, func(r recipe.Recipe) (*experiment, error) { return open(ctx, r, whole, loadTraining) })
	if err != nil {
		return nil, err
	}
	defer all.Close()
	return all.train(ctx)
}

func (e *experiment) train(ctx context.Context) (*pipeline.Model, error) {
	s, err := e.run(ctx, "")
	if err != nil {
		return nil, err
	}
	best := s.best(0)[0]
	var m *pipeline.Model
	err = s.learner(0, best).Tuned(ctx, s.folds, func(l pipeline.Learner, folds []evaluate.Fold) (err error) {
		m, err = e.Fit(ctx, l, folds[0].Train, s.classes, s.results[0][best][0])
		return err
	})
	if err != nil {
		return nil, err
	}
	m.NeedsSignal = s.needsSignal(best, 0)
	if s.rule.Positive != "" {
		m.Rule, m.Threshold = s.rule, s.threshold(0, best)
	}
	return m, nil
}

func whole(split evaluate.Split, clips []corpus.Clip) ([]evaluate.Fold, error) {
	return []evaluate.Fold{split.Whole(clips)}, nil
}

func loadTraining(plan recipe.Plan, _ evaluate.Split, columns []string) (*corpus.Corpus, error) {
	c, err := loadLabelled(plan, false, columns...)
	if err != nil {
		return nil, err
	}
	// Only adaptation to known speakers has a use for unlabelled clips.
	c.Clips = slices.DeleteFunc(c.Clips, func(clip corpus.Clip) bool {
		return clip.Label == "" && (plan.Adapt != feature.BySpeaker || clip.Speaker == "")
	})
	return c, nil
}
