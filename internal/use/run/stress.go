package run

import (
	"cmp"
	"context"
	"slices"

	"soundbite/internal/judge/evaluate"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/feature"
	"soundbite/internal/part/degrade"
	"soundbite/internal/plumbing/lists"
)

// stress scores the headline's models on their held-out clips under each condition, if the plan asks for that.
func (s *sweep) stress(ctx context.Context) (scores []score.Group, err error) {
	if !s.Plan.Stress {
		return nil, nil
	}
	var conditions []feature.Inputs
	for _, degraded := range s.stressed {
		versions, err := degraded.Extract(ctx)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, versions.Inputs)
	}
	stressed, err := s.under(ctx, conditions)
	if err != nil {
		return nil, err
	}
	for i, folds := range stressed {
		under := *s
		under.results = [][][]evaluate.Result{slices.Repeat([][]evaluate.Result{folds}, len(s.systems[0]))}
		if main := cmp.Or(score.Of(under.predictions(0, s.best(0)), nil)); main != nil {
			scores = append(scores, main.Named(string(degrade.Conditions[i])))
		}
	}
	return scores, nil
}

// under fits each fold's chosen model again, and returns its outcomes by condition and fold.
func (s *sweep) under(ctx context.Context, conditions []feature.Inputs) ([][]evaluate.Result, error) {
	chosen := s.best(0)
	stressed := lists.Map(conditions, func(feature.Inputs) []evaluate.Result { return make([]evaluate.Result, len(s.folds)) })
	for _, system := range lists.Distinct(chosen) {
		folds := slices.DeleteFunc(lists.UpTo(len(s.folds)), func(f int) bool { return chosen[f] != system })
		err := s.learner(0, system).Transfer(ctx, lists.Pick(s.folds, folds), conditions, func(i int, models []evaluate.Trained) error {
			f, clean := folds[i], s.results[0][system][folds[i]]
			for condition, model := range models {
				outcomes, err := model.Predict(ctx, s.folds[f].Test)
				if err != nil {
					return err
				}
				stressed[condition][f].Outcomes = lists.Map(outcomes[clean.Setting], clean.Calibration.Apply)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return stressed, nil
}
