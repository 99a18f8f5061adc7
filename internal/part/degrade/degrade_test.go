package degrade

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
	"soundbite/matrix"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func tone(hertz float64, length int) []float32 {
	samples := make([]float32, length)
	for i := range samples {
		samples[i] = float32(0.1 * math.Sin(2*math.Pi*hertz*float64(i)/rate))
	}
	return samples
}

func difference(a, b []float32) []float32 {
	rest := slices.Clone(a)
	for i := range rest {
		rest[i] -= b[i]
	}
	return rest
}

func TestConvolveMatchesTheDefinition(t *testing.T) {
	samples, response := testenv.Noise(1, 3*blockSize+7), make([]float32, maxResponse)
	want := make([]float32, len(samples))
	for delay, gain := range map[int]float32{0: 1, 5: -0.5, maxResponse - 1: 0.25} {
		response[delay] = gain
		for i, sample := range samples[:len(samples)-delay] {
			want[delay+i] += gain * sample
		}
	}
	assert.Less(t, testenv.RelativeError(want, convolve(samples, response)), 1e-6)
}

func TestMixSetsTheRatio(t *testing.T) {
	clip := tone(440, rate)
	assert.InDelta(t, Level(clip)-15, Level(difference(Mix(clip, testenv.Noise(1, rate), 15), clip)), 0.01)
	assert.Equal(t, clip, Mix(clip, make([]float32, rate), 15))
}

func TestExcerptLoops(t *testing.T) {
	excerpt := Excerpt(seeded(1), []float32{0, 1, 2}, 8)
	for i := range excerpt[1:] {
		assert.Equal(t, math.Mod(float64(excerpt[i])+1, 3), float64(excerpt[i+1]))
	}
}

func TestCopiesAreSeededFiniteAndLeaveTheClipAlone(t *testing.T) {
	noise := Backgrounds{testenv.Noise(1, 100), make([]float32, rate)}
	for seed := range uint64(40) {
		clip := [][]float32{tone(200, 2*rate), tone(200, 400), tone(200, 2), make([]float32, rate)}[seed%4]
		original := slices.Clone(clip)
		made := Copy(seeded(seed), clip, noise)
		require.Equal(t, made, Copy(seeded(seed), clip, noise))
		require.Equal(t, original, clip)
		require.True(t, matrix.Dense{Rows: 1, Cols: len(made), Data: made}.Finite())
		require.GreaterOrEqual(t, len(made), min(len(clip), rate/2), "an encoder that takes the clip must take its copy")
		require.InDelta(t, Level(clip), Level(made), 15)
	}
}

// The reverberation time is three times that in which the energy still to come falls from -5 to -25 dB.
func TestShoeboxHasItsReverberationTime(t *testing.T) {
	for seed := range uint64(3) {
		response := shoeboxResponse(seeded(seed), 0.6)
		left := func(from int) float64 { return Level(response[from:]) + 10*math.Log10(float64(len(response)-from)) }
		reaches := func(fall float64) (at int) {
			for left(at) > left(0)-fall {
				at += 16
			}
			return at
		}
		assert.InDelta(t, 0.6, 3*float64(reaches(25)-reaches(5))/rate, 0.2)
	}
}

func TestTelephoneKeepsOnlyItsBand(t *testing.T) {
	heard, err := Telephone.Apply(t.Context(), nil, Mix(tone(1000, rate), tone(6000, rate), 0), nil)
	require.NoError(t, err)
	require.Len(t, heard, rate)
	above := func(hertz float64) float64 {
		return Level(filter(slices.Clone(heard), slices.Repeat([]biquad{highPass(hertz)}, 4)...))
	}
	assert.InDelta(t, Level(heard), above(400), 1)
	assert.Less(t, above(4500), Level(heard)-40)
}

func TestNoiseIsRealIfThereIsAny(t *testing.T) {
	clip, background := tone(440, rate), tone(3000, rate)
	noisy, err := Noisy.Apply(t.Context(), seeded(1), clip, Backgrounds{background})
	require.NoError(t, err)
	assert.Less(t, testenv.RelativeError(AtLevel(background, Level(clip)-15), difference(noisy, clip)), 1e-4)
}
