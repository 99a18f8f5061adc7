package experiment

import (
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
	together := len(trainings)
	if l.set.Learns {
		together = 1
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(l.Runtime.Threads())
	l.Runtime = l.Runtime.Among(len(trainings) / together)
	for first := 0; first < len(trainings); first += together {
		group.Go(func() error {
			fitted, err := l.fit(ctx, trainings[first:first+together]...)
			for i := 0; i < len(fitted) && err == nil; i++ {
				err = visit(first+i, fitted[i])
			}
			return err
		})
	}
	return group.Wait()
}

// training has a seed that depends on what the clips are, not on where they stand.
func (l learner) training(rows []int) feature.Training {
	identity := checksum.Bytes([]byte(strings.Join(pick(l.keys, rows), "\n")))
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
	all := slices.Repeat([]trained{{runtime: l.Runtime, state: state, columns: columnsOf(members), data: data}}, len(trainings))
	fits := l.fits(trainings)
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

func (l learner) fits(trainings [][]int) (fits []classify.Fit) {
	var settings []int
	for i := range l.Settings() {
		settings = append(settings, i)
	}
	for _, rows := range trainings {
		fits = append(fits, classify.Fit{Rows: rows, Settings: settings, Seed: l.training(rows).Seed})
	}
	return fits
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
	var columns []string
	for _, member := range members {
		columns = append(columns, strings.Join(member.Columns, "\n"))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(columns, "\x00"))))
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
		if votes[member], err = classify.PredictAll(ctx, t.runtime, models, pick(t.data[member], rows)); err != nil {
			return nil, err
		}
	}
	if len(votes) > 1 {
		for setting, outcomes := range votes[0] {
			for i := range outcomes {
				outcomes[i] = meanVote(votes, setting, i)
			}
		}
	}
	return votes[0], nil
}

func meanVote(votes [][][]classify.Outcome, setting, row int) classify.Outcome {
	mean, share := classify.Outcome{Scores: slices.Clone(votes[0][setting][row].Scores)}, 1/float64(len(votes))
	clear(mean.Scores)
	for _, vote := range votes {
		mean.Target += share * vote[setting][row].Target
		floats.AddScaled(mean.Scores, share, vote[setting][row].Scores)
	}
	if len(mean.Scores) > 0 {
		mean.Target = float64(floats.MaxIdx(mean.Scores))
	}
	return mean
}

func pick[T any](all []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = all[row]
	}
	return picked
}
