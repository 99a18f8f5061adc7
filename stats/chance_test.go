package stats

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

func TestShufflesKeepSpeakersAndRecordingsWhole(t *testing.T) {
	labels, speakers := []float64{1, 1, 2, 3, 3, 4}, []Speaker{{{0}, {1}}, {{2}}, {{3, 4}, {5}}}
	seen := map[[2]float64]bool{}
	Shuffles(labels, speakers, 200, func(shuffled []float64) float64 {
		assert.InDelta(t, shuffled[3], shuffled[4], 0)
		seen[[2]float64(shuffled[:2])] = true
		return 0
	})
	assert.Equal(t, map[[2]float64]bool{{1, 1}: true, {2, 2}: true, {3, 4}: true, {4, 3}: true}, seen)
}

// Each of 40 speakers is scored by a linear model of the others' noise.
func TestOnlyTheCrossValidatedTestKeepsItsLevelOnFolds(t *testing.T) {
	const rounds, count = 600, 40
	random := rand.New(rand.NewPCG(1, 0))
	labels, speakers := make([]float64, count), make([]Speaker, count)
	for i := range labels {
		labels[i], speakers[i] = float64(i%2*2-1), Speaker{{i}}
	}
	for _, width := range []int{1, 50} {
		var plain, corrected float64
		for range rounds {
			predicted := make([]float64, count)
			for range width {
				x := make([]float64, count)
				for i := range x {
					x[i] = random.NormFloat64()
				}
				for i := range x {
					predicted[i] += x[i] * (floats.Dot(x, labels) - x[i]*labels[i])
				}
			}
			shuffled := Shuffles(labels, speakers, 199, func(labels []float64) float64 { return floats.Dot(labels, predicted) })
			if AboveChance(floats.Dot(labels, predicted), shuffled) < 0.05 {
				plain += 1.0 / rounds
			}
			if CrossValidatedAboveChance(floats.Dot(labels, predicted), shuffled) < 0.05 {
				corrected += 1.0 / rounds
			}
		}
		t.Logf("%d features: plain %.3f, corrected %.3f", width, plain, corrected)
		assert.LessOrEqual(t, corrected, 0.05)
		assert.True(t, width == 1 || plain > 0.08)
	}
}

func TestAssociationIsTheSquaredCorrelationOfTwoByTwo(t *testing.T) {
	groups, labels := []int{0, 0, 0, 1, 1, 1, 1}, []float64{0, 0, 1, 0, 1, 1, 1}
	r := Correlation([]float64{0, 0, 0, 1, 1, 1, 1}, labels)
	assert.InDeltaSlice(t, []float64{r * r, r * r}, []float64{Association(groups, labels, 2), Association(groups, labels, 0)}, 1e-12)
}
