package experiment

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
	"soundbite/matrix"
)

// learner is a system on a study's clips. Evaluation and training both fit through it.
type learner struct {
	system
	clips
	task evaluate.Task
	seed int
}

func (l learner) Settings() []string { return l.classifier.Settings() }

// Learn hands the classifier all training sets at once, unless the features differ among them.
func (l learner) Learn(ctx context.Context, trainings [][]int, visit func(int, evaluate.Trained) error) error {
	if !l.set.Learns {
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
func (l learner) fitOne(ctx context.Context, rows []int) (trained, error) {
	shown := l
	if l.set.Learns {
		shown, rows = l.only(rows)
	}
	all, err := shown.fit(ctx, rows)
	if err != nil {
		return trained{}, err
	}
	fitted := all[0]
	fitted.features = fitted.applying(l.set, l.Inputs)
	return fitted, nil
}

// only returns a learner that has no clips but the rows given, and their numbers in it.
func (l learner) only(rows []int) (learner, []int) {
	l.clips = clips{Inputs: subset(l.Inputs, rows), keys: lists.Pick(l.keys, rows)}
	l.task.Targets = lists.Pick(l.task.Targets, rows)
	return l, lists.UpTo(len(rows))
}

func subset(in feature.Inputs, rows []int) feature.Inputs {
	load := in.Load
	in.Clips = lists.Pick(in.Clips, rows)
	in.Load = func(leaf *feature.Leaf, row int) (matrix.Dense, error) { return load(leaf, rows[row]) }
	return in
}

// training has a seed that depends on what the clips are, not on where they stand.
func (l learner) training(rows []int) feature.Training {
	identity := checksum.Bytes([]byte(strings.Join(lists.Pick(l.keys, rows), "\n")))
	return feature.Training{Rows: rows, Targets: l.task.Targets, Classes: l.task.Classes, Seed: checksum.Seed(l.seed, l.spec, identity)}
}

// fit trains with every setting on each training set. There is only one if the features learn.
func (l learner) fit(ctx context.Context, trainings ...[]int) ([]trained, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	members, state, err := l.set.Fit(ctx, l.Inputs, l.training(trainings[0]))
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
		models, err := l.classifier.Train(ctx, l.Runtime, classify.Dataset{Clips: clips, Targets: l.task.Targets, Classes: l.task.Classes}, fits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.title(), err)
		}
		for i := range all {
			all[i].models = append(all[i].models, models[i])
		}
	}
	return all, nil
}
