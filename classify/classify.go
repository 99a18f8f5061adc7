// Package classify says what a classifier or regressor of per-clip sequences of vectors is: it trains
// on a [Dataset] and returns a [Model] of plain matrices.
//
// Packages linear and rnn hold the classifiers, and package kinds lists them all.
package classify

import (
	"context"

	"soundbite/matrix"
	"soundbite/torch"
)

// LeastSpread is the spread below which a feature counts as constant. Its square is still a float32.
const LeastSpread = 1e-18

// Dataset is every clip that a fit may draw on.
type Dataset struct {
	// Clips holds each clip's vectors, one row a chunk, all of one width.
	Clips []matrix.Dense
	// Targets holds each clip's class, counted from 0, or its value for regression. Only the
	// training rows' are read.
	Targets []float64
	// Classes is the number of classes, or 0 for regression.
	Classes int
}

// Fit is one training set.
type Fit struct {
	// Rows index Dataset.Clips. They hold at least two classes, though perhaps not all.
	Rows []int
	// Settings index Classifier.Settings: a model is wanted for each.
	Settings []int
	// Seed is all the randomness of the fit.
	Seed uint64
	// Progress, unless nil, is told what share of the fit is done, perhaps from several goroutines.
	Progress func(done float64)
}

// Report tells the fit's Progress, if it has one.
func (f Fit) Report(done float64) {
	if f.Progress != nil {
		f.Progress(done)
	}
}

// Classifier is a kind of model, with its settings.
type Classifier interface {
	// Settings names the candidates that inner folds choose among, such as "c=0.125", from the most
	// regularised to the least. There is a single "" if nothing is left to choose.
	Settings() []string
	// Train returns models[i][j] for setting j of fit i, sharing work between them. A model depends
	// only on its own rows, setting and seed, to within its solver's tolerance.
	Train(ctx context.Context, runtime *torch.Runtime, data Dataset, fits []Fit) ([][]*Model, error)
}

// Model is a trained classifier. It is plain data that never changes, and is stored as it is.
type Model struct {
	// Kind names the Kind that predicts with it.
	Kind    string
	Classes int
	Weights map[string]matrix.Dense
	// Losses holds a network's mean training loss in each epoch.
	Losses []float64
}

// Outcome is a model's answer for one clip.
type Outcome struct {
	// Target is the class or the value, as in Dataset.Targets.
	Target float64
	// Scores has one finite score a class; higher is likelier. It is nil for regression.
	Scores []float64
}
