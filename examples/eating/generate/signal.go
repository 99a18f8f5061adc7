package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

func samplesIn(seconds float64) int {
	return int(seconds * sampleRate)
}

// noiseBurst returns band-limited noise that dies away, at unit RMS.
func noiseBurst(random *rand.Rand, seconds, centreHz, widthHz float64) []float64 {
	burst := make([]float64, samplesIn(seconds))
	for i := range burst {
		burst[i] = random.NormFloat64() * math.Exp(-3*float64(i)/float64(len(burst)))
	}
	resonate(burst, centreHz, widthHz)
	return normalised(burst)
}

// resonate applies a two-pole resonator in place.
func resonate(sound []float64, centreHz, widthHz float64) {
	radius := math.Exp(-math.Pi * widthHz / sampleRate)
	feedback := 2 * radius * math.Cos(2*math.Pi*centreHz/sampleRate)
	var last, beforeLast float64
	for i, x := range sound {
		sound[i] = x + feedback*last - radius*radius*beforeLast
		last, beforeLast = sound[i], last
	}
}

// muffle applies a one-pole low-pass filter in place.
func muffle(sound []float64, cutoffHz float64) {
	keep := math.Exp(-2 * math.Pi * cutoffHz / sampleRate)
	for i := 1; i < len(sound); i++ {
		sound[i] += keep * (sound[i-1] - sound[i])
	}
}

// mix adds as much of part as fits into sound from sample at.
func mix(sound []float64, at int, part []float64, gain float64) {
	if fits := min(len(part), len(sound)-at); fits > 0 {
		floats.AddScaled(sound[at:at+fits], gain, part[:fits])
	}
}

// normalised scales sound to unit RMS, in place.
func normalised(sound []float64) []float64 {
	floats.Scale(math.Sqrt(float64(len(sound)))/floats.Norm(sound, 2), sound)
	return sound
}
