package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"soundbite/classify"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
	"soundbite/internal/plumbing/progress"
	"soundbite/torch"
)

// Learner is a system on some clips. Evaluation and training both fit through it.
type Learner struct {
	System
	feature.Inputs
	Copies Copies
	Task   evaluate.Task
	Seed   int
	// Cache is the folder that keeps fine-tunings, and Log is told how they went.
	Cache string
	Log   progress.Log

	tuned *tuned
}

// Settings names the classifier's candidates.
func (l Learner) Settings() []string { return l.Classifier.Settings() }

// Learn hands the classifier all training sets at once, unless the features differ among them.
func (l Learner) Learn(ctx context.Context, trainings [][]int, report func(int, float64), visit func(int, evaluate.Trained) error) error {
	l, trainings = l.withCopies(trainings...)
	if !l.Set.Learns {
		return l.fit(ctx, trainings, report, func(i int, fitted trained) error { return visit(i, fitted) })
	}
	threads := l.Runtime.Threads()
	l.Runtime = l.Runtime.Among(len(trainings))
	return eachWithRoom(ctx, threads, len(trainings), func(i int) error {
		fitted, err := l.fitOne(ctx, trainings[i], func(_ int, done float64) { report(i, done) })
		if err != nil {
			return err
		}
		return visit(i, fitted)
	})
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

// fitOne trains on one set of rows. Features that learn are shown no other clips, and meet those later as a
// stored model would.
func (l Learner) fitOne(ctx context.Context, rows []int, report func(int, float64)) (one trained, err error) {
	shown := l
	if l.Set.Learns {
		shown, rows = l.only(rows)
	}
	err = shown.fit(ctx, [][]int{rows}, report, func(_ int, fitted trained) error {
		one = fitted
		one.features = fitted.applying(l.Set, l.Inputs)
		return nil
	})
	return one, err
}

// only returns a learner that has no clips but the rows given, and their numbers in it.
func (l Learner) only(rows []int) (Learner, []int) {
	l.Inputs, l.Task.Targets = l.Pick(rows), lists.Pick(l.Task.Targets, rows)
	return l, lists.UpTo(len(rows))
}

// Features fits the set on some rows, and returns its first member's values for them.
func (l Learner) Features(ctx context.Context, rows []int) (feature.Values, error) {
	l, rows = l.only(rows)
	members, _, err := l.Set.Fit(ctx, l.Inputs, l.training(rows))
	if err != nil {
		return feature.Values{}, err
	}
	return members[0], nil
}

// training has a seed that depends on what the clips are, not on where they stand.
func (l Learner) training(rows []int) feature.Training {
	identity := checksum.Bytes([]byte(strings.Join(lists.Pick(l.Keys, rows), "\n")))
	return feature.Training{Rows: rows, Targets: l.Task.Targets, Classes: l.Task.Classes, Seed: checksum.Seed(l.Seed, recipe.SeedName(l.Call), identity)}
}

// modelMemory bounds the linear models that are held at once, each of which has a vector for each class.
const modelMemory = 512 << 20

// fit trains with every setting on each training set. There is only one if the features learn.
func (l Learner) fit(ctx context.Context, trainings [][]int, report func(int, float64), visit func(int, trained) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	members, state, err := l.Set.Fit(ctx, l.Inputs, l.training(trainings[0]))
	if err != nil {
		return err
	}
	data, err := load(ctx, l.Runtime, members)
	if err != nil {
		return err
	}
	shared := trained{runtime: l.Runtime, state: state, columns: columnsOf(members), features: picking(data)}
	together := max(l.Runtime.Threads(), modelMemory/(4*len(l.Settings())*max(1, l.Task.Classes*data[0][0].Cols)))
	for some := range slices.Chunk(lists.UpTo(len(trainings)), together) {
		all := slices.Repeat([]trained{shared}, len(some))
		for member, clips := range data {
			fits := lists.Map(some, func(i int) classify.Fit {
				return classify.Fit{
					Rows: trainings[i], Settings: lists.UpTo(len(l.Settings())), Seed: l.training(trainings[i]).Seed,
					Progress: func(done float64) { report(i, (float64(member)+done)/float64(len(data))) },
				}
			})
			models, err := l.Classifier.Train(ctx, l.Runtime, classify.Dataset{Clips: clips, Targets: l.Task.Targets, Classes: l.Task.Classes}, fits)
			if err != nil {
				return fmt.Errorf("%s: %w", l.title(), err)
			}
			for i := range all {
				all[i].models = append(all[i].models, models[i])
			}
		}
		for i, fitted := range all {
			if err := visit(some[i], fitted); err != nil {
				return err
			}
		}
	}
	return nil
}
