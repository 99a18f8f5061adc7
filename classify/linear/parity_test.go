package linear

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/classify/classifytest"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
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
	Folds [][]float64
}

func readReferences(t *testing.T) (problems map[string]linearReference) {
	text, err := os.ReadFile("testdata/linear.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &problems))
	return problems
}

func TestSharedRidgeMatchesScikitLearnFoldByFold(t *testing.T) {
	for shape, problem := range readReferences(t) {
		data := classify.Dataset{Clips: lists.Map(problem.Features, matrix.Vector), Targets: problem.Labels, Classes: 4}
		for i, model := range slices.Concat(trainShared(t, "ridge", data, foldsOf(problem.Training, 5, 7))...) {
			got := classifytest.Flatten(tested.MustPredict(t, model, data.Clips[problem.Training:]))
			assert.Less(t, testenv.RelativeError(problem.Folds[i], got), 1e-4, "%s, model %d", shape, i)
		}
	}
}

func TestSplittingMatchesScikitLearn(t *testing.T) {
	compared := 0
	for shape, problem := range readReferences(t) {
		data := classify.Dataset{Clips: lists.Map(problem.Features, matrix.Vector), Targets: problem.Labels, Classes: 4}
		for _, c := range problem.Cases {
			if !strings.HasPrefix(c.Classifier, "svm") {
				continue
			}
			classifier := tested.MustParse(t, c.Classifier, false)
			classifier.(*linear).leastSplit = 0
			setting := slices.Index(classifier.Settings(), c.Setting)
			fit := classify.Fit{Rows: lists.UpTo(problem.Training), Settings: []int{setting}}
			model := classifytest.MustTrain(t, classifier, data, fit)[0][0]
			got := classifytest.Flatten(tested.MustPredict(t, model, data.Clips[problem.Training:]))
			assert.Less(t, testenv.RelativeError(c.Want, got), 1e-4, "%s %s %s", shape, c.Classifier, c.Setting)
			compared++
		}
	}
	assert.Positive(t, compared)
}

func TestLinearKindsMatchScikitLearn(t *testing.T) {
	for shape, problem := range readReferences(t) {
		clips := lists.Map(problem.Features, matrix.Vector)
		for _, c := range problem.Cases {
			// With no room for a square matrix, steps are iterative, which is slow on tiny problems.
			for _, side := range []int{maxSide, 0} {
				if side == 0 && (shape == "tall" || strings.Contains(c.Classifier, "tune")) {
					continue
				}
				t.Run(fmt.Sprint(shape, " ", c.Classifier, " ", c.Setting, " side ", side), func(t *testing.T) {
					data := classify.Dataset{Clips: clips, Targets: problem.Labels, Classes: 4}
					if c.Regression {
						data = classify.Dataset{Clips: clips, Targets: problem.Values, Classes: 0}
					}
					classifier := tested.MustParse(t, c.Classifier, c.Regression)
					classifier.(*linear).side = side
					fit := classify.Fit{Rows: lists.UpTo(problem.Training), Settings: []int{slices.Index(classifier.Settings(), c.Setting)}}
					got := classifytest.Flatten(tested.MustPredict(t, classifytest.MustTrain(t, classifier, data, fit)[0][0], clips[problem.Training:]))
					assert.Less(t, testenv.RelativeError(c.Want, got), 1e-4)
				})
			}
		}
	}
}
