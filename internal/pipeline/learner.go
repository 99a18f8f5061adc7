package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/internal/checksum"
	"soundbite/internal/evaluate"
	"soundbite/internal/feature"
	"soundbite/internal/lists"
	"soundbite/internal/parallel"
	"soundbite/internal/recipe"
)

// Learner is a system on some clips. Evaluation and training both fit through it.
type Learner struct {
	System
	feature.Inputs
	Copies Copies
	Task   evaluate.Task
	Seed   int
}

// Settings names the classifier's candidates.
func (l Learner) Settings() []string { return l.Classifier.Settings() }

// Learn hands the classifier all training sets at once, unless the features differ among them.
func (l Learner) Learn(ctx context.Context, trainings [][]int, visit func(int, evaluate.Trained) error) error {
	l, trainings = l.withCopies(trainings...)
	if !l.Set.Learns {
		all, err := l.fit(ctx, trainings...)
		for i := 0; i < len(all) && err == nil; i++ {
			err = visit(i, all[i])
		}
		return err
	}
	threads := l.Runtime.Threads()
	l.Runtime = l.Runtime.Among(len(trainings))
	return parallel.Each(ctx, threads, len(trainings), func(i int) error {
		fitted, err := l.fitOne(ctx, trainings[i])
		if err != nil {
			return err
		}
		return visit(i, fitted)
	})
}

// fitOne trains on one set of rows. Features that learn are shown no other clips, and meet those later as a
// stored model would.
func (l Learner) fitOne(ctx context.Context, rows []int) (trained, error) {
	shown := l
	if l.Set.Learns {
		shown, rows = l.only(rows)
	}
	all, err := shown.fit(ctx, rows)
	if err != nil {
		return trained{}, err
	}
	fitted := all[0]
	fitted.features = fitted.applying(l.Set, l.Inputs)
	return fitted, nil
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

// fit trains with every setting on each training set. There is only one if the features learn.
func (l Learner) fit(ctx context.Context, trainings ...[]int) ([]trained, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	members, state, err := l.Set.Fit(ctx, l.Inputs, l.training(trainings[0]))
	if err != nil {
		return nil, err
	}
	data, err := load(ctx, l.Runtime, members)
	if err != nil {
		return nil, err
	}
	shared := trained{runtime: l.Runtime, state: state, columns: columnsOf(members), features: picking(data)}
	all, fits := slices.Repeat([]trained{shared}, len(trainings)), make([]classify.Fit, len(trainings))
	for i, rows := range trainings {
		fits[i] = classify.Fit{Rows: rows, Settings: lists.UpTo(len(l.Settings())), Seed: l.training(rows).Seed}
	}
	for _, clips := range data {
		models, err := l.Classifier.Train(ctx, l.Runtime, classify.Dataset{Clips: clips, Targets: l.Task.Targets, Classes: l.Task.Classes}, fits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.title(), err)
		}
		for i := range all {
			all[i].models = append(all[i].models, models[i])
		}
	}
	return all, nil
}
