// Package classifytest holds what the tests of the classifiers share.
package classifytest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
)

// Kinds are the kinds under test.
type Kinds struct{ classify.Kinds }

// MustParse returns the classifier that text describes.
func (k Kinds) MustParse(t testing.TB, text string, regression bool) classify.Classifier {
	t.Helper()
	classifier, err := k.Parse(text, regression)
	require.NoError(t, err)
	return classifier
}

// MustTrain returns the models by fit and setting.
func MustTrain(t testing.TB, classifier classify.Classifier, data classify.Dataset, fits ...classify.Fit) [][]*classify.Model {
	t.Helper()
	models, err := classifier.Train(t.Context(), tensors.Runtime(t), data, fits)
	require.NoError(t, err)
	return models
}

// MustPredict returns the outcome of each clip.
func (k Kinds) MustPredict(t testing.TB, model *classify.Model, clips []matrix.Dense) []classify.Outcome {
	t.Helper()
	outcomes, err := k.Predict(t.Context(), tensors.Runtime(t), []*classify.Model{model}, clips)
	require.NoError(t, err)
	return outcomes[0]
}

// Flatten lists the scores of outcomes, or their values.
func Flatten(outcomes []classify.Outcome) (all []float64) {
	for _, outcome := range outcomes {
		if all = append(all, outcome.Scores...); outcome.Scores == nil {
			all = append(all, outcome.Target)
		}
	}
	return all
}
