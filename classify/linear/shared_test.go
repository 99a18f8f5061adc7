package linear

import (
	"errors"
	"fmt"
	"slices"
	"sync"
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

// foldsOf deals the rows to some folds in turn, and returns the fit without each.
func foldsOf(rows, folds, settings int) (fits []classify.Fit) {
	for fold := range folds {
		kept := slices.DeleteFunc(lists.UpTo(rows), func(row int) bool { return row%folds == fold })
		fits = append(fits, classify.Fit{Rows: kept, Settings: lists.UpTo(settings)})
	}
	return fits
}

// trainShared shares work however small the fits are, and leaves nil what it cannot solve.
func trainShared(t *testing.T, text string, data classify.Dataset, fits []classify.Fit) [][]*classify.Model {
	t.Helper()
	models := make([][]*classify.Model, len(fits))
	s := newShared(tested.MustParse(t, text, data.Classes == 0).(*linear), data, fits)
	require.NoError(t, tensors.Runtime(t).Run(func() error { return s.train(t.Context(), oneCore, fits, models) }))
	return models
}

func assertAsAlone(t *testing.T, text string, data classify.Dataset, fits []classify.Fit, models [][]*classify.Model) {
	t.Helper()
	alone := make([][]*classify.Model, len(fits))
	require.NoError(t, tested.MustParse(t, text, data.Classes == 0).(*linear).trainAlone(t.Context(), tensors.Runtime(t), data, fits, alone))
	for i, fit := range fits {
		require.Len(t, models[i], len(fit.Settings), "fit %d", i)
		scores := func(model *classify.Model) []float64 {
			return classifytest.Flatten(tested.MustPredict(t, model, data.Clips[:40]))
		}
		for setting, model := range models[i] {
			assert.Less(t, testenv.RelativeError(scores(alone[i][setting]), scores(model)), 1e-4, "fit %d, setting %d", i, setting)
		}
	}
}

func TestSharedRidgeGivesEachFitItsOwnModel(t *testing.T) {
	changes := map[string]func(data *classify.Dataset){
		"numbers":                    func(data *classify.Dataset) { data.Classes = 0 },
		"a class that no fit has":    func(data *classify.Dataset) { data.Classes = 5 },
		"a class that one fit lacks": func(data *classify.Dataset) { data.Classes, data.Targets[0], data.Targets[4] = 4, 3, 3 },
		"chunks":                     func(data *classify.Dataset) { data.Clips[5] = matrix.Stack(data.Clips[5:9]...) },
		"features that are constant in one fit, or in all": func(data *classify.Dataset) {
			for row, clip := range data.Clips {
				if clip.Data[4] = 0.1; row%4 > 0 {
					clip.Data[5] = 7.3
				}
			}
		},
	}
	for _, width := range []int{12, 150} {
		for name, change := range changes {
			for _, text := range []string{"ridge(alpha=0.01..1)", "ridge(alpha=0.01..1,scale=none,balanced=false)"} {
				t.Run(fmt.Sprint(text, " on ", width, " features with ", name), func(t *testing.T) {
					data := noisyVectors(70, width, 2)
					change(&data)
					fits := append(foldsOf(70, 4, 3), classify.Fit{Rows: lists.UpTo(70), Settings: []int{1}})
					assertAsAlone(t, text, data, fits, trainShared(t, text, data, fits))
				})
			}
		}
	}
}

// Few fits of this size have the largest penalties solved without an inverse.
func TestLargeFitsShareWorkAndLearnNothingFromHeldOutClips(t *testing.T) {
	const text = "ridge(alpha=list(10,0.1,0.03))"
	data, fits := noisyVectors(900, 800, 3), foldsOf(900, 8, 3)
	classifier := tested.MustParse(t, text, false)
	require.True(t, newShared(classifier.(*linear), data, fits).pays(fits))
	var lock sync.Mutex
	var progress []float64
	fits[0].Progress = func(done float64) { lock.Lock(); defer lock.Unlock(); progress = append(progress, done) }
	train := func(threads int) [][]*classify.Model {
		runtime, err := torch.NewRuntime(torch.Config{Threads: threads})
		require.NoError(t, err)
		models, err := classifier.Train(t.Context(), runtime, data, fits)
		require.NoError(t, err)
		return models
	}
	models := train(1)
	assert.IsIncreasing(t, progress)
	assert.Equal(t, []float64{0.5, 0.75, 1}, progress[len(progress)-3:])
	assert.True(t, assert.ObjectsAreEqual(models, train(3)), "the models depend on the threads")

	// A wild value in a clip that fit 0 holds out leaves the shared design too coarse for it.
	data.Clips[48].Data[7], data.Targets[48] = 1e12, 1
	assertAsAlone(t, text, data, fits[:2], train(1)[:2])
}

func TestAGPUDoesNotWaitForEachFitInEachStep(t *testing.T) {
	const folds, readsToPoseAFit = 24, 4
	count, data := tensors.PretendGPU(t, 1024), noisyVectors(240, 60, 2)
	reads := func(fits int) int {
		trainShared(t, "ridge", data, foldsOf(240, folds, 1)[:fits])
		return count().BlockingReads
	}
	assert.Less(t, reads(folds)-reads(folds/2), 2*readsToPoseAFit*folds/2)
}

func TestAFailureOfTheSharedSolverIsReported(t *testing.T) {
	data, fits, failure := noisyVectors(900, 800, 3), foldsOf(900, 8, 1), errors.New("the device has failed")
	failed := false
	fits[0].Progress = func(float64) {
		if !failed {
			failed = true
			torch.Abort(failure)
		}
	}
	classifier := tested.MustParse(t, "ridge(alpha=list(0.3,0.1,0.03))", false)
	require.True(t, newShared(classifier.(*linear), data, fits).pays(fits))
	_, err := classifier.Train(t.Context(), tensors.Runtime(t), data, fits)
	assert.ErrorIs(t, err, failure)
}

func TestASearchThatOutgrowsItsBasisStillConverges(t *testing.T) {
	tensors.Run(t, func() {
		eigenvalues := torch.From(lists.UpTo(200), 1, 200).To(torch.Float32)
		s, steps := newSearch(torch.Zeros(1, 1, 200).Add(1), 200), 0
		for s.solveWithin(1e-5, 0.5); !s.solved && steps < maxSearchSteps; s.solveWithin(1e-5, 0.5) {
			direction := s.propose(s.residual)
			s.accept(direction, direction.Mul(eigenvalues))
			steps++
		}
		assert.Greater(t, steps, maxBlocks)
		assert.Less(t, testenv.RelativeError(torch.Values[float64](reciprocal(eigenvalues.Add(0.5))), torch.Values[float64](s.solvedWeights())), 1e-4)
	})
}
