package evaluate

import (
	"context"
	"fmt"
	"slices"

	"soundbite/classify"
	"soundbite/internal/checksum"
	"soundbite/internal/lists"
	"soundbite/stats"
)

// maxFits is about how many training sets a learner gets at once. More share more work, and hold more models.
const maxFits = 128

// Learner is a system that can be trained.
type Learner interface {
	// Settings names the candidates to choose among, the most regularised first.
	Settings() []string
	// Learn trains on each list of rows, and calls visit once for each, perhaps concurrently.
	Learn(ctx context.Context, trainings [][]int, visit func(training int, trained Trained) error) error
}

// Trained is what a Learner made of one training set, with every setting.
type Trained interface {
	// Predict returns outcomes[setting][i] for rows[i].
	Predict(ctx context.Context, rows []int) ([][]classify.Outcome, error)
	// Losses returns a network's training curve, or nil.
	Losses(setting int) []float64
}

// Task holds each row's target, and the number of classes, as classify.Dataset does.
type Task struct {
	Targets []float64
	Classes int
}

// Result is a system's work in one fold.
type Result struct {
	// Setting scored best on the inner folds, and Inner is that score.
	Setting int
	Inner   float64
	// Outcomes are that setting's, for the fold's test rows.
	Outcomes []classify.Outcome
	Losses   []float64
}

// Check refuses folds that leave nothing to learn from.
func (t Task) Check(folds []Fold) error {
	for _, fold := range folds {
		if !t.learnable(fold.Train) {
			return fmt.Errorf("the training clips of fold %s have fewer than two different labels (add speakers, or check --target and --group)", fold.Name)
		}
	}
	return nil
}

func (t Task) learnable(rows []int) bool {
	return slices.ContainsFunc(rows, func(row int) bool { return t.Targets[row] != t.Targets[rows[0]] })
}

// Run returns a learner's result in each fold. Inner folds are used if it has settings to choose among, or rivals.
// finished is called with the number of folds that each round completes.
func (t Task) Run(ctx context.Context, learner Learner, folds []Fold, rivals bool, finished func(folds int)) (all []Result, err error) {
	for len(folds) > 0 {
		r := round{Task: t, settings: len(learner.Settings()), index: map[string]int{}}
		for ; len(folds) > 0 && len(r.trainings) < maxFits; folds = folds[1:] {
			r.add(folds[0], rivals || r.settings > 1)
		}
		if err := r.run(ctx, learner); err != nil {
			return nil, err
		}
		for _, fold := range r.folds {
			all = append(all, r.choose(fold))
		}
		finished(len(r.folds))
	}
	return all, nil
}

// round is the work of some folds. With one speaker left out twice over, two folds share each inner training set.
type round struct {
	Task
	settings  int
	folds     []nested
	trainings [][]int
	trials    [][]*trial     // by training set
	index     map[string]int // of each training set, by its checksum
}

// nested is an outer fold with the inner ones that choose for it.
type nested struct {
	outer *trial
	inner []*trial
}

// trial is some rows to predict from one training set, and what each setting made of them.
type trial struct {
	rows     []int
	outcomes [][]classify.Outcome
	losses   [][]float64
}

func (r *round) add(fold Fold, withInner bool) {
	n := nested{outer: r.trial(fold)}
	if withInner {
		for _, inner := range fold.Inner() {
			if r.learnable(inner.Train) {
				n.inner = append(n.inner, r.trial(inner))
			}
		}
	}
	r.folds = append(r.folds, n)
}

// trial plans a fold's fit, unless it has nothing to predict or another fold has the same one.
func (r *round) trial(fold Fold) *trial {
	t := &trial{rows: fold.Test}
	if len(fold.Test) == 0 {
		return t
	}
	key := checksum.Of(fold.Train)
	if _, known := r.index[key]; !known {
		r.index[key] = len(r.trainings)
		r.trainings, r.trials = append(r.trainings, fold.Train), append(r.trials, nil)
	}
	r.trials[r.index[key]] = append(r.trials[r.index[key]], t)
	return t
}

func (r *round) run(ctx context.Context, learner Learner) error {
	if len(r.trainings) == 0 {
		return nil
	}
	return learner.Learn(ctx, r.trainings, func(training int, trained Trained) (err error) {
		for _, t := range r.trials[training] {
			if t.outcomes, err = trained.Predict(ctx, t.rows); err != nil {
				return err
			}
			for setting := range r.settings {
				t.losses = append(t.losses, trained.Losses(setting))
			}
		}
		return nil
	})
}

// choose takes the setting that scores best over all inner folds together, or the middle one if there are no inner folds.
func (r *round) choose(fold nested) Result {
	result := Result{Setting: r.settings / 2}
	for setting := 0; setting < r.settings && len(fold.inner) > 0; setting++ {
		if score := r.score(fold.inner, setting); setting == 0 || score > result.Inner {
			result.Setting, result.Inner = setting, score
		}
	}
	if fold.outer.outcomes != nil {
		result.Outcomes, result.Losses = fold.outer.outcomes[result.Setting], fold.outer.losses[result.Setting]
	}
	return result
}

func (r *round) score(trials []*trial, setting int) float64 {
	var truth, predicted []float64
	for _, t := range trials {
		for i, row := range t.rows {
			truth, predicted = append(truth, r.Targets[row]), append(predicted, t.outcomes[setting][i].Target)
		}
	}
	if r.Classes == 0 {
		return stats.Regress(truth, predicted).Concordance
	}
	class := func(target float64) int { return int(target) }
	return stats.UAR(lists.Map(truth, class), lists.Map(predicted, class), r.Classes)
}

// Best returns, for each fold, the system with the highest inner score among results[system][fold]. The first wins ties.
func Best(results [][]Result) []int {
	best := make([]int, len(results[0]))
	for system, folds := range results {
		for fold, result := range folds {
			if result.Inner > results[best[fold]][fold].Inner {
				best[fold] = system
			}
		}
	}
	return best
}
