package matrix

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMeasureKeepsASmallSpreadBesideALargeMean(t *testing.T) {
	spread := Measure(Vector([]float32{1e7, 3}), Vector([]float32{1e7 + 2, 3}))
	assert.Equal(t, Spread{Mean: []float64{1e7 + 1, 3}, Deviation: []float64{1, 0}}, spread)
}

func TestWholeRefusesShapesThatTheValuesDoNotFill(t *testing.T) {
	assert.True(t, New(2, 3).Whole())
	for _, m := range []Dense{{}, New(0, 3), {Rows: 2, Cols: 3, Data: make([]float32, 7)}, {Rows: 1 << 32, Cols: 1 << 32}} {
		assert.False(t, m.Whole(), "%d by %d", m.Rows, m.Cols)
	}
}

func TestRoundingCountsAsConstant(t *testing.T) {
	varying := func(deviations ...float64) []bool {
		return Spread{Mean: make([]float64, len(deviations)), Deviation: deviations}.Varying()
	}
	assert.Equal(t, []bool{true, false, true, false, true, false}, varying(0.6, 1e-15, 0.01, 3e-17, 2, 0))
	assert.NotContains(t, varying(1e-16, 1e-12, 1e-7, 1e-3, 1, 2, 3, 50, 1e16), false, "a table of many units")
	assert.NotContains(t, varying(1, 2, 1e18), false, "one vast column")
	assert.NotContains(t, varying(1e-17, 2e-17), false, "all are small")
	assert.Equal(t, []bool{false, true}, Spread{Mean: []float64{5, 5}, Deviation: []float64{4e-7, 1e-4}}.Varying())
}
