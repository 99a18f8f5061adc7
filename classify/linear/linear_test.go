package linear

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/classify/classifytest"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
)

var tested = classifytest.Kinds{Kinds: Kinds}

var linearKinds = []string{"svm", "smo", "svr", "ridge", "pls"}

// noisyVectors returns one vector a clip, of three classes that stand out of the noise by signal.
func noisyVectors(count, width int, signal float32) classify.Dataset {
	data := classify.Dataset{Classes: 3}
	for i := range count {
		vector := testenv.Noise(uint64(i), width)
		vector[i%3] += signal
		data.Clips, data.Targets = append(data.Clips, matrix.Vector(vector)), append(data.Targets, float64(i%3))
	}
	return data
}

// trainLast trains a kind's least regularised setting, taking the classes for numbers if it must.
func trainLast(t testing.TB, text string, data classify.Dataset, rows []int) *classify.Model {
	t.Helper()
	classifier, err := tested.Parse(text, false)
	if err != nil {
		classifier, data.Classes = tested.MustParse(t, text, true), 0
	}
	return classifytest.MustTrain(t, classifier, data, classify.Fit{Rows: rows, Settings: []int{len(classifier.Settings()) - 1}})[0][0]
}

func TestWideNoiseIsPredictedAtChance(t *testing.T) {
	data := noisyVectors(390, 5000, 0)
	for _, name := range linearKinds {
		right := 0.0
		for i, outcome := range tested.MustPredict(t, trainLast(t, name, data, lists.UpTo(90)), data.Clips[90:]) {
			if math.Round(outcome.Target) == data.Targets[90+i] {
				right++
			}
		}
		assert.InDelta(t, 1./3, right/300, 0.09, name)
	}
}

func TestOrderOfRowsAndClassesDoesNotMatter(t *testing.T) {
	data := noisyVectors(80, 600, 3)
	mirrored, backward := classify.Dataset{Clips: data.Clips, Classes: 3}, lists.UpTo(60)
	for _, target := range data.Targets {
		mirrored.Targets = append(mirrored.Targets, 2-target)
	}
	slices.Reverse(backward)
	for _, name := range linearKinds {
		want := tested.MustPredict(t, trainLast(t, name, data, lists.UpTo(60)), data.Clips[60:])
		for i, got := range tested.MustPredict(t, trainLast(t, name, mirrored, backward), data.Clips[60:]) {
			assert.InDelta(t, want[i].Target, 2-got.Target, 1e-4, name)
			slices.Reverse(got.Scores)
			assert.Less(t, testenv.RelativeError(want[i].Scores, got.Scores), 1e-4, name)
		}
	}
}

func TestUnitsOfFeaturesDoNotMatter(t *testing.T) {
	data := noisyVectors(80, 4, 2)
	rescaled := classify.Dataset{Targets: data.Targets, Classes: 3}
	for _, clip := range data.Clips {
		v := clip.Data
		rescaled.Clips = append(rescaled.Clips, matrix.Vector([]float32{v[0] * 1e-14, v[1] * 1e14, v[2] + 500, -v[3], 0.1}))
	}
	for _, name := range linearKinds {
		want := tested.MustPredict(t, trainLast(t, name, data, lists.UpTo(60)), data.Clips[60:])
		got := tested.MustPredict(t, trainLast(t, name, rescaled, lists.UpTo(60)), rescaled.Clips[60:])
		assert.Less(t, testenv.RelativeError(classifytest.Flatten(want), classifytest.Flatten(got)), 1e-3, name)
	}
}

func TestDegenerateTrainingSetsGiveUsableModels(t *testing.T) {
	vectors := func(count int, vector func(i int) []float32) (clips []matrix.Dense) {
		for i := range count {
			clips = append(clips, matrix.Vector(vector(i)))
		}
		return clips
	}
	for shape, clips := range map[string][]matrix.Dense{
		"two clips":             vectors(2, func(i int) []float32 { return []float32{float32(i)} }),
		"silence":               vectors(9, func(int) []float32 { return make([]float32, 20) }),
		"contradictory copies":  vectors(12, func(i int) []float32 { return testenv.Noise(uint64(i/3), 30) }),
		"large equal features":  vectors(30, func(i int) []float32 { return slices.Repeat([]float32{1e9 * float32(i)}, 5) }),
		"large and of rank one": vectors(9, func(i int) []float32 { return slices.Repeat([]float32{1e9 * float32(i)}, 50) }),
	} {
		data := noisyVectors(len(clips), 3, 0)
		data.Clips = clips
		for _, name := range linearKinds {
			for _, text := range []string{name, name + "(scale=none)"} {
				t.Run(text+" on "+shape, func(t *testing.T) {
					for _, score := range classifytest.Flatten(tested.MustPredict(t, trainLast(t, text, data, lists.UpTo(len(clips))), clips)) {
						assert.Less(t, math.Abs(score), 10.0)
					}
				})
			}
		}
	}
}

func TestUnusableTrainingSetsAreRefused(t *testing.T) {
	data := noisyVectors(9, 3, 1)
	data.Clips[7], data.Clips[8].Data[0] = matrix.New(1, 4), float32(math.NaN())
	for message, rows := range map[string][]int{"no clips": {}, "one class": {0, 3}, "clip 8": {0, 7}, "not finite": {0, 1, 8}} {
		_, err := tested.MustParse(t, "svm", false).Train(t.Context(), tensors.Runtime(t), data, []classify.Fit{{Rows: rows}})
		assert.ErrorContains(t, err, message)
	}
}

func TestChunksVote(t *testing.T) {
	outvoted := matrix.Dense{Rows: 3, Cols: 2, Data: []float32{1, 0, 1, 0, -4, 6}}
	model := &classify.Model{Classes: 3, Weights: map[string]matrix.Dense{trainedKey: matrix.Vector([]float32{1, 0, 1})}}
	assert.Equal(t, 0.0, readout{vote: true}.newTally(model).outcome(outvoted).Target)
	assert.Equal(t, 2.0, readout{}.newTally(model).outcome(outvoted).Target)
	tied := readout{vote: true}.newTally(model).outcome(outvoted.Slice(1, 3))
	assert.Equal(t, classify.Outcome{Target: 2, Scores: []float64{-1.5, -3, 3}}, tied)
}

func TestPredictTakesModelsOfSeveralFits(t *testing.T) {
	data := noisyVectors(600, 1500, 2)
	models := []*classify.Model{trainLast(t, "ridge", data, lists.UpTo(30)), trainLast(t, "ridge", data, lists.UpTo(50))}
	all, err := tested.Predict(t.Context(), tensors.Runtime(t), models, data.Clips)
	require.NoError(t, err)
	for i, model := range models {
		assert.Equal(t, tested.MustPredict(t, model, data.Clips[500:]), all[i][500:])
	}
	_, err = tested.Predict(t.Context(), tensors.Runtime(t), append(models, trainLast(t, "pls", data, lists.UpTo(30))), data.Clips)
	assert.ErrorContains(t, err, "ridge and pls")
}

func TestLinearSettings(t *testing.T) {
	for text, want := range map[string][]string{
		"SVM(c=0.125, scale=none)":       {""},
		"svm":                            {"c=1e-06", "c=1e-05", "c=0.0001", "c=0.001", "c=0.01", "c=0.1", "c=1"},
		"svm(c=1e-5..1)":                 {"c=1e-05", "c=0.0001", "c=0.001", "c=0.01", "c=0.1", "c=1"},
		"smo(c=0.1)":                     {""},
		"smo(c=list(1,0.1,1))":           {"c=0.1", "c=1"},
		"ridge(alpha=0.03..2)":           {"alpha=2", "alpha=0.3", "alpha=0.03"},
		"pls(components=list(10,5,200))": {"components=5", "components=10", "components=200"},
	} {
		assert.Equal(t, want, tested.MustParse(t, text, false).Settings(), text)
	}
	for text, message := range map[string]string{
		"tree":                "use pls, ridge, smo",
		"svm,smo":             "not one classifier",
		"svm(0.1)":            "svm(c=0.1)",
		"svm(c=0)":            "c must be a number from",
		"svm(c=nan)":          "c must be a number from",
		"svm(gamma=1)":        "it has balanced, c, scale",
		"smo(scale=log)":      "standard, range, none",
		"pls(components=1.5)": "whole number",
		"svr":                 "use svm or smo",
	} {
		_, err := tested.Parse(text, false)
		assert.ErrorContains(t, err, message, text)
	}
}

func parseAndList(text []byte) {
	if classifier, err := tested.Parse(string(text), false); err == nil && len(classifier.Settings()) == 0 {
		panic("a classifier without a setting")
	}
}

const fuzzedClassifier = "ridge(alpha=1e-3..10,alpha=list(1,2),scale=none,balanced=false)"

func TestParseSurvivesDamage(t *testing.T) {
	testenv.Mutate(t, []byte(fuzzedClassifier), 2000, parseAndList)
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(fuzzedClassifier))
	f.Fuzz(func(_ *testing.T, text []byte) { parseAndList(text) })
}

func BenchmarkLinear(b *testing.B) {
	data := noisyVectors(480, 6373, 5)
	for _, name := range linearKinds {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				trainLast(b, name, data, lists.UpTo(len(data.Clips)))
			}
		})
	}
}

func TestRidgeOnManyClassesEqualsARegressionOnEach(t *testing.T) {
	const clips, classes = 3000, 200 // whose targets make several groups
	data := noisyVectors(clips, 5, 1)
	data.Classes, data.Targets = classes, lists.Map(lists.UpTo(clips), func(row int) float64 { return float64(row % classes) })
	all := tested.MustPredict(t, trainLast(t, "ridge", data, lists.UpTo(clips)), data.Clips[:20])
	for _, class := range []int{0, 100, classes - 1} {
		one := classify.Dataset{Clips: data.Clips, Targets: make([]float64, clips)}
		for row := class; row < clips; row += classes {
			one.Targets[row] = 1
		}
		want := classifytest.Flatten(tested.MustPredict(t, trainLast(t, "ridge", one, lists.UpTo(clips)), data.Clips[:20]))
		got := lists.Map(all, func(outcome classify.Outcome) float64 { return outcome.Scores[class] })
		assert.Less(t, testenv.RelativeError(want, got), 1e-5, "class %d", class)
	}
}
