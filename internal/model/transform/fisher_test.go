package transform

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

// meanLogLikelihood takes a mixture's centres followed by its deviations.
func meanLogLikelihood(points [][]float64, weights, parameters []float64) (mean float64) {
	deviations := parameters[len(parameters)/2:]
	for _, point := range points {
		density := 0.0
		for k, weight := range weights {
			for j, x := range point {
				weight *= distuv.Normal{Mu: parameters[k*len(point)+j], Sigma: deviations[k*len(point)+j]}.Prob(x)
			}
			density += weight
		}
		mean += math.Log(density) / float64(len(points))
	}
	return mean
}

func TestFisherVectorIsTheScaledGradientOfTheLikelihood(t *testing.T) {
	const components, dims = 3, 4
	transform := parse(t, "fisher(x,components=3,dims=4)")
	state := fit(t, transform, alternating(noiseClips(4, 100, 6)))
	clip := testenv.NoiseMatrix(9, fisherBlock+70, 6)

	points := make([][]float64, clip.Rows)
	for frame := range points {
		for axis := range dims {
			points[frame] = append(points[frame], floats.Dot(zScores(state, clip.Row(frame)), widen(state["axes"].Row(axis))))
		}
	}
	weights, deviations := widen(state["weights"].Data), widen(state["variances"].Data)
	for i, variance := range deviations {
		deviations[i] = math.Sqrt(variance)
	}
	likelihood := func(parameters []float64) float64 { return meanLogLikelihood(points, weights, parameters) }
	want := fd.Gradient(nil, likelihood, slices.Concat(widen(state["centres"].Data), deviations), &fd.Settings{Formula: fd.Central})
	for i, deviation := range deviations {
		want[i] *= deviation / math.Sqrt(weights[i/dims])
		want[components*dims+i] *= deviation / math.Sqrt(2*weights[i/dims])
	}
	assert.Less(t, testenv.RelativeError(want, widen(apply(t, transform, state, clip)[0].Data)), 1e-4)
}

func TestMixtureRecoversItsSource(t *testing.T) {
	frames := testenv.NoiseMatrix(1, 8000, 2)
	for frame := 0; frame < frames.Rows; frame += 4 {
		frames.Row(frame)[0] = 8 + frames.Row(frame)[0]/2
	}
	tensors.Run(t, func() {
		m, err := fitMixture(t.Context(), torch.FromMatrix(frames), 2)
		assert.NoError(t, err)
		assert.InDeltaSlice(t, []float32{0.25, 0.75}, m.weights.Matrix().Data, 0.01)
		assert.InDeltaSlice(t, []float32{8, 0, 0, 0}, m.centres.Matrix().Data, 0.07)
		assert.InEpsilonSlice(t, []float32{0.25, 1, 1, 1}, m.variances.Matrix().Data, 0.1)
	})
}

func TestPrincipalAxesMatchGonum(t *testing.T) {
	const dims = 4
	for _, width := range []int{10, 80} {
		rows := testenv.NoiseMatrix(2, 500, width)
		for i := range rows.Data {
			rows.Data[i] += 3 * rows.Data[i-i%width+i%width%5] / float32(1+i%width%5)
		}
		rows = newScaler(rows).apply(rows)
		var exact stat.PC
		require.True(t, exact.PrincipalComponents(mat.NewDense(rows.Rows, width, widen(rows.Data)), nil))
		var want mat.Dense
		exact.VectorsTo(&want)

		var got matrix.Dense
		tensors.Run(t, func() { got = PrincipalAxes(torch.FromMatrix(rows), dims, rand.New(rand.NewPCG(1, 0))).Matrix() })
		for axis := range dims {
			assert.InDelta(t, 1, math.Abs(floats.Dot(mat.Col(nil, axis, &want), widen(got.Row(axis)))), 1e-4)
		}
	}
}
