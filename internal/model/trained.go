package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/classify/kinds"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// trained is a fitted system, in a fold or from a model file. It has several members in a vote.
type trained struct {
	runtime *torch.Runtime
	state   transform.State
	columns string
	// models are by member and setting.
	models   [][]*classify.Model
	features featureSource
}

// featureSource returns each member's features of some rows.
type featureSource func(ctx context.Context, rows []int) ([][]matrix.Dense, error)

// picking serves features that are computed already.
func picking(data [][]matrix.Dense) featureSource {
	return func(_ context.Context, rows []int) (picked [][]matrix.Dense, err error) {
		for _, clips := range data {
			picked = append(picked, lists.Pick(clips, rows))
		}
		return picked, nil
	}
}

// applying computes the features of just the rows asked for, under the fitted state.
func (t trained) applying(set *feature.Set, in feature.Inputs) featureSource {
	return func(ctx context.Context, rows []int) ([][]matrix.Dense, error) {
		members, err := set.Apply(ctx, in.Pick(rows), t.state)
		if err != nil {
			return nil, err
		}
		if columnsOf(members) != t.columns {
			return nil, errors.New("the features' columns differ, in name or order, from those that the model was trained on")
		}
		return load(ctx, t.runtime, members)
	}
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

func (t trained) Losses(setting int) []float64 { return t.models[0][setting].Losses }

// Predict averages the members' scores, or their values in a regression.
func (t trained) Predict(ctx context.Context, rows []int) ([][]classify.Outcome, error) {
	data, err := t.features(ctx, rows)
	if err != nil {
		return nil, err
	}
	votes := make([][][]classify.Outcome, len(t.models))
	for member, models := range t.models {
		if votes[member], err = kinds.All.Predict(ctx, t.runtime, models, data[member]); err != nil {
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
