package classify

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"soundbite/internal/expr"
	"soundbite/matrix"
	"soundbite/torch"
)

// maxClasses bounds what a model file may declare.
const maxClasses = 1 << 16

// kind is what the package needs of one kind of classifier.
type kind struct {
	// parse reads the settings of a call such as svm(c=1), and refuses a task that the kind cannot do.
	parse func(call expr.Expr, regression bool) (Classifier, error)
	// width checks the names and shapes of a model's weights, each of which is whole and finite, and
	// returns the width of the vectors that the model takes.
	width func(model *Model) (int, error)
	// predict is given checked models of this kind, and clips of their width with at least one row.
	predict func(ctx context.Context, runtime *torch.Runtime, models []*Model, clips []matrix.Dense) ([][]Outcome, error)
}

var kinds = map[string]kind{
	"svm":    linearKind(parseSVM, readout{vote: true}),
	"smo":    linearKind(parseSMO, readout{vote: true, pairwise: true}),
	"svr":    linearKind(parseSVR, readout{}),
	"ridge":  linearKind(parseRidge, readout{}),
	"pls":    linearKind(parsePLS, readout{}),
	"rnn1":   {parseNetwork, networkWidth, predictNetwork},
	"rnn2":   {parseNetwork, networkWidth, predictNetwork},
	"cnnrnn": {parseNetwork, networkWidth, predictNetwork},
}

// Kinds returns the names that Parse accepts, sorted.
func Kinds() []string { return slices.Sorted(maps.Keys(kinds)) }

func findKind(name string) (kind, error) {
	found, known := kinds[name]
	if !known {
		return found, fmt.Errorf("unknown classifier %.40q (use %s)", name, strings.Join(Kinds(), ", "))
	}
	return found, nil
}

// Parse reads one classifier with its settings, such as svm(c=0.125,scale=none).
func Parse(text string, regression bool) (Classifier, error) {
	calls, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	if len(calls) != 1 || calls[0].Key != "" {
		return nil, fmt.Errorf("%.200q is not one classifier (write it as in svm(c=0.125))", text)
	}
	found, err := findKind(calls[0].Name)
	if err != nil {
		return nil, err
	}
	return found.parse(calls[0], regression)
}

// Validate reports whether a model, perhaps read from a damaged file, is safe to predict with.
func (m *Model) Validate() error {
	_, err := m.width()
	return err
}

func (m *Model) width() (int, error) {
	found, err := findKind(m.Kind)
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
	return found.width(m)
}

// Predict returns a model's outcome for each clip.
func Predict(ctx context.Context, runtime *torch.Runtime, model *Model, clips []matrix.Dense) ([]Outcome, error) {
	outcomes, err := PredictAll(ctx, runtime, []*Model{model}, clips)
	if err != nil {
		return nil, err
	}
	return outcomes[0], nil
}

// PredictAll returns outcomes[i][j] for model i and clip j. The models are of one kind; the settings
// of one fit share their products.
func PredictAll(ctx context.Context, runtime *torch.Runtime, models []*Model, clips []matrix.Dense) ([][]Outcome, error) {
	if len(models) == 0 {
		return nil, nil
	}
	for _, model := range models {
		width, err := model.width()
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
	return kinds[models[0].Kind].predict(ctx, runtime, models, clips)
}
