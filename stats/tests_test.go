package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHolmStepsDownAndPassesOverNaN(t *testing.T) {
	// 0.04 times 1 is raised to the 0.06 of the smaller p before it.
	got := Holm([]float64{0.01, 0.04, math.NaN(), 0.03, 0.005})
	assert.True(t, math.IsNaN(got[2]))
	assert.InDeltaSlice(t, []float64{0.03, 0.06, 0.06, 0.02}, slices.Delete(got, 2, 3), 1e-12)
	assert.Equal(t, []float64{1, 1}, Holm([]float64{0.6, 0.7}))
}

func TestAConstantIsNeverAFinding(t *testing.T) {
	few, many := slices.Repeat([]float64{0.1}, 3), slices.Repeat([]float64{0.1}, 10)
	for _, test := range []Test{Welch(few, many), ANOVA([][]float64{few, many}), Pearson(few, []float64{1, 2, 3}), Welch([]float64{1}, many)} {
		assert.True(t, math.IsNaN(test.P))
	}
	assert.Zero(t, Welch([]float64{1, 1}, []float64{2, 2}).P)
	assert.Equal(t, Test{0, 1}, ZTest(1, 10, 1, 10))
	assert.Equal(t, Test{0, 1}, KolmogorovSmirnov(few, many))
	assert.InDelta(t, 1, signFlip(make([]float64, 30)), 0)
}

func TestConstantLabelsLeaveARegressionFinite(t *testing.T) {
	assert.Equal(t, Regression{MeanError: 1}, Regress([]float64{3, 3}, []float64{2, 4}))
}

func TestSwapTestKeepsItsLevel(t *testing.T) {
	const rounds = 1000
	random, findings := rand.New(rand.NewPCG(1, 0)), 0.0
	for range rounds {
		differences := make([]float64, 10)
		for i := range differences {
			differences[i] = random.NormFloat64()
		}
		if signFlip(differences) < 0.05 {
			findings++
		}
	}
	assert.InDelta(t, 0.05, findings/rounds, 0.02)
}

// signFlip is SwapTest on a plain sum.
func signFlip(differences []float64) float64 {
	var a, b []Sums
	for _, difference := range differences {
		a, b = append(a, Sums{difference}), append(b, Sums{0})
	}
	return SwapTest(a, b, func(s Sums) float64 { return s[0] })
}
