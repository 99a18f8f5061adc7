package experiment

import (
	"context"
	"slices"

	"soundbite/internal/judge/nested"
	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/internal/plumbing/version"
)

// crossValidate runs a share of the systems in every fold, and returns their results by seed and system.
// Those that are in the archive are not run again.
func crossValidate(ctx context.Context, t task, bySeed [][]model.System, store dataset.Store, finished archive, share recipe.Share) ([][]systemResult, error) {
	count := len(bySeed) * len(bySeed[0])
	bar := store.Log.Start("Fitting folds", count*len(t.folds))
	defer bar.Close()
	results, identity, recalled := make([][]systemResult, len(bySeed)), t.identity(), 0
	for seed, systems := range bySeed {
		results[seed] = make([]systemResult, len(systems))
		for i, system := range systems {
			key := checksum.Of(identity, system.Set.Key, system.Call.String(), system.Classifier.Settings())
			result, found := finished.recall(key)
			if found {
				recalled++
			}
			if found || !share.Owns(seed*len(systems)+i) {
				bar.Add(len(t.folds))
				results[seed][i] = result
				continue
			}
			result, err := validate(ctx, t, system, store.Dir, bar.AddParts)
			if err != nil {
				return nil, err
			}
			if err := finished.keep(key, result); err != nil {
				return nil, err
			}
			results[seed][i] = result
		}
	}
	if recalled > 0 {
		store.Log.Note("%d of %d systems were finished already.", recalled, count)
	}
	return results, nil
}

// systemResult is what one system made of each fold.
type systemResult struct {
	Folds []nested.Result
	// Tunings says what each fold's fine-tuning kept, if there was any.
	Tunings []tuning
}

type tuning struct {
	Frozen  bool
	Summary string
}

// validate runs one system in every fold, after fine-tuning an encoder for each if the system asks for that.
func validate(ctx context.Context, t task, system model.System, cache string, finished func(parts int)) (result systemResult, err error) {
	learner := t.learner(system)
	folds := lists.Map(t.folds, func(fold split.Fold) nested.Fold { return nested.Fold{Fold: fold} })
	var tuned []model.Tuned
	if system.Top != nil {
		tuned, err = tuneEach(ctx, learner, t.folds, cache, finished)
		if err != nil {
			return result, err
		}
		finished = func(int) {} // what is left takes little time
	}
	for i, encoder := range tuned {
		result.Tunings = append(result.Tunings, tuning{encoder.Frozen, encoder.Summary})
		if !encoder.Frozen {
			_, watched := t.folds[i].Watching()
			folds[i].Tuned, folds[i].Watched = encoder, watched
		}
	}

	result.Folds, err = nested.Run(ctx, nested.Task{
		Items: learner.Features.Items, Labels: t.labels, Settings: len(learner.Settings()), Calibrate: t.calibrate, KeepInner: t.keepInner,
	}, learner, folds, finished)
	if err != nil {
		return result, err
	}
	for i, encoder := range tuned {
		result.Folds[i].Losses = encoder.Losses
	}
	return result, nil
}

// tuneEach fine-tunes an encoder for each fold, as many at once as there are workers. The last few share all cores.
func tuneEach(ctx context.Context, learner model.Learner, folds []split.Fold, cache string, finished func(parts int)) ([]model.Tuned, error) {
	items, tuned := learner.Features.Items, make([]model.Tuned, len(folds))
	runtime := learner.Features.Runtime
	workers, err := runtime.Workers()
	if err != nil {
		return nil, err
	}
	for together := range slices.Chunk(lists.UpTo(len(folds)), len(workers)) {
		err := runtime.Each(ctx, len(together), func(i int) (err error) {
			learnt, watched := folds[together[i]].Watching()
			train, watch := items.Within(learnt, dataset.Training), items.Within(watched, dataset.Both)
			tuned[together[i]], err = learner.Tune(ctx, train, watch, cache, progress.InParts(finished))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return tuned, nil
}

// identity covers all that a system's results depend on, beside the system.
func (t task) identity() string {
	parts := []any{version.Digest(), t.features.Items.Keys(), t.labels.Targets, len(t.labels.Classes), t.calibrate, t.keepInner, t.protocol}
	for _, item := range t.features.Items.Recorded() {
		parts = append(parts, item.File, item.Speaker, item.Label, item.Partition, item.Text)
	}
	for _, fold := range t.folds {
		parts = append(parts, fold.Test)
	}
	return checksum.Of(parts...)
}
