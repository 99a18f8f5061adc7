package experiment

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/evaluate"
	"soundbite/feature"
	"soundbite/internal/checksum"
	"soundbite/matrix"
	"soundbite/torch"
	"soundbite/transform"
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
	if !l.set.Learns && len(trainings) > 0 {
		return l.fit(ctx, trainings, visit)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.Runtime.Threads())
	l.Runtime = l.Runtime.Among(len(trainings))
	for i := range trainings {
		group.Go(func() error {
			return l.fit(ctx, trainings[i:i+1], func(_ int, t evaluate.Trained) error { return visit(i, t) })
		})
	}
	return group.Wait()
}

// training has a seed that depends on what the clips are, not on where they stand.
func (l learner) training(rows []int) feature.Training {
	return feature.Training{Rows: rows, Targets: l.task.Targets, Classes: l.task.Classes, Seed: checksum.Seed(l.seed, l.spec, pick(l.keys, rows))}
}

func (l learner) fit(ctx context.Context, trainings [][]int, visit func(int, evaluate.Trained) error) error {
	settings := make([]int, len(l.Settings()))
	for i := range settings {
		settings[i] = i
	}
	fits := make([]classify.Fit, len(trainings))
	for i, rows := range trainings {
		fits[i] = classify.Fit{Rows: rows, Settings: settings, Seed: l.training(rows).Seed}
	}
	members, state, err := l.set.Fit(ctx, l.Inputs, l.training(trainings[0]))
	if err != nil {
		return err
	}
	shared := trained{runtime: l.Runtime, state: state, columns: columnsOf(members)}
	if shared.data, err = load(ctx, l.Runtime, members); err != nil {
		return err
	}
	all := slices.Repeat([]trained{shared}, len(fits))
	for _, data := range shared.data {
		models, err := l.classifier.Train(ctx, l.Runtime, classify.Dataset{Clips: data, Targets: l.task.Targets, Classes: l.task.Classes}, fits)
		if err != nil {
			return fmt.Errorf("%s: %w", l.title(), err)
		}
		for i := range all {
			all[i].models = append(all[i].models, models[i])
		}
	}
	for i, t := range all {
		if err := visit(i, t); err != nil {
			return err
		}
	}
	return nil
}

func load(ctx context.Context, runtime *torch.Runtime, members []feature.Values) (data [][]matrix.Dense, err error) {
	data = make([][]matrix.Dense, len(members))
	for i := 0; i < len(members) && err == nil; i++ {
		data[i], err = members[i].All(ctx, runtime.Threads())
	}
	return data, err
}

// columnsOf identifies the features' names and order, which an imported table could change.
func columnsOf(members []feature.Values) string {
	var columns [][]byte
	for _, member := range members {
		columns = append(columns, []byte(strings.Join(member.Columns, "\n")))
	}
	return fmt.Sprintf("%x", sha256.Sum256(bytes.Join(columns, []byte{0})))
}

// trained holds data[member][clip] and models[member][setting]. There are several members in a vote.
type trained struct {
	runtime *torch.Runtime
	state   transform.State
	columns string
	data    [][]matrix.Dense
	models  [][]*classify.Model
}

func (t trained) Losses(setting int) []float64 { return t.models[0][setting].Losses }

// Predict averages the members' scores, or their values in a regression.
func (t trained) Predict(ctx context.Context, rows []int) ([][]classify.Outcome, error) {
	votes := make([][][]classify.Outcome, len(t.models))
	for member, models := range t.models {
		var err error
		if votes[member], err = classify.PredictAll(ctx, t.runtime, models, pick(t.data[member], rows)); err != nil || len(votes) == 1 {
			return votes[0], err
		}
	}
	for setting, outcomes := range votes[0] {
		for i := range outcomes {
			mean := &outcomes[i]
			for _, vote := range votes[1:] {
				mean.Target += vote[setting][i].Target
				floats.Add(mean.Scores, vote[setting][i].Scores)
			}
			floats.Scale(1/float64(len(votes)), mean.Scores)
			if mean.Target /= float64(len(votes)); mean.Scores != nil {
				mean.Target = float64(floats.MaxIdx(mean.Scores))
			}
		}
	}
	return votes[0], nil
}

func pick[T any](all []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = all[row]
	}
	return picked
}
