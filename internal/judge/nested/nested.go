// Package nested runs a system in folds. Each fold chooses its setting and calibration on its own inner folds,
// so that no choice sees the speakers that it is scored on.
package nested

import (
	"context"

	"soundbite/classify"
	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Learner is a system that can be trained.
type Learner interface {
	Learn(ctx context.Context, lesson model.Lesson) error
}

// Task is what a system is to learn, and what is wanted of its folds.
type Task struct {
	Items  dataset.Items
	Labels dataset.Labels
	// Settings counts the candidates to choose among, which go from the most regularised to the least.
	Settings int
	// Calibrate turns scores into probabilities.
	Calibrate bool
	// KeepInner asks for the inner folds' score and outcomes, even if there is nothing to choose.
	KeepInner bool
}

// Fold is a fold of the recorded clips.
type Fold struct {
	split.Fold
	// Tuned, unless nil, has an encoder that has learnt from all the training clips but those Watched. It
	// replaces the system wherever it has not learnt from the clips that are held out.
	Tuned   Learner
	Watched []int
}

// Outcomes are what a system said of some rows.
type Outcomes struct {
	Rows     []int
	Outcomes []classify.Outcome
}

// Result is a system's work in one fold.
type Result struct {
	// Setting scored best on the inner folds, and InnerScore is that score.
	Setting    int
	InnerScore float64
	// HeldOut is that setting's for the fold's items, and Inner for the training items as the inner folds held
	// them out. Calibration has been applied to both.
	HeldOut, Inner Outcomes
	Calibration    model.Calibration
	Losses         []float64
}

// Run returns a system's result in each fold. finished is told how many more folds are done, in progress.Parts.
func Run(ctx context.Context, task Task, system Learner, folds []Fold, finished func(parts int)) (results []Result, err error) {
	for len(folds) > 0 {
		r := newRound(task, system)
		for ; len(folds) > 0 && r.hasRoom(); folds = folds[1:] {
			r.add(folds[0])
		}
		some, err := r.run(ctx, finished)
		if err != nil {
			return nil, err
		}
		results = append(results, some...)
	}
	return results, nil
}

// choose takes the setting that scores best over all inner folds together, or the middle one if there are none.
func (t Task) choose(fold plannedFold) Result {
	result := Result{Setting: t.Settings / 2}
	if fold.canChoose {
		for setting := range t.Settings {
			score := t.score(setting, fold.inner)
			if setting == 0 || score > result.InnerScore {
				result.Setting, result.InnerScore = setting, score
			}
		}
	}
	inner := outcomesOf(result.Setting, fold.inner...)
	if t.Calibrate {
		result.Calibration = model.Calibrate(inner.Outcomes, lists.Pick(t.Labels.Targets, inner.Rows))
	}
	result.HeldOut = outcomesOf(result.Setting, fold.outer).calibrated(result.Calibration)
	if t.KeepInner {
		result.Inner = inner.calibrated(result.Calibration)
	}
	if fold.outer.losses != nil {
		result.Losses = fold.outer.losses[result.Setting]
	}
	return result
}

func outcomesOf(setting int, tests ...*heldOut) Outcomes {
	all := Outcomes{make([]int, 0, rowsOf(tests)), make([]classify.Outcome, 0, rowsOf(tests))}
	for _, test := range tests {
		all.Rows, all.Outcomes = append(all.Rows, test.rows...), append(all.Outcomes, test.answers[setting].outcomes()...)
	}
	return all
}

func (o Outcomes) calibrated(c model.Calibration) Outcomes {
	return Outcomes{o.Rows, lists.Map(o.Outcomes, c.Apply)}
}

func (t Task) score(setting int, tests []*heldOut) float64 {
	truth, predicted := make([]float64, 0, rowsOf(tests)), make([]float64, 0, rowsOf(tests))
	for _, test := range tests {
		answers := test.answers[setting]
		said := answers.targets
		if t.Calibrate { // which predicts the highest score
			said = answers.highest
		}
		truth, predicted = append(truth, lists.Pick(t.Labels.Targets, test.rows)...), append(predicted, said...)
	}
	if t.Labels.Classes == nil {
		return stats.Regress(truth, predicted).Concordance
	}
	class := func(target float64) int { return int(target) }
	return stats.UAR(lists.Map(truth, class), lists.Map(predicted, class), len(t.Labels.Classes))
}

// Best returns, for each fold, the system with the highest inner score among results[system][fold]. The first wins ties.
func Best(results [][]Result) []int {
	best := make([]int, len(results[0]))
	for system, folds := range results {
		for fold, result := range folds {
			if result.InnerScore > results[best[fold]][fold].InnerScore {
				best[fold] = system
			}
		}
	}
	return best
}
