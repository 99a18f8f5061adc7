package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"soundbite/classify"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/matrix"
	"soundbite/torch"
)

// Learner is a system with the items that it may learn from. Evaluation and training both fit through it.
type Learner struct {
	System   System
	Features dataset.Features
	Labels   dataset.Labels
}

// NewLearner leaves out the altered items if the system reads a table or a text, which they lack.
func NewLearner(system System, features dataset.Features, labels dataset.Labels) Learner {
	if !system.Set.OfAudioAlone() {
		features.Items = features.Items.Recorded()
	}
	return Learner{system, features, labels}
}

// Trained is what a learner made of one training set, with every setting.
type Trained interface {
	// Predict returns outcomes[setting][i] for rows[i], which are all of one kind.
	Predict(ctx context.Context, rows []int) ([][]classify.Outcome, error)
	// Losses returns a network's training curve, or nil.
	Losses(setting int) []float64
}

// Lesson is some training sets, and what to do with the models.
type Lesson struct {
	// Trainings holds the rows of each.
	Trainings [][]int
	// Report is told what share of one is done, and Visit gets what was learnt. Both may be called concurrently.
	Report func(training int, done float64)
	Visit  func(training int, trained Trained) error
}

// Settings names the classifier's candidates, the most regularised first.
func (l Learner) Settings() []string { return l.System.Classifier.Settings() }

// Learn trains on each training set. The classifier gets them all at once, so that it can share work among
// them, unless the features learn and so differ.
func (l Learner) Learn(ctx context.Context, lesson Lesson) error {
	if !l.System.Set.Learns {
		return l.fitTogether(ctx, lesson.Trainings, lesson.Report, func(i int, t trained) error { return lesson.Visit(i, t) })
	}
	threads := l.Features.Runtime.Threads()
	l.Features.Runtime = l.Features.Runtime.Among(len(lesson.Trainings))
	return eachWithRoom(ctx, threads, len(lesson.Trainings), func(i int) error {
		t, err := l.fitAlone(ctx, lesson.Trainings[i], func(done float64) { lesson.Report(i, done) })
		if err != nil {
			return err
		}
		return lesson.Visit(i, t)
	})
}

// fitAlone trains on one set of rows. Features that learn are shown no others, and meet those later as a
// stored model would.
func (l Learner) fitAlone(ctx context.Context, rows []int, report func(done float64)) (one trained, err error) {
	shown := l
	if l.System.Set.Learns {
		shown, rows = l.only(rows), lists.UpTo(len(rows))
	}
	reportOne := func(_ int, done float64) { report(done) }
	err = shown.fitTogether(ctx, [][]int{rows}, reportOne, func(_ int, t trained) error {
		one = trained{fitted: t.fitted, all: l.Features}
		return nil
	})
	return one, err
}

// modelMemory bounds the linear models that are held at once, each of which has a vector for each class.
const modelMemory = 512 << 20

// fitTogether computes the features once, and trains with every setting on each training set.
func (l Learner) fitTogether(ctx context.Context, trainings [][]int, report func(int, float64), visit func(int, trained) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	runtime, set := l.Features.Runtime, l.System.Set
	trainable := l.Features.Items.Rows(func(item dataset.Item) bool { return item.Has(dataset.Training) })
	// The trainable items come first, so they keep their rows. A set that learns comes here only through
	// fitAlone, with no rows but its own; any other ignores the training rows.
	members, state, err := set.Fit(ctx, l.Features.Inputs(trainable), l.training(trainings[0]))
	if err != nil {
		return err
	}
	loaded, err := load(ctx, runtime, members)
	if err != nil {
		return err
	}
	shared := trained{fitted: fitted{set: set, state: state, columns: columnsOf(members)}, all: l.Features, loaded: loaded}

	modelBytes := 4 * len(l.Settings()) * max(1, len(l.Labels.Classes)*loaded[0][0].Cols)
	for some := range slices.Chunk(lists.UpTo(len(trainings)), max(runtime.Threads(), modelMemory/modelBytes)) {
		models, err := l.classifiers(ctx, loaded, lists.Pick(trainings, some), func(i int, done float64) { report(some[i], done) })
		if err != nil {
			return fmt.Errorf("%s: %w", l.System.title(), err)
		}
		for i, training := range some {
			own := shared
			own.fitted.models = models[i]
			if err := visit(training, own); err != nil {
				return err
			}
		}
	}
	return nil
}

// classifiers trains one on each member's features, and returns them by training set, member and setting.
func (l Learner) classifiers(ctx context.Context, members [][]matrix.Dense, trainings [][]int, report func(int, float64)) ([][][]*classify.Model, error) {
	all := make([][][]*classify.Model, len(trainings))
	for member, clips := range members {
		fits := make([]classify.Fit, len(trainings))
		for i, rows := range trainings {
			fits[i] = classify.Fit{
				Rows: rows, Settings: lists.UpTo(len(l.Settings())), Seed: l.seed(rows),
				Progress: func(done float64) { report(i, (float64(member)+done)/float64(len(members))) },
			}
		}
		data := classify.Dataset{Clips: clips, Targets: l.Labels.Targets[:len(clips)], Classes: len(l.Labels.Classes)}
		models, err := l.System.Classifier.Train(ctx, l.Features.Runtime, data, fits)
		if err != nil {
			return nil, err
		}
		for i := range all {
			all[i] = append(all[i], models[i])
		}
	}
	return all, nil
}

// only returns a learner that has no items but the rows given.
func (l Learner) only(rows []int) Learner {
	l.Features, l.Labels.Targets = l.Features.Pick(rows), lists.Pick(l.Labels.Targets, rows)
	return l
}

// Values fits the features on some rows, and returns the first member's for them.
func (l Learner) Values(ctx context.Context, rows []int) (feature.Values, error) {
	l, rows = l.only(rows), lists.UpTo(len(rows))
	members, _, err := l.System.Set.Fit(ctx, l.Features.Inputs(rows), l.training(rows))
	if err != nil {
		return feature.Values{}, err
	}
	return members[0], nil
}

func (l Learner) training(rows []int) feature.Training {
	return feature.Training{Rows: rows, Targets: l.Labels.Targets, Classes: len(l.Labels.Classes), Seed: l.seed(rows)}
}

// seed depends on what the training items are, and not on where they stand.
func (l Learner) seed(rows []int) uint64 {
	keys := lists.Map(rows, func(row int) string { return l.Features.Items[row].Key })
	return checksum.Seed(l.System.Seed, recipe.SeedName(l.System.Call), checksum.Bytes([]byte(strings.Join(keys, "\n"))))
}

// eachWithRoom starts a job on each thread. Whenever a GPU runs out of memory for one, that is tried
// again, and from then on half as many run at once.
func eachWithRoom(ctx context.Context, threads, count int, job func(i int) error) error {
	var share atomic.Int64
	share.Store(1)
	room := semaphore.NewWeighted(int64(threads))
	return parallel.Each(ctx, threads, count, func(i int) error {
		for {
			taken := share.Load()
			if err := room.Acquire(ctx, taken); err != nil {
				return err
			}
			err := job(i)
			room.Release(taken)
			if !errors.Is(err, torch.ErrOutOfMemory) || taken == int64(threads) {
				return err
			}
			share.CompareAndSwap(taken, min(2*taken, int64(threads)))
		}
	})
}
