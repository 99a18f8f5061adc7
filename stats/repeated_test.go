package stats

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"
)

func complete(conditions ...[]float64) Test {
	measures := make([][]Measure, len(conditions))
	for c, values := range conditions {
		for subject, value := range values {
			measures[c] = append(measures[c], Measure{subject, value})
		}
	}
	return RepeatedMeasures(measures, len(conditions[0]))
}

func TestTwoRepeatedMeasuresGiveThePairedTTest(t *testing.T) {
	// The differences are -1, -2, -3 and -6: a mean of -3, and a variance of 14/3.
	test, want := complete([]float64{10, 20, 30, 40}, []float64{11, 22, 33, 46}), -3/math.Sqrt(14.0/3/4)
	assert.InDelta(t, want, test.Statistic, 1e-12)
	assert.InDelta(t, 2*distuv.StudentsT{Sigma: 1, Nu: 3}.CDF(want), test.P, 1e-12)
}

func TestThreeRepeatedMeasuresGiveTheRepeatedMeasuresF(t *testing.T) {
	// The sum of squares is 6 for the conditions, on 2 degrees of freedom, and 4 for the residuals, on 4.
	test := complete([]float64{1, 9, 20}, []float64{0, 12, 21}, []float64{2, 12, 22})
	assert.InDelta(t, 3, test.Statistic, 1e-12)
	assert.True(t, math.IsNaN(complete([]float64{1, 1}, []float64{1, 1}).P))
}
