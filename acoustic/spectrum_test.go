package acoustic

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLog2(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(1e-300, 1e300).Draw(t, "x")
		require.InDelta(t, math.Log2(x), log2(x), 3e-6)
	})
}

func TestSpectrogramHoldsATonesPowerAtItsFrequency(t *testing.T) {
	spectrogram := Spectrogram(synthesise(0.1, sine(2000, 1)))
	require.Equal(t, []int{9, 257}, []int{spectrogram.Rows, spectrogram.Cols})
	power := 0.0
	for _, level := range spectrogram.Row(4)[60:69] {
		power += math.Pow(10, float64(level)/10)
	}
	assert.InEpsilon(t, 0.5, power, 1e-3)
	assert.InDelta(t, -120, Spectrogram(make([]float32, MinSamples)).Data[0], 1e-3)
}

func TestTrianglesSumToOneBetweenTheOuterPeaks(t *testing.T) {
	edges := MelEdges(bands, 0, 8000)
	assert.InDeltaSlice(t, []float64{0, 8000}, []float64{edges[0], edges[bands+1]}, 1e-9)
	bank := Triangles(edges, bins, binHz)
	for k := int(edges[1]/binHz) + 1; k <= int(edges[bands]/binHz); k++ {
		var sum float32
		for m := range bands {
			sum += bank.Row(m)[k]
		}
		require.InDelta(t, 1, sum, 1e-6, "bin %d", k)
	}
}
