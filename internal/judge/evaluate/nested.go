package evaluate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/stats"
)

// A learner gets about maxFits training sets at once, or as many as make maxOutcomes bytes of predictions.
// More share more work.
const maxFits, maxOutcomes = 128, 160 << 20

// Learner is a system that can be trained.
type Learner interface {
	// Settings names the candidates to choose among, the most regularised first.
	Settings() []string
	// Learn trains on each list of rows, and calls visit once for each, perhaps concurrently. It may
	// tell report what share of one is done.
	Learn(ctx context.Context, trainings [][]int, report func(training int, done float64), visit func(training int, trained Trained) error) error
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
	// Calibrate turns scores into probabilities, on the inner folds.
	Calibrate bool
}

// Result is a system's work in one fold.
type Result struct {
	// Setting scored best on the inner folds, and Inner is that score.
	Setting int
	Inner   float64
	// Outcomes are that setting's, for the fold's test rows.
	Outcomes []classify.Outcome
	Losses   []float64
	// InnerOutcomes are that setting's for InnerRows, the training rows as the inner folds held them out.
	// They are kept only among rivals.
	InnerRows     []int
	InnerOutcomes []classify.Outcome
	// Calibration has been applied to all outcomes.
	Calibration Calibration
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

// Run returns a learner's result in each fold. Inner folds are used to calibrate, and if it has settings to choose among, or rivals.
// finished is called with the folds that have been done since the last call, in progress.Parts.
func (t Task) Run(ctx context.Context, learner Learner, folds []Fold, rivals bool, finished func(parts int)) (all []Result, err error) {
	for len(folds) > 0 {
		r := round{Task: t, settings: len(learner.Settings()), index: map[string]int{}}
		for ; len(folds) > 0 && len(r.trainings) < maxFits && r.bytes < maxOutcomes; folds = folds[1:] {
			r.add(folds[0], rivals || r.settings > 1)
		}
		if err := r.run(ctx, learner, finished); err != nil {
			return nil, err
		}
		for _, fold := range r.folds {
			result := r.choose(fold)
			if !rivals {
				result.InnerRows, result.InnerOutcomes = nil, nil
			}
			all = append(all, result)
		}
	}
	return all, nil
}

// round is the work of some folds. With one speaker left out twice over, two folds share each inner training set.
type round struct {
	Task
	settings  int
	folds     []nested
	trainings [][]int
	tests     [][]*heldOut   // by training set
	index     map[string]int // of each training set, by its checksum
	bytes     int            // of all the outcomes
}

// nested is an outer fold with the inner ones that choose for it.
type nested struct {
	outer   *heldOut
	inner   []*heldOut
	setting *int
	// bySpeaker says that the inner folds hold speakers out. Otherwise they serve only to calibrate.
	bySpeaker bool
}

// heldOut is some rows to predict from one training set, and what each setting made of them.
type heldOut struct {
	rows     []int
	outcomes [][]classify.Outcome
	losses   [][]float64
}

func (r *round) add(fold Fold, choice bool) {
	n := nested{outer: r.plan(fold), setting: fold.Setting}
	var inner []Fold
	if choice || r.Calibrate {
		inner = fold.Inner()
	}
	if n.bySpeaker = len(inner) > 0; !n.bySpeaker && r.Calibrate {
		inner = byStretches(fold.Train)
	}
	for _, fold := range inner {
		if r.learnable(fold.Train) {
			n.inner = append(n.inner, r.plan(fold))
		}
	}
	r.folds = append(r.folds, n)
}

// plan adds a fold's fit, unless it has nothing to predict or another fold has the same one.
func (r *round) plan(fold Fold) *heldOut {
	t := &heldOut{rows: fold.Test}
	if len(fold.Test) == 0 {
		return t
	}
	r.bytes += len(fold.Test) * r.settings * (32 + 8*r.Classes)
	key := checksum.Of(fold.Train)
	if _, known := r.index[key]; !known {
		r.index[key] = len(r.trainings)
		r.trainings, r.tests = append(r.trainings, fold.Train), append(r.tests, nil)
	}
	r.tests[r.index[key]] = append(r.tests[r.index[key]], t)
	return t
}

func (r *round) run(ctx context.Context, learner Learner, finished func(parts int)) error {
	var lock sync.Mutex
	shares, told, parts := make([]float64, len(r.trainings)), 0, len(r.folds)*progress.Parts
	if len(r.trainings) == 0 {
		finished(parts)
		return nil
	}
	report := func(training int, done float64) {
		lock.Lock()
		defer lock.Unlock()
		shares[training] = max(shares[training], done)
		now := int(floats.Sum(shares) * float64(parts) / float64(len(shares)))
		finished(now - told)
		told = now
	}
	return learner.Learn(ctx, r.trainings, report, func(training int, trained Trained) (err error) {
		for _, t := range r.tests[training] {
			if t.outcomes, err = trained.Predict(ctx, t.rows); err != nil {
				return err
			}
			t.losses = lists.Map(lists.UpTo(r.settings), trained.Losses)
		}
		report(training, 1)
		return nil
	})
}

// choose takes the setting that scores best over all inner folds together, or the middle one if there are no inner folds.
func (r *round) choose(fold nested) Result {
	result := Result{Setting: r.settings / 2}
	for _, t := range fold.inner {
		result.InnerRows = append(result.InnerRows, t.rows...)
	}
	truth := lists.Pick(r.Targets, result.InnerRows)
	first, end := 0, r.settings
	if fold.setting != nil {
		first, end = *fold.setting, *fold.setting+1
	}
	for setting := first; setting < end && fold.bySpeaker && len(truth) > 0; setting++ {
		if score := r.score(truth, outcomesOf(fold.inner, setting)); setting == first || score > result.Inner {
			result.Setting, result.Inner = setting, score
		}
	}
	inner := outcomesOf(fold.inner, result.Setting)
	if r.Calibrate {
		result.Calibration = calibrate(inner, truth)
	}
	result.InnerOutcomes = lists.Map(inner, result.Calibration.Apply)
	if fold.outer.outcomes != nil {
		result.Outcomes, result.Losses = lists.Map(fold.outer.outcomes[result.Setting], result.Calibration.Apply), fold.outer.losses[result.Setting]
	}
	return result
}

func outcomesOf(tests []*heldOut, setting int) (outcomes []classify.Outcome) {
	for _, t := range tests {
		if t.outcomes != nil {
			outcomes = append(outcomes, t.outcomes[setting]...)
		}
	}
	return outcomes
}

func (r *round) score(truth []float64, outcomes []classify.Outcome) float64 {
	predicted := lists.Map(outcomes, func(o classify.Outcome) float64 {
		if r.Calibrate {
			return float64(floats.MaxIdx(o.Scores))
		}
		return o.Target
	})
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
