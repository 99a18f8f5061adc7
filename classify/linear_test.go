package classify

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
)

// linearReference is a problem of scripts/reference/linear.py, whose last rows are held out.
type linearReference struct {
	Training       int
	Features       [][]float32
	Labels, Values []float64
	Cases          []struct {
		Classifier, Setting string
		Regression          bool
		Want                []float64
	}
}

func TestLinearKindsMatchScikitLearn(t *testing.T) {
	text, err := os.ReadFile("testdata/linear.json")
	require.NoError(t, err)
	var problems map[string]linearReference
	require.NoError(t, json.Unmarshal(text, &problems))
	for shape, problem := range problems {
		var clips []matrix.Dense
		for _, vector := range problem.Features {
			clips = append(clips, matrix.Vector(vector))
		}
		for _, c := range problem.Cases {
			// With no room for a square matrix, steps are iterative, which is slow on tiny problems.
			for _, side := range []int{maxSide, 0} {
				if side == 0 && (shape == "tall" || strings.Contains(c.Classifier, "tune")) {
					continue
				}
				t.Run(fmt.Sprint(shape, " ", c.Classifier, " ", c.Setting, " side ", side), func(t *testing.T) {
					data := Dataset{clips, problem.Labels, 4}
					if c.Regression {
						data = Dataset{clips, problem.Values, 0}
					}
					classifier := mustParse(t, c.Classifier, c.Regression)
					classifier.(*linear).side = side
					fit := Fit{Rows: lists.UpTo(problem.Training), Settings: []int{slices.Index(classifier.Settings(), c.Setting)}}
					got := flatten(mustPredict(t, mustTrain(t, classifier, data, fit)[0][0], clips[problem.Training:]))
					assert.Less(t, testenv.RelativeError(c.Want, got), 1e-4)
				})
			}
		}
	}
}

func mustParse(t testing.TB, text string, regression bool) Classifier {
	t.Helper()
	classifier, err := Parse(text, regression)
	require.NoError(t, err)
	return classifier
}

func mustTrain(t testing.TB, classifier Classifier, data Dataset, fits ...Fit) [][]*Model {
	t.Helper()
	models, err := classifier.Train(t.Context(), tensors.Runtime(t), data, fits)
	require.NoError(t, err)
	return models
}

func mustPredict(t testing.TB, model *Model, clips []matrix.Dense) []Outcome {
	t.Helper()
	outcomes, err := Predict(t.Context(), tensors.Runtime(t), model, clips)
	require.NoError(t, err)
	return outcomes
}

// flatten lists the scores of outcomes, or their values.
func flatten(outcomes []Outcome) (all []float64) {
	for _, outcome := range outcomes {
		if all = append(all, outcome.Scores...); outcome.Scores == nil {
			all = append(all, outcome.Target)
		}
	}
	return all
}
