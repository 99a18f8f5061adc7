package acoustic

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestF0OfSteadyVoices(t *testing.T) {
	for _, hz := range []float64{55, 82, 110, 147, 233, 341, 470, 600} {
		voices := map[string]func(float64) float64{"harmonics": buzz(hz, 1), "pure tone": sine(hz, 0.3)}
		if hz < 400 {
			voices["missing fundamental"] = buzz(hz, 2)
		}
		for name, voice := range voices {
			descriptors := Descriptors(synthesise(0.4, voice))
			assert.InEpsilon(t, hz, steady(descriptors, "f0"), 0.01, "%s at %g Hz", name, hz)
			assert.Greater(t, steady(descriptors, "voicing"), 0.9, "%s at %g Hz", name, hz)
			assert.Greater(t, steady(descriptors, "hnr"), 18.0, "%s at %g Hz", name, hz)
			assert.Less(t, steady(descriptors, "jitter"), 0.002, "%s at %g Hz", name, hz)
			assert.Less(t, steady(descriptors, "shimmer"), 0.01, "%s at %g Hz", name, hz)
		}
	}
}

func TestF0FollowsAGlideThroughNoise(t *testing.T) {
	voice, hiss := buzz(1, 1), noise(0.1)
	f0 := track(Descriptors(synthesise(1, func(time float64) float64 { return voice(100*time+100*time*time) + hiss(time) })), "f0")
	for frame := 3; frame < len(f0)-3; frame++ {
		require.InEpsilon(t, 100+200*float64(frameCentre(frame))/SampleRate, f0[frame], 0.015, "frame %d", frame)
	}
}

func TestNoiseAndFaintHumAreUnvoiced(t *testing.T) {
	descriptors := Descriptors(slices.Concat(synthesise(1, noise(0.1)), synthesise(0.5, buzz(150, 1)), synthesise(0.5, sine(100, 0.001))))
	var runs []int
	for first, end := range voicedRuns(descriptors) {
		runs = append(runs, first, end)
	}
	require.Len(t, runs, 2)
	assert.InDeltaSlice(t, []int{99, 150}, runs, 2)
	assert.Less(t, steady(descriptors.Slice(0, 95), "voicing"), 0.25)
	assert.Equal(t, make([]float32, 4), descriptors.Row(50)[colHNR:])
}

func TestJitterAndShimmerOfAlternatingCycles(t *testing.T) {
	jittery := Descriptors(pulses([]int{127, 129}, []float64{0.5}))
	assert.InEpsilon(t, 2.0/128, steady(jittery, "jitter"), 0.05)
	assert.InEpsilon(t, 4.0/128, steady(jittery, "jitter_delta"), 0.05)
	assert.Less(t, steady(jittery, "shimmer"), 0.005)

	shimmering := Descriptors(pulses([]int{128}, []float64{0.475, 0.525}))
	assert.InEpsilon(t, 0.1, steady(shimmering, "shimmer"), 0.05)
	assert.Less(t, steady(shimmering, "jitter"), 0.001)
}

func TestHNRIsTheSignalToNoiseRatio(t *testing.T) {
	const voicePower = 6 * 0.1 * 0.1 / 2
	for _, ratio := range []float64{5, 15, 25} {
		voice, hiss := buzz(140, 1), noise(math.Sqrt(voicePower/math.Pow(10, ratio/10)))
		descriptors := Descriptors(synthesise(1, func(time float64) float64 { return voice(time) + hiss(time) }))
		assert.InDelta(t, ratio, steady(descriptors, "hnr"), 1.5)
	}
}
