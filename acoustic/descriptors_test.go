package acoustic

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"soundbite/matrix"
)

func TestFrames(t *testing.T) {
	for samples, frames := range map[int]int{0: 0, MinSamples - 1: 0, MinSamples: 1, 479: 1, 480: 2, SampleRate: 99} {
		assert.Equal(t, frames, Frames(samples))
		assert.Equal(t, frames, Descriptors(make([]float32, samples)).Rows)
	}
}

func TestGroupsCoverEachDescriptorOnce(t *testing.T) {
	require.Len(t, Groups(), 8)
	columns := slices.Concat(Groups()...)
	require.Len(t, columns, 65)
	require.Len(t, DescriptorNames(), 65)
	assert.True(t, slices.IsSorted(columns))
	assert.Len(t, slices.Compact(columns), 65)
}

func TestDescriptorsOfKnownSpectra(t *testing.T) {
	tone := Descriptors(synthesise(0.5, sine(2000, 0.5)))
	white := Descriptors(synthesise(4, noise(0.1)))
	// A fifth of the power at 500 Hz and the rest at 3000 Hz: a Bernoulli distribution.
	chord := Descriptors(synthesise(0.5, func(time float64) float64 { return sine(500, 0.2)(time) + sine(3000, 0.4)(time) }))
	// A one-pole filter tilts noise by its own response.
	source, last := noise(0.1), 0.0
	dull := Descriptors(synthesise(4, func(float64) float64 { last = 0.5*last + source(0); return last }))
	tilt := tabulate(bins, func(k float64) float64 { return -10 * math.Log10(1.25-math.Cos(math.Pi*k/(bins-1))) })

	for _, c := range []struct {
		signal       matrix.Dense
		name         string
		want, within float64
	}{
		{tone, "rms", 0.5 / math.Sqrt2, 1e-4},
		{tone, "zero_crossing_rate", 0.25, 0.005},
		{tone, "spectral_centroid", 2000, 1},
		{tone, "rolloff50", 2000, 1},
		{tone, "spectral_flux", 0, 1e-5},
		{chord, "energy_250_650", 10 * math.Log10(0.02), 0.01},
		{chord, "energy_1000_4000", 10 * math.Log10(0.08), 0.01},
		{chord, "spectral_centroid", 2500, 2},
		{chord, "spectral_variance", 1e6, 5e3},
		{chord, "spectral_skewness", -1.5, 0.02},
		{chord, "spectral_kurtosis", 3.25, 0.03},
		{chord, "spectral_entropy", steady(tone, "spectral_entropy") - 0.2*math.Log2(0.2) - 0.8*math.Log2(0.8), 0.01},
		{white, "zero_crossing_rate", 0.5, 0.01},
		{white, "rolloff25", 2000, 60},
		{white, "rolloff75", 6000, 60},
		{white, "rolloff90", 7200, 60},
		{white, "spectral_kurtosis", 1.8, 0.05},
		{white, "spectral_entropy", math.Log2(bins) - 0.61, 0.03}, // exponentially distributed bins lose 0.61 bits
		{white, "spectral_slope", 0, 0.05},
		{dull, "spectral_slope", floats.Dot(tilt, kHzFromMiddle) * slopeScale, 0.05},
	} {
		assert.InDelta(t, c.want, steady(c.signal, c.name), c.within, c.name)
	}
	assert.Greater(t, steady(white, "sharpness"), steady(dull, "sharpness"))
	assert.Greater(t, steady(Descriptors(synthesise(0.5, buzz(200, 1))), "harmonicity"), 1.3*steady(white, "harmonicity"))
}

// A filter adds its own cepstrum to that of the noise.
func TestMFCCsOfFilteredNoise(t *testing.T) {
	source, last := noise(0.1), 0.0
	bright := Descriptors(synthesise(1, func(float64) float64 {
		before := last
		last = source(0)
		return last - 0.5*before
	}))
	white := Descriptors(synthesise(1, noise(0.1)))
	for i, name := range numbered("mfcc", cepstra) {
		want := 0.0
		for m, hz := range MelEdges(26, 20, 8000)[1:27] {
			logGain := math.Log(1.25 - math.Cos(2*math.Pi*hz/SampleRate))
			want += math.Sqrt(2.0/26) * logGain * math.Cos(math.Pi*float64(i+1)*(float64(m)+0.5)/26)
		}
		assert.InDelta(t, want, steady(bright, name)-steady(white, name), 0.02, name)
	}
}

func TestRastaAnswersAnOnsetAndForgetsIt(t *testing.T) {
	quiet, loud := synthesise(0.2, sine(1000, 0.01)), synthesise(2, sine(1000, 0.1))
	band := track(Descriptors(slices.Concat(quiet, loud)), "rasta_band9")
	// The filter's step response peaks at 0.92, and the step is a factor of 100 in power.
	assert.InEpsilon(t, math.Cbrt(math.Pow(100, 0.92)), slices.Max(band)/band[0], 0.1)
	assert.InEpsilon(t, band[0], band[len(band)-1], 1e-3)
}

func TestOnlyLevelsDependOnGain(t *testing.T) {
	samples := babble()
	plain := Descriptors(samples)
	for i := range samples {
		samples[i] *= 8
	}
	loud := Descriptors(samples)
	factors := map[string]float64{"rms": 8, "spectral_flux": 8, "loudness": 4}
	for _, name := range DescriptorNames() {
		want := track(plain, name)
		if factor, scales := factors[name]; scales {
			floats.Scale(factor, want)
		} else if name == "energy_250_650" || name == "energy_1000_4000" {
			floats.AddConst(20*math.Log10(8), want)
		}
		assert.Less(t, floats.Distance(want, track(loud, name), 2), 0.02*floats.Norm(want, 2), name)
	}
}

func TestSmoothingKeepsToVoicedFrames(t *testing.T) {
	descriptors := matrix.New(5, descriptorCount)
	for frame, value := range []float32{0, 90, 120, 150, 0} {
		descriptors.Row(frame)[colF0], descriptors.Row(frame)[colRMS] = value, value
	}
	smooth(descriptors)
	assert.Equal(t, []float64{0, 100, 120, 140, 0}, track(descriptors, "f0"))
	assert.Equal(t, []float64{30, 70, 120, 90, 50}, track(descriptors, "rms"))
}

func TestAwkwardClipsGiveFiniteFeatures(t *testing.T) {
	click := make([]float32, 4000)
	click[2000] = 1
	for name, samples := range map[string][]float32{
		"empty":           nil,
		"digital silence": make([]float32, SampleRate),
		"one frame":       synthesise(0.02, buzz(200, 1)),
		"two frames":      synthesise(0.03, buzz(200, 1)),
		"constant":        slices.Repeat([]float32{0.3}, 4000),
		"highest tone":    slices.Repeat([]float32{1, -1}, 2000),
		"click":           click,
		"faint":           synthesise(0.3, sine(100, 1e-40)),
		"integer scale":   synthesise(0.3, noise(1<<31)),
		"cut to silence":  append(babble(), make([]float32, 10*SampleRate)...),
	} {
		descriptors := Descriptors(samples)
		features := Functionals(descriptors)
		assert.Len(t, features, 6373, name)
		assert.True(t, descriptors.Finite() && matrix.Vector(features).Finite() && Spectrogram(samples).Finite(), name)
	}
}

func TestNonFiniteSamplesStayVisible(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		samples := babble()
		samples[4000] = float32(bad)
		assert.False(t, matrix.Vector(Functionals(Descriptors(samples))).Finite())
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	samples := babble()
	want := Functionals(Descriptors(samples))
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { assert.Equal(t, want, Functionals(Descriptors(samples))) })
	}
	calls.Wait()
}

func TestNothingIsAllocatedForEachFrame(t *testing.T) {
	allocations := func(samples []float32) float64 {
		return testing.AllocsPerRun(1, func() { Functionals(Descriptors(samples)) })
	}
	assert.LessOrEqual(t, allocations(synthesise(3, buzz(150, 1))), allocations(synthesise(0.3, buzz(150, 1)))+2)
}

func BenchmarkDescriptors(b *testing.B) {
	samples := slices.Repeat(babble(), 3)
	for b.Loop() {
		Descriptors(samples)
	}
}
