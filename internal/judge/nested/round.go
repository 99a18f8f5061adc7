package nested

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
)

// A round has about maxFits training sets, or as many as make maxOutcomes bytes of predictions. More share more work.
const maxFits, maxOutcomes = 128, 160 << 20

// round plans the fits of some folds, and then makes them together.
type round struct {
	task   Task
	system *fits
	// tuned holds the fits of each fold's own encoder.
	tuned []*fits
	folds []plannedFold
	// bytes is about the size of all the outcomes.
	bytes int
}

// plannedFold is an outer fold with the inner ones that choose for it.
type plannedFold struct {
	outer *heldOut
	inner []*heldOut
	// canChoose says that there are inner folds, and that they hold speakers out. Otherwise they only calibrate.
	canChoose bool
}

// fits lists a learner's training sets, each once, and what is to be predicted from each.
type fits struct {
	learner   Learner
	trainings [][]int
	tests     [][]*heldOut
	// index finds a training set by its checksum. Leaving out two speakers in either order gives the same one.
	index map[string]int
}

func newRound(task Task, system Learner) *round {
	return &round{task: task, system: &fits{learner: system, index: map[string]int{}}}
}

func (r *round) hasRoom() bool { return len(r.system.trainings) < maxFits && r.bytes < maxOutcomes }

func (r *round) add(fold Fold) {
	own := r.system
	if fold.Tuned != nil {
		own = &fits{learner: fold.Tuned, index: map[string]int{}}
		r.tuned = append(r.tuned, own)
	}
	planned := plannedFold{outer: r.addFit(own, fold.Fold, dataset.Scoring)}

	var inner []split.Fold
	if r.task.Settings > 1 || r.task.KeepInner || r.task.Calibrate {
		inner = Learnable(fold.Inner(), r.task.Labels)
	}
	bySpeaker := len(inner) > 0
	if !bySpeaker && r.task.Calibrate {
		inner = Learnable(fold.Stretches(), r.task.Labels)
	}
	for _, each := range inner {
		// An inner fold holds out whole speakers, so it is watched whole or not at all.
		by := r.system
		if slices.Contains(fold.Watched, each.Test[0]) {
			by = own
		}
		planned.inner = append(planned.inner, r.addFit(by, each, dataset.Both))
	}
	planned.canChoose = bySpeaker
	r.folds = append(r.folds, planned)
}

// Learnable returns the folds that have different labels to learn from.
func Learnable(folds []split.Fold, labels dataset.Labels) []split.Fold {
	return lists.Where(folds, func(fold split.Fold) bool { return labels.Vary(fold.Train) })
}

// addFit adds a fold's fit, unless it has nothing to predict. This is where altered items join the folds: the
// fit learns from those made of its training clips, and predicts those made of its test clips that have a role.
func (r *round) addFit(into *fits, fold split.Fold, predicted dataset.Role) *heldOut {
	test := &heldOut{rows: r.task.Items.Within(fold.Test, predicted)}
	if len(test.rows) == 0 {
		return test
	}
	const outcomeBytes, scoreBytes = 32, 8
	r.bytes += len(test.rows) * r.task.Settings * (outcomeBytes + scoreBytes*len(r.task.Labels.Classes))

	key := checksum.Of(fold.Train)
	if _, known := into.index[key]; !known {
		into.index[key] = len(into.trainings)
		into.trainings = append(into.trainings, r.task.Items.Within(fold.Train, dataset.Training))
		into.tests = append(into.tests, nil)
	}
	into.tests[into.index[key]] = append(into.tests[into.index[key]], test)
	return test
}

// run makes the fits, and returns each fold's result.
func (r *round) run(ctx context.Context, finished func(parts int)) ([]Result, error) {
	var tests []*heldOut
	for _, fold := range r.folds {
		tests = append(append(tests, fold.outer), fold.inner...)
	}
	free := makeRoom(tests, r.task.Settings, len(r.task.Labels.Classes))
	defer free()
	if err := r.fit(ctx, finished); err != nil {
		return nil, err
	}
	return lists.Map(r.folds, r.task.choose), nil
}

func (r *round) fit(ctx context.Context, finished func(parts int)) error {
	all := append([]*fits{r.system}, r.tuned...)
	count := lists.Sum(lists.Map(all, func(f *fits) int { return len(f.trainings) }))
	meter := meter{shares: make([]float64, count), parts: len(r.folds) * progress.Parts, finished: finished}
	first := 0
	for _, f := range all {
		if len(f.trainings) == 0 {
			continue
		}
		report := func(training int, done float64) { meter.report(first+training, done) }
		visit := func(training int, trained model.Trained) error {
			defer report(training, 1)
			return r.predict(ctx, trained, f.tests[training])
		}
		if err := f.learner.Learn(ctx, model.Lesson{Trainings: f.trainings, Report: report, Visit: visit}); err != nil {
			return err
		}
		first += len(f.trainings)
	}
	finished(meter.parts - meter.told)
	return nil
}

// predict takes each kind of item by itself, as features that adapt do so to the clips that come together.
func (r *round) predict(ctx context.Context, trained model.Trained, tests []*heldOut) error {
	for _, test := range tests {
		first := 0
		for _, rows := range r.task.Items.ByKind(test.rows) {
			bySetting, err := trained.Predict(ctx, rows)
			if err != nil {
				return err
			}
			for setting, outcomes := range bySetting {
				test.answers[setting].set(first, outcomes)
			}
			first += len(rows)
		}
		test.losses = lists.Map(lists.UpTo(r.task.Settings), trained.Losses)
	}
	return nil
}

// meter turns the progress of a round's fits into that of its folds.
type meter struct {
	lock   sync.Mutex
	shares []float64
	// told counts the parts that finished has been given.
	parts, told int
	finished    func(parts int)
}

func (m *meter) report(fit int, done float64) {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.shares[fit] = max(m.shares[fit], done)
	now := int(floats.Sum(m.shares) * float64(m.parts) / float64(len(m.shares)))
	m.finished(now - m.told)
	m.told = now
}
