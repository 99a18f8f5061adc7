// Package degrade makes clean recordings sound like real ones: random copies to train on (copy.go), and
// fixed conditions to test on (stress.go). The two share no model of a room, a noise or a codec, so that
// the second does not flatter the first.
//
// Samples are at encoder.SampleRate. No exported function changes its input, and all randomness comes from the caller.
//
// A copy is 55 to 100 % of its clip. Its level changes, and by chance it gets pauses (35 %), a room (55 %), a
// background 8 to 28 dB down (50 %), another microphone's colour (40 %) and a telephone line (75 %, or 25 % after a
// room).
package degrade

import (
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/encoder"
)

// Version rises when any result of this package changes, so that cached copies are not reused.
const Version = 3

const rate = encoder.SampleRate

// Level returns the samples' RMS in decibels, where full scale is 0 and silence is -200.
func Level(samples []float32) float64 {
	var energy float64
	for _, sample := range samples {
		energy += float64(sample) * float64(sample)
	}
	return 10 * math.Log10(energy/float64(max(1, len(samples)))+1e-20)
}

// AtLevel returns the samples scaled to a Level.
func AtLevel(samples []float32, level float64) []float32 {
	scaled := make([]float32, len(samples))
	add(scaled, samples, level-Level(samples))
	return scaled
}

// Mix returns the samples with another sound of the same length so many decibels below them.
func Mix(samples, other []float32, below float64) []float32 {
	mixed := slices.Clone(samples)
	add(mixed, other, Level(samples)-below-Level(other))
	return mixed
}

// add amplifies a sound by so many decibels, and adds as much of it as fits.
func add(to, sound []float32, gain float64) {
	factor := float32(amplitude(gain))
	for i, sample := range sound[:min(len(sound), len(to))] {
		to[i] += factor * sample
	}
}

// Excerpt returns so many samples from a random place in a recording, which loops if it is too short.
func Excerpt(random *rand.Rand, recording []float32, length int) []float32 {
	excerpt := make([]float32, length)
	if len(recording) >= length {
		copy(excerpt, recording[random.IntN(len(recording)-length+1):])
	} else if len(recording) > 0 {
		for filled := copy(excerpt, recording[random.IntN(len(recording)):]); filled < length; {
			filled += copy(excerpt[filled:], recording)
		}
	}
	return excerpt
}

func amplitude(decibels float64) float64 { return math.Pow(10, decibels/20) }

func count(seconds float64) int { return int(seconds * rate) }

func uniform(random *rand.Rand, low, high float64) float64 { return low + (high-low)*random.Float64() }

func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func chance(random *rand.Rand, probability float64) bool { return random.Float64() < probability }
