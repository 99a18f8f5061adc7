package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Only returns the part of a model of several targets that predicts one. With no name it returns the whole.
func (m *Model) Only(target string) (*Model, error) {
	if target == "" {
		return m, nil
	}
	if m.Target == "" {
		return nil, errors.New("the model has one target (leave out --target)")
	}
	for _, part := range m.parts() {
		if table.SameName(part.Target, target) {
			only := *part
			only.Others = nil
			return &only, nil
		}
	}
	return nil, fmt.Errorf("the model has no target %s, only %s", target, m.targetNames())
}

// Single refuses a model of several targets for some use, which has room for one.
func (m *Model) Single(use string) error {
	if m.Others == nil {
		return nil
	}
	return recipe.Usage(fmt.Errorf("%s takes one target, and the model has %s (name one with --target)", use, m.targetNames()))
}

func (m *Model) parts() []*Model { return append([]*Model{m}, m.Others...) }

func (m *Model) targetNames() string {
	return strings.Join(lists.Map(m.parts(), func(part *Model) string { return part.Target }), ", ")
}

// compileOthers rebuilds the features of the model's other targets. One planner makes all share their leaves.
func (p *Predictor) compileOthers(planner *feature.Planner) error {
	if p.Plan.Events {
		return p.Model.Single("--events")
	}
	for _, m := range p.Model.Others {
		own := *p.Pipeline
		// The plan's features are the first target's, with any tables that have moved.
		if own.Plan.Grid = m.Recipe.Grid; slices.Equal(m.Recipe.Features, p.Model.Recipe.Features) {
			own.Plan.Features = p.Plan.Features
		}
		other, err := own.compile(m, planner)
		if err != nil {
			return err
		}
		p.others = append(p.others, other)
	}
	return nil
}

// Apply predicts clips whose leaves are extracted.
func (p *Predictor) Apply(ctx context.Context, in feature.Inputs) ([]prediction.Row, error) {
	rows, err := p.applyOwn(ctx, in)
	if err != nil || p.others == nil {
		return rows, err
	}
	for i, row := range rows {
		rows[i].Targets = []prediction.Target{row.AsTarget(p.Model.Target, p.Model.Classes)}
	}
	for _, other := range p.others {
		own, err := other.applyOwn(ctx, in)
		if err != nil {
			return nil, err
		}
		for i, row := range own {
			rows[i].Targets = append(rows[i].Targets, row.AsTarget(other.Model.Target, other.Model.Classes))
			rows[i].Note = cmp.Or(rows[i].Note, row.Note)
		}
	}
	return rows, nil
}
