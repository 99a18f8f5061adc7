package classify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"soundbite/expr"
	"soundbite/matrix"
	"soundbite/torch"
)

// maxClasses bounds what a model file may declare.
const maxClasses = 1 << 16

// Kind is one kind of classifier, such as svm.
type Kind struct {
	// Parse reads the settings of a call such as svm(c=1), and refuses a task that the kind cannot do.
	Parse func(call expr.Expr, regression bool) (Classifier, error)
	// Width checks the names and shapes of a model's weights, each of which is whole and finite, and
	// returns the width of the vectors that the model takes.
	Width func(model *Model) (int, error)
	// Predict is given checked models of this kind, and clips of their width with at least one row.
	Predict func(ctx context.Context, runtime *torch.Runtime, models []*Model, clips []matrix.Dense) ([][]Outcome, error)
}

// Kinds holds kinds by name. Its methods check what they are given, so that no Kind has to.
type Kinds map[string]Kind

// Names returns the names that Parse accepts, sorted.
func (k Kinds) Names() []string { return slices.Sorted(maps.Keys(k)) }

func (k Kinds) find(name string) (Kind, error) {
	found, known := k[name]
	if !known {
		return found, fmt.Errorf("unknown classifier %.40q (use %s)", name, strings.Join(k.Names(), ", "))
	}
	return found, nil
}

// Parse reads one classifier with its settings, such as svm(c=0.125,scale=none).
func (k Kinds) Parse(text string, regression bool) (Classifier, error) {
	calls, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	if len(calls) != 1 || calls[0].Key != "" {
		return nil, fmt.Errorf("%.200q is not one classifier (write it as in svm(c=0.125))", text)
	}
	found, err := k.find(calls[0].Name)
	if err != nil {
		return nil, err
	}
	return found.Parse(calls[0], regression)
}

// Validate reports whether a model, perhaps read from a damaged file, is safe to predict with.
func (k Kinds) Validate(m *Model) error {
	_, err := k.width(m)
	return err
}

func (k Kinds) width(m *Model) (int, error) {
	found, err := k.find(m.Kind)
	if err != nil {
		return 0, err
	}
	if m.Classes < 0 || m.Classes == 1 || m.Classes > maxClasses {
		return 0, fmt.Errorf("the %s model has %d classes (it needs 2 to %d)", m.Kind, m.Classes, maxClasses)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Weights)) {
		if weight := m.Weights[name]; !weight.Whole() || !weight.Finite() {
			return 0, fmt.Errorf("the %s model's weight %.40q is damaged (train the model again)", m.Kind, name)
		}
	}
	return found.Width(m)
}

// Predict returns outcomes[i][j] for model i and clip j. The models are of one kind; the settings
// of one fit share their products.
func (k Kinds) Predict(ctx context.Context, runtime *torch.Runtime, models []*Model, clips []matrix.Dense) ([][]Outcome, error) {
	if len(models) == 0 {
		return nil, nil
	}
	for _, model := range models {
		width, err := k.width(model)
		if err != nil {
			return nil, err
		}
		if model.Kind != models[0].Kind {
			return nil, fmt.Errorf("cannot predict with %s and %s models in one call", models[0].Kind, model.Kind)
		}
		for i, clip := range clips {
			if !clip.Whole() || clip.Cols != width {
				return nil, fmt.Errorf("clip %d has %d vectors of width %d; the %s model needs at least one of width %d "+
					"(use the features that it was trained on)", i+1, clip.Rows, clip.Cols, model.Kind, width)
			}
		}
	}
	return k[models[0].Kind].Predict(ctx, runtime, models, clips)
}
