package cbp

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

// widths has smooth, prime and degenerate ones.
var widths = []int{1, 2, 3, 7, 64, 97, 500, 1009, 1500}

func table(hashesThenSigns ...float32) matrix.Dense {
	return matrix.Dense{Rows: 2, Cols: len(hashesThenSigns) / 2, Data: hashesThenSigns}
}

// outerSketch is the definition: the count sketch of each row's outer product.
func outerSketch(a, b matrix.Dense, width int, x, y matrix.Dense) matrix.Dense {
	fused := matrix.New(x.Rows, width)
	for row := range x.Rows {
		sums := make([]float64, width)
		for i, u := range x.Row(row) {
			for j, v := range y.Row(row) {
				sums[int(a.Row(0)[i]+b.Row(0)[j])%width] += float64(a.Row(1)[i]*u) * float64(b.Row(1)[j]*v)
			}
		}
		for k, sum := range sums {
			fused.Row(row)[k] = float32(sum)
		}
	}
	return fused
}

func fuse(t *testing.T, a, b matrix.Dense, width int, x, y matrix.Dense) matrix.Dense {
	pooling, err := New(a, b, width)
	require.NoError(t, err)
	fused, err := pooling.Fuse(x, y)
	require.NoError(t, err)
	return fused
}

func TestWorkedExample(t *testing.T) {
	fused := fuse(t, table(0, 2, 0, 1, -1, 1), table(1, 3, 1, -1), 4, matrix.Vector([]float32{1, 2, 3}), matrix.Vector([]float32{5, 7}))
	assert.InDeltaSlice(t, []float32{0, 34, 0, -38}, fused.Data, 1e-6)
}

func TestFuseSketchesTheOuterProduct(t *testing.T) {
	x, y := testenv.NoiseMatrix(1, 3, 31), testenv.NoiseMatrix(2, 3, 18)
	for _, width := range widths {
		a, b := NewSketch(1, x.Cols, width), NewSketch(2, y.Cols, width)
		assert.Less(t, testenv.RelativeError(outerSketch(a, b, width, x, y).Data, fuse(t, a, b, width, x, y).Data), 1e-6, width)
	}
}

func TestFusionsNest(t *testing.T) {
	x, y := testenv.NoiseMatrix(1, 2, 9), testenv.NoiseMatrix(2, 2, 5)
	nest := func(fuse func(a, b matrix.Dense, width int, x, y matrix.Dense) matrix.Dense) matrix.Dense {
		inner := fuse(NewSketch(1, 9, 23), NewSketch(2, 5, 23), 23, x, y)
		return fuse(NewSketch(3, 23, 30), NewSketch(4, 5, 30), 30, inner, y)
	}
	got := nest(func(a, b matrix.Dense, width int, x, y matrix.Dense) matrix.Dense { return fuse(t, a, b, width, x, y) })
	assert.Less(t, testenv.RelativeError(nest(outerSketch).Data, got.Data), 1e-6)
}

func TestDrawnSketchesKeepTheOuterProductsLength(t *testing.T) {
	const width = 8192
	x, y := testenv.NoiseMatrix(1, 1, 200), testenv.NoiseMatrix(2, 1, 300)
	length := func(m matrix.Dense) (length float64) {
		for _, value := range m.Data {
			length = math.Hypot(length, float64(value))
		}
		return length
	}
	fused := fuse(t, NewSketch(1, x.Cols, width), NewSketch(2, y.Cols, width), width, x, y)
	assert.InEpsilon(t, length(x)*length(y), length(fused), 0.05)
	assert.Equal(t, NewSketch(1, 50, width), NewSketch(1, 50, width))
	assert.NotEqual(t, NewSketch(1, 50, width), NewSketch(2, 50, width))
}

func TestFramesAgreeByBothMethods(t *testing.T) {
	x, y := testenv.NoiseMatrix(1, 11, 64), testenv.NoiseMatrix(2, 11, 48)
	methods := map[bool]bool{}
	for _, width := range widths {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			a, b := NewSketch(1, x.Cols, width), NewSketch(2, y.Cols, width)
			each, mean := outerSketch(a, b, width, x, y), make([]float32, width)
			for i, value := range each.Data {
				mean[i%width] += value / float32(x.Rows)
			}
			pooling, err := New(a, b, width)
			require.NoError(t, err)
			tensors.Run(t, func() {
				frames, x, y := pooling.OnDevice(), torch.FromMatrix(x), torch.FromMatrix(y)
				methods[frames.outerPositions.Defined()] = true
				assert.Less(t, testenv.RelativeError(each.Data, frames.Each(x, y).Matrix().Data), 1e-5)
				assert.Less(t, testenv.RelativeError(mean, torch.Values[float32](frames.Mean(x, y))), 1e-5)
				frames.outerPositions = torch.Tensor{}
				assert.Less(t, testenv.RelativeError(mean, torch.Values[float32](frames.Mean(x, y))), 1e-5, "by FFT")
			})
		})
	}
	assert.Len(t, methods, 2, "the widths lead to both methods")
}

func TestOutputsThatNoProductReachesAreExactlyZero(t *testing.T) {
	const width = 200
	x, y := testenv.NoiseMatrix(1, 3, 10), testenv.NoiseMatrix(2, 3, 14)
	a, b := NewSketch(1, x.Cols, width), NewSketch(2, y.Cols, width)
	zeros := func(m matrix.Dense) []bool { return lists.Map(m.Data, func(value float32) bool { return value == 0 }) }
	want := zeros(outerSketch(a, b, width, x, y))
	require.Contains(t, want, true)
	assert.Equal(t, want, zeros(fuse(t, a, b, width, x, y)))
	pooling, err := New(a, b, width)
	require.NoError(t, err)
	tensors.Run(t, func() {
		assert.Equal(t, want, zeros(pooling.OnDevice().Each(torch.FromMatrix(x), torch.FromMatrix(y)).Matrix()))
	})
}

func TestRefusals(t *testing.T) {
	good, nan := table(0, 1), float32(math.NaN())
	for _, bad := range []matrix.Dense{{}, table(4, 1), table(-1, 1), table(nan, 1), table(0, 0), table(0, nan)} {
		_, err := New(good, bad, 4)
		assert.ErrorContains(t, err, "a sketch", bad)
	}
	for _, width := range []int{-1, 0, MaxWidth + 1} {
		_, err := New(good, good, width)
		assert.ErrorContains(t, err, "the width is from 1 to")
	}
	pooling, err := New(good, good, 4)
	require.NoError(t, err)
	_, err = pooling.Fuse(testenv.NoiseMatrix(1, 2, 1), testenv.NoiseMatrix(1, 3, 1))
	assert.ErrorContains(t, err, "cannot fuse 2 rows of 1 with 3 rows of 1")
	_, err = pooling.Fuse(testenv.NoiseMatrix(1, 2, 1), testenv.NoiseMatrix(1, 2, 2))
	assert.ErrorContains(t, err, "by sketches of 1 and 1")
}
