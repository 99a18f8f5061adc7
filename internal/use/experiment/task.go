package experiment

import (
	"fmt"
	"slices"

	"soundbite/extract"
	"soundbite/internal/judge/nested"
	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
)

// task is what every system of a sweep must solve: the usable items, with their labels and folds.
type task struct {
	features dataset.Features
	labels   dataset.Labels
	folds    []split.Fold
	// rule is zero unless decisions are asked for.
	rule prediction.Rule
	// silent marks the items that are scored and have no signal. It is nil if clips are taken whole.
	silent []bool

	calibrate bool
	// keepInner says that the inner folds' outcomes are needed, for more than a system's own setting.
	keepInner bool
	// protocol identifies how the folds were made.
	protocol string
	notes    *progress.Notes
}

func newTask(d design, features dataset.Features) (task, error) {
	t, err := layOut(d, features.Items)
	if err != nil {
		return t, err
	}
	t.features = features
	if doubted := slices.Max(lists.Map(t.folds, func(fold split.Fold) int { return fold.Doubted })); doubted > 0 {
		d.notes.Add("Some recordings are too alike to tell apart, so each fold leaves out up to %d training clips that might "+
			"come from one that it scores. If you know the recordings, name their column with --group.", doubted)
	}
	if dropped := slices.Max(lists.Map(t.folds, func(fold split.Fold) int { return fold.Dropped })); dropped > 0 {
		d.notes.Add("Labels go with %s, so each fold leaves out up to %d of its training clips, to keep one mix of labels.",
			d.heldOut.Plural(), dropped)
	}
	if d.silence != nil {
		t.silent, err = silence(d.silence, features)
	}
	return t, err
}

// layOut is the part of a task that needs no features.
func layOut(d design, items dataset.Items) (task, error) {
	labels, err := items.Labels(d.plan.Regress)
	if err != nil {
		return task{}, fmt.Errorf("%s: %w", d.corpus.Path, err)
	}
	clips := items.Recorded().Clips()
	rule, err := newRule(d.plan.Protocol, d.corpus, clips, labels.Classes)
	if err != nil {
		return task{}, err
	}
	folds, err := divide(d.plan, d.purpose, d.split, clips)
	if err != nil {
		return task{}, err
	}
	for _, fold := range folds {
		if !labels.Vary(fold.Train) {
			return task{}, fmt.Errorf("the training clips of fold %s have fewer than two different labels "+
				"(add speakers, check --target and --group, or pass --split time:5 for a score within the same recordings)", fold.Name)
		}
	}
	t := task{
		labels: labels, folds: folds, rule: rule, notes: d.notes,
		calibrate: labels.Classes != nil && !d.plan.RawScores,
		keepInner: len(d.systems[0]) > 1 || rule.Positive != "" || len(d.plan.Covariates) > 0,
		protocol:  fmt.Sprint(d.split, " ", d.split.InnerFolds, d.split.Balance),
	}
	return t, t.checkChoice(d.systems[0])
}

// checkChoice finds out whether every fold has the speakers to choose on.
func (t task) checkChoice(systems []model.System) error {
	if !chooses(systems) {
		return nil
	}
	for _, fold := range t.folds {
		switch {
		case len(nested.Learnable(fold.Inner(), t.labels)) > 0:
		case len(systems) > 1:
			return fmt.Errorf("choosing among systems needs speakers to hold out and others to learn from, and fold %s has too few "+
				"(run each system by itself)", fold.Name)
		default:
			t.notes.Add("There are too few training speakers to choose settings on, so the middle one is taken.")
		}
	}
	return nil
}

// mayBeSilent reports whether an item is scored, and was not made to have a signal.
func mayBeSilent(item dataset.Item) bool {
	return item.Has(dataset.Scoring) && !slices.Contains(dataset.MixtureKinds, item.Kind)
}

func silence(leaf *extract.Leaf, features dataset.Features) ([]bool, error) {
	scored := features.Items.Rows(mayBeSilent)
	found, err := model.Silent(leaf, features.Inputs(scored))
	if err != nil {
		return nil, err
	}
	silent := make([]bool, len(features.Items))
	for i, row := range scored {
		silent[row] = found[i]
	}
	return silent, nil
}

// needsSignal reports whether a system's model of a fold leaves silence unanswered.
func (t task) needsSignal(system model.System, fold split.Fold) bool {
	return t.silent != nil && hearsAudio(system) && !model.TeachSilence(t.silent, t.labels, fold.Train)
}

func (t task) learner(system model.System) model.Learner {
	return model.NewLearner(system, t.features, t.labels)
}
