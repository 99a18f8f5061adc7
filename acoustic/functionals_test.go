package acoustic

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"soundbite/matrix"
)

// featuresOf returns, by name, the features of a clip in which one descriptor follows values.
func featuresOf(column int, values []float64) map[string]float64 {
	descriptors := matrix.New(len(values), descriptorCount)
	for t, value := range values {
		descriptors.Row(t)[column] = float32(value)
	}
	features, names := map[string]float64{}, FeatureNames()
	for i, feature := range Functionals(descriptors) {
		features[names[i]] = float64(feature)
	}
	return features
}

func assertFeatures(t *testing.T, features map[string]float64, prefix string, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		require.Contains(t, features, prefix+name)
		assert.InDelta(t, value, features[prefix+name], 1e-4*max(1, math.Abs(value)), prefix+name)
	}
}

func TestFeatureNamesAreDistinct(t *testing.T) {
	assert.Len(t, FeatureNames(), featureCount)
	assert.Len(t, featuresOf(colRMS, nil), 6373)
}

func TestFunctionalsOfARamp(t *testing.T) {
	features := featuresOf(colRMS, tabulate(101, func(t float64) float64 { return 10 + t }))
	assertFeatures(t, features, "rms.", map[string]float64{
		"mean": 60, "std": math.Sqrt(850), "rms": math.Sqrt(3600 + 850), "skewness": 0,
		"range": 100, "min_position": 0, "max_position": 1, "rising": 1, "convex": 0,
		"p1": 11, "p25": 35, "p50": 60, "p75": 85, "p99": 109, "p25_to_p50": 25, "p50_to_p75": 25, "p25_to_p75": 50, "p1_to_p99": 98,
		"above25": 75.0 / 101, "above50": 50.0 / 101, "above75": 25.0 / 101, "above90": 10.0 / 101,
		"segment_mean": 1.01 / 4, "segment_max": 0.26, "segment_min": 0.23, "segment_std": 0.0075 * math.Sqrt(3),
		"line_slope": 100, "line_offset": 10, "line_error": 0, "parabola_a": 0, "centroid": (50 + 850.0/60) / 100,
		"peak_mean": 110, "valley_mean": 10, "peak_distance_mean": 0,
		"delta.p50": 1, "delta.positive_mean": (97 + 2*0.8 + 2*0.5) / 101,
	})
}

func TestFunctionalsOfAZigzag(t *testing.T) {
	// Peaks of 8, 10 and 6 at frames 2, 6 and 8; valleys of 0 and 2. The dip to 4.5 is too shallow to count.
	features := featuresOf(colRMS, []float64{0, 4, 8, 0, 5, 4.5, 10, 2, 6, 1})
	_, riseVariance := stat.PopMeanVariance([]float64{1000.0 / 3, 400}, nil)
	assertFeatures(t, features, "rms.", map[string]float64{
		"peak_mean": 8, "peak_mean_over_mean": 8 - 4.05, "peak_mean_in_range": 0.8, "peak_range": 4, "peak_range_in_range": 0.4,
		"valley_mean": 1, "peak_distance_mean": 0.03, "peak_distance_std": 0.01,
		"rise_mean": 1100.0 / 3, "rise_std": math.Sqrt(riseVariance), "fall_mean": -800, "fall_std": 0,
		"rising": 5.0 / 9, "convex": 3.0 / 8,
	})
}

func TestFunctionalsOfAConstant(t *testing.T) {
	assertFeatures(t, featuresOf(colRMS, slices.Repeat([]float64{0.1}, 37)), "rms.", map[string]float64{
		"mean": 0.1, "p99": 0.1, "flatness": 1, "std": 0, "skewness": 0, "kurtosis": 0, "lp1": 0, "segment_mean": 0.37, "delta.rms": 0,
	})
}

func TestFunctionalsMatchGonum(t *testing.T) {
	const n = 200
	wobble := noise(0.3)
	values := tabulate(n, func(t float64) float64 { return math.Exp(math.Sin(t/20) + wobble(t)) })
	mean, variance := stat.PopMeanVariance(values, nil)
	want := map[string]float64{
		"skewness": stat.Moment(3, values, nil) / math.Pow(variance, 1.5),
		"kurtosis": stat.Moment(4, values, nil) / (variance * variance),
		"flatness": stat.GeometricMean(values, nil) / mean,
	}

	powers := mat.NewDense(n, 3, nil)
	for frame := range n {
		x := float64(frame) / (n - 1)
		powers.SetRow(frame, []float64{1, x, x * x})
	}
	fit, squares := leastSquares(t, powers.Slice(0, n, 0, 2), values)
	want["line_offset"], want["line_slope"], want["line_error"] = fit[0], fit[1], squares/n
	fit, squares = leastSquares(t, powers, values)
	want["parabola_offset"], want["parabola_b"], want["parabola_a"], want["parabola_error"] = fit[0], fit[1], fit[2], squares/n

	// The autocorrelation method is least squares on the centred contour, padded with zeros.
	past, present := mat.NewDense(n+predictionOrder, predictionOrder, nil), make([]float64, n+predictionOrder)
	for frame, value := range values {
		present[frame] = value - mean
		for lag := range predictionOrder {
			past.Set(frame+lag+1, lag, value-mean)
		}
	}
	fit, squares = leastSquares(t, past, present)
	want["lp_gain"] = math.Sqrt(squares / n)
	for i, name := range numbered("lp", predictionOrder) {
		want[name] = fit[i]
	}
	assertFeatures(t, featuresOf(colRMS, values), "rms.", want)
}

func leastSquares(t *testing.T, design mat.Matrix, values []float64) (fit []float64, squares float64) {
	var solution, residual mat.VecDense
	target := mat.NewVecDense(len(values), values)
	require.NoError(t, solution.SolveVec(design, target))
	residual.MulVec(design, &solution)
	residual.SubVec(&residual, target)
	return solution.RawVector().Data, mat.Dot(&residual, &residual)
}

func TestRankerAgreesWithSorting(t *testing.T) {
	value := rapid.OneOf(rapid.Float32Range(-1e9, 1e9), rapid.SampledFrom([]float32{0, 1, 1e-9}))
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOfN(value, 1, 300).Draw(t, "values")
		values := excerpt(make([]float64, len(drawn)), drawn, 0)
		ranks := newRanker(len(values))
		ranks.load(values, slices.Min(values), slices.Max(values))
		rank := rapid.IntRange(0, len(values)-1).Draw(t, "rank")
		require.Zero(t, slices.Sorted(slices.Values(values))[rank]-ranks.at(rank))
	})
}

func TestPitchIsSummarisedOverVoicedFramesOnly(t *testing.T) {
	assertFeatures(t, featuresOf(colF0, []float64{0, 100, 100, 100, 0, 0, 0, 200, 0, 0}), "f0.", map[string]float64{
		"mean": 125, "p1": 100, "range": 100, "delta.rms": 0,
		"voiced_share": 0.4, "segment_mean": 0.02, "segment_max": 0.03, "segment_min": 0.01, "segment_std": 0.01,
	})
}

func BenchmarkFunctionals(b *testing.B) {
	descriptors := Descriptors(slices.Repeat(babble(), 3))
	for b.Loop() {
		Functionals(descriptors)
	}
}
