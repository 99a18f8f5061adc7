package linear

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/classify"
	"soundbite/classify/classifytest"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
)

func TestARareClassIsRecalled(t *testing.T) {
	const training = 300
	data := classify.Dataset{Classes: 2}
	for i := range training + 100 {
		vector, target := testenv.Noise(uint64(i), 3), 0.0
		if i%20 == 0 || i >= training {
			vector[0], target = vector[0]+1.5, 1
		}
		data.Clips, data.Targets = append(data.Clips, matrix.Vector(vector)), append(data.Targets, target)
	}
	recalled := func(text string) (count float64) {
		for _, outcome := range tested.MustPredict(t, trainLast(t, text, data, lists.UpTo(training)), data.Clips[training:]) {
			count += outcome.Target
		}
		return count
	}
	for _, name := range []string{"svm", "smo", "ridge", "pls"} {
		assert.Greater(t, recalled(name), 65.0, name)
		assert.Less(t, recalled(name+"(balanced=false)"), 35.0, name)
	}
}

func TestUnitsOfTargetsDoNotMatterToSVR(t *testing.T) {
	data := noisyVectors(60, 5, 3)
	inUnit := func(unit float64) []float64 {
		scaled := classify.Dataset{Clips: data.Clips, Targets: lists.Map(data.Targets, func(target float64) float64 { return (2 + target) * unit })}
		predicted := classifytest.Flatten(tested.MustPredict(t, trainLast(t, "svr", scaled, lists.UpTo(45)), data.Clips[45:]))
		return lists.Map(predicted, func(value float64) float64 { return value/unit - 2 })
	}
	for _, unit := range []float64{1e-4, 20} {
		assert.InDeltaSlice(t, inUnit(1), inUnit(unit), 1e-3)
	}
}

func TestASolverThatDoesNotConvergeGivesNoModel(t *testing.T) {
	err := tensors.Runtime(t).Run(func() error {
		x, _ := newDesign(oneCore, [][]float32{{1}, {2}, {4}}, []float64{1, 1, 1}, scaleNone, false)
		m := newMargin(newSpace(x, 0, maxSide), []float64{1, -1, 1}, []float64{1, 1, 1})
		m.boundBySign(math.MaxFloat32)
		m.minimiseHinge(t.Context(), 1, 1) // the multipliers cannot reach such bounds
		return nil
	})
	assert.ErrorIs(t, err, errStepLimit)
}
