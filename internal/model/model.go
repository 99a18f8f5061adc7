package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Model is a head for each of its targets. It holds everything but the encoders' weights, which it names and checks.
type Model struct {
	// System is what the heads share. Each has a grid of its own.
	System recipe.System
	// Window is the length of those that it was trained on, if any.
	Window string
	// Overlay is the class that it was trained to hear under the others, if any.
	Overlay string
	Heads   []*Head
}

// New returns a model of some heads, which names only the encoders that they use.
func New(system recipe.System, data recipe.Data, heads []*Head) *Model {
	system = system.WithGrids(recipe.Grid{})
	system.Encoder = lists.Where(system.Encoder, func(spec string) bool {
		name, _ := feature.SplitEncoder(spec)
		return slices.ContainsFunc(heads, func(head *Head) bool { return head.Checksums[name] != "" })
	})
	return &Model{System: system, Window: data.Window, Overlay: data.Overlay, Heads: heads}
}

func (m *Model) String() string { return strings.Join(lists.Map(m.Heads, (*Head).String), "; ") }

// Classes returns the first target's, or nil for a regression.
func (m *Model) Classes() []string { return m.Heads[0].Classes }

// Detected returns the class that the first target was trained to find, if there is one.
func (m *Model) Detected() string { return cmp.Or(m.Heads[0].Rule.Positive, m.Overlay) }

// Only returns the part of a model of several targets that predicts one. With no name it returns the whole.
func (m *Model) Only(target string) (*Model, error) {
	if target == "" {
		return m, nil
	}
	if m.Heads[0].Target == "" {
		return nil, errors.New("the model has one target (leave out --target)")
	}
	i := slices.IndexFunc(m.Heads, func(head *Head) bool { return table.SameName(head.Target, target) })
	if i < 0 {
		return nil, fmt.Errorf("the model has no target %s, only %s (correct --target)", target, m.targets())
	}
	one := *m
	one.Heads = m.Heads[i : i+1]
	return &one, nil
}

// Single refuses a model of several targets for some use, which has room for one.
func (m *Model) Single(use string) error {
	if len(m.Heads) == 1 {
		return nil
	}
	return recipe.Usage(fmt.Errorf("%s takes one target, and the model has %s (name one with --target)", use, m.targets()))
}

func (m *Model) targets() string {
	return strings.Join(lists.Map(m.Heads, func(head *Head) string { return head.Target }), ", ")
}

// Asked returns the heads that answer a question, and the windows that it cuts a recording into.
func (m *Model) Asked(q recipe.Question) (*Model, recipe.Windows, error) {
	m, err := m.Only(q.Target)
	if err != nil {
		return nil, recipe.Windows{}, err
	}
	if q.Events {
		if err := m.Single("--events"); err != nil {
			return nil, recipe.Windows{}, err
		}
		if m.Classes() == nil {
			return nil, recipe.Windows{}, recipe.Usage(errors.New("--events gives stretches of one class, and this model predicts a number (use --window)"))
		}
	}
	windows, err := q.Windows(recipe.Data{Window: m.Window}.Windows())
	return m, windows, err
}
