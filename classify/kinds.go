package classify

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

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

	// Features and Pool are the inputs that the kind is made for, as --features and --pool take them.
	// Empty leaves the general default.
	Features, Pool string
	// Regresses says that the kind predicts only numbers, so that its target is taken for one.
	Regresses bool
}

// Kinds holds kinds by name. Its methods check what they are given, so that no Kind has to, and are
// safe for concurrent use.
type Kinds map[string]Kind

// adding guards every Kinds against Add.
var adding sync.RWMutex

// kindName is what the parser of expressions reads back unchanged.
var kindName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Add takes in a kind under a name that is still free.
func (k Kinds) Add(name string, kind Kind) error {
	adding.Lock()
	defer adding.Unlock()
	switch _, taken := k[name]; {
	case taken:
		return fmt.Errorf("there already is a classifier named %s (choose another name)", name)
	case !kindName.MatchString(name):
		return fmt.Errorf("%.40q cannot name a classifier (use a lower-case letter, then letters, digits or _)", name)
	case kind.Parse == nil || kind.Width == nil || kind.Predict == nil:
		return fmt.Errorf("the classifier %s needs all of Parse, Width and Predict", name)
	}
	k[name] = kind
	return nil
}

// Names returns the names that Parse accepts, sorted.
func (k Kinds) Names() []string {
	adding.RLock()
	defer adding.RUnlock()
	return slices.Sorted(maps.Keys(k))
}

// Find returns the kind of a name.
func (k Kinds) Find(name string) (Kind, error) {
	adding.RLock()
	found, known := k[name]
	adding.RUnlock()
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
	found, err := k.Find(calls[0].Name)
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
	found, err := k.Find(m.Kind)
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
	found, err := k.Find(models[0].Kind)
	if err != nil {
		return nil, err
	}
	return found.Predict(ctx, runtime, models, clips)
}
