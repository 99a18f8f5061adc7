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
