package linear

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/classify/classifytest"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

func TestSplittingLeavesNoNewtonStepsOnWideFeatures(t *testing.T) {
	data, fits := noisyVectors(150, 600, 3), foldsOf(150, 5, 7)
	l := tested.MustParse(t, "svm", false).(*linear)
	l.leastSplit = 0
	shared, err := l.shareGram(t.Context(), tensors.Runtime(t), data, fits)
	require.NoError(t, err)
	vectors, task, err := l.examples(data, fits[0].Rows)
	require.NoError(t, err)
	tensors.Run(t, func() {
		task.x, _ = newDesign(oneCore, vectors, task.weights, l.scale, true)
		for _, gram := range []torch.Tensor{task.x.gram(torch.Float32), shared.among(fits[0].Rows, task.weights)} {
			estimates := estimateSVM(t.Context(), task, gram, task.x.span, l.grid)
			assert.Len(t, estimates, len(l.grid)*data.Classes)
			for _, estimate := range estimates {
				assert.LessOrEqual(t, estimate.err, solvedError)
			}
		}
	})
}

// solveInFloat64 is Newton's method alone, with none of the float32 that it would take for safe.
func solveInFloat64(ctx context.Context, l *linear, t *task) planes {
	s := &gramSpace{t.x, t.x.gram(torch.Float64), torch.Float64, math.Inf(1)}
	return newtonSVM(ctx, s, t, lists.Map(l.grid, func(c float64) float64 { return 2 * c }), nil)
}

// assertAsByNewton compares splitting, with a shared Gram matrix and without, with Newton's method alone.
func assertAsByNewton(t *testing.T, data classify.Dataset, name string) {
	t.Helper()
	fits := foldsOf(len(data.Clips), 5, 7)
	for _, text := range []string{"svm", "svm(scale=none)"} {
		scores := func(solve func(context.Context, *linear, *task) planes, fits []classify.Fit) [][]float64 {
			classifier := tested.MustParse(t, text, false)
			classifier.(*linear).leastSplit, classifier.(*linear).solve = 0, solve
			return lists.Map(classifytest.MustTrain(t, classifier, data, fits...)[0], func(model *classify.Model) []float64 {
				return classifytest.Flatten(tested.MustPredict(t, model, data.Clips[1:]))
			})
		}
		alone, together := scores(solveSVM, fits[:1]), scores(solveSVM, fits[:3])
		for setting, want := range scores(solveInFloat64, fits[:1]) {
			assert.Less(t, testenv.RelativeError(want, alone[setting]), 1e-4, "%s, %s alone, %d", name, text, setting)
			assert.Less(t, testenv.RelativeError(want, together[setting]), 1e-4, "%s, %s together, %d", name, text, setting)
		}
	}
}

// Splitting solves few of these: they have nearly low rank, repeated examples, and classes of unequal size.
func TestSplittingGivesNewtonsModelsOnAwkwardFeatures(t *testing.T) {
	for seed := range uint64(8) {
		vectors, signs := awkwardVectors(rand.New(rand.NewPCG(seed, 3)))
		data := classify.Dataset{Clips: lists.Map(vectors, matrix.Vector), Classes: 2}
		data.Targets = lists.Map(signs, func(sign float64) float64 { return max(sign, 0) })
		assertAsByNewton(t, data, fmt.Sprint("seed ", seed))
	}
}

func TestSplittingLearnsNothingFromHeldOutClips(t *testing.T) {
	data := noisyVectors(80, 300, 3)
	data.Clips[7] = matrix.Stack(data.Clips[7:10]...)
	assertAsByNewton(t, data, "chunks")
	for j := range 200 { // The first fit holds this clip out.
		data.Clips[0].Data[j] = 100
	}
	assertAsByNewton(t, data, "a wild clip")
}
