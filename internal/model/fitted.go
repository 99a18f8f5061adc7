package model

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
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/transform"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// fitted is a system that has learnt, in a fold or from a model file. It has several members in a vote.
type fitted struct {
	set     *feature.Set
	state   transform.State
	columns string
	// models are by member and setting.
	models [][]*classify.Model
	// unadapted takes every clip for a typical training speaker's.
	unadapted bool
}

func (f fitted) withoutAdapting() fitted {
	f.unadapted = true
	return f
}

// predict returns the first member's features of some clips, and their outcomes at the first setting.
func (f fitted) predict(ctx context.Context, in feature.Inputs) ([]matrix.Dense, []classify.Outcome, error) {
	features, err := f.features(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	outcomes, err := f.classify(ctx, in.Runtime, features)
	if err != nil {
		return nil, nil, err
	}
	return features[0], outcomes[0], nil
}

// features returns each member's features of some clips.
func (f fitted) features(ctx context.Context, in feature.Inputs) ([][]matrix.Dense, error) {
	apply := f.set.Apply
	if f.unadapted {
		apply = f.set.ApplyUnadapted
	}
	members, err := apply(ctx, in, f.state)
	if err != nil {
		return nil, err
	}
	if columnsOf(members) != f.columns {
		return nil, errors.New("the features' columns differ, in name or order, from those that the model was trained on")
	}
	return load(ctx, in.Runtime, members)
}

// classify returns outcomes by setting and clip. They average the members' scores, or their values in a regression.
func (f fitted) classify(ctx context.Context, runtime *torch.Runtime, features [][]matrix.Dense) ([][]classify.Outcome, error) {
	votes := make([][][]classify.Outcome, len(f.models))
	for member, models := range f.models {
		var err error
		votes[member], err = kinds.All.Predict(ctx, runtime, models, features[member])
		if err != nil {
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

// trained is a fitted system beside the items that it may be asked about.
type trained struct {
	fitted fitted
	all    dataset.Features
	// loaded holds each member's features of the first rows, if the fit has computed them.
	loaded [][]matrix.Dense
}

func (t trained) Losses(setting int) []float64 { return t.fitted.models[0][setting].Losses }

func (t trained) Predict(ctx context.Context, rows []int) ([][]classify.Outcome, error) {
	features, err := t.features(ctx, rows)
	if err != nil {
		return nil, err
	}
	return t.fitted.classify(ctx, t.all.Runtime, features)
}

func (t trained) features(ctx context.Context, rows []int) ([][]matrix.Dense, error) {
	if t.loaded == nil || slices.Max(rows) >= len(t.loaded[0]) {
		return t.fitted.features(ctx, t.all.Inputs(rows))
	}
	return lists.Map(t.loaded, func(member []matrix.Dense) []matrix.Dense { return lists.Pick(member, rows) }), nil
}

func load(ctx context.Context, runtime *torch.Runtime, members []feature.Values) ([][]matrix.Dense, error) {
	loaded := make([][]matrix.Dense, len(members))
	for i, member := range members {
		var err error
		loaded[i], err = member.All(ctx, runtime.Threads())
		if err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

// columnsOf identifies the features' names and order, which an imported table could change.
func columnsOf(members []feature.Values) string {
	var columns []string
	for _, member := range members {
		columns = append(columns, strings.Join(member.Columns, "\n"))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(columns, "\x00"))))
}
