package degrade

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Regrained returns a sound with the rhythm of the one given, and another texture: grains of a few milliseconds are
// drawn from it, and scattered where it is loud. Foods differ in how densely they crackle and how long a bite rings
// on, and recordings of a few foods show a detector too little of that.
func Regrained(random *rand.Rand, sound []float32) []float32 {
	loudness := envelope(sound, logUniform(random, 0.03, 0.2))
	contrast := uniform(random, 1, 2)
	perSample := logUniform(random, 80, 2500) / rate
	size := count(logUniform(random, 0.001, 0.01))
	draw := drawByEnergy(sound)

	scattered := make([]float32, len(sound))
	for at, loud := range loudness {
		if !chance(random, perSample) || !chance(random, math.Pow(loud, contrast)) {
			continue
		}
		from := draw(random)
		grain := fade(slices.Clone(sound[from:min(from+size, len(sound))]), 2.3*float64(size)/rate)
		add(scattered[at:], grain, 9*random.NormFloat64()+10*contrast*math.Log10(loud)-Level(grain))
	}
	return tilt(random, scattered)
}

// envelope follows the samples' loudness, and dies away over so many seconds. Its peak is 1.
func envelope(samples []float32, seconds float64) []float64 {
	loudness, kept := make([]float64, len(samples)), math.Exp(-1/(seconds*rate))
	var level, loudest float64
	for i, sample := range samples {
		level = kept*level + math.Abs(float64(sample))
		loudness[i], loudest = level, max(loudest, level)
	}
	for i := range loudness {
		loudness[i] /= loudest + 1e-20
	}
	return loudness
}

// drawByEnergy returns what picks places in the samples, in proportion to the energy there.
func drawByEnergy(samples []float32) func(*rand.Rand) int {
	upTo, total := make([]float64, len(samples)), 0.0
	for i, sample := range samples {
		total += float64(sample) * float64(sample)
		upTo[i] = total
	}
	return func(random *rand.Rand) int {
		place, _ := slices.BinarySearch(upTo, total*random.Float64())
		return place
	}
}

// tilt makes the samples duller or brighter, and colours them strongly, as a closed mouth or a microphone may.
func tilt(random *rand.Rand, samples []float32) []float32 {
	hertz, gain := logUniform(random, 300, 3000), uniform(random, -15, 15)
	return colour(random, filter(samples, peak(hertz/4, 0.15, gain)), 12)
}
