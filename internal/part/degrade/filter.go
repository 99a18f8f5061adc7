package degrade

import (
	"math"
	"math/rand/v2"
)

// biquad is a second-order filter, designed as in Bristow-Johnson's Audio EQ Cookbook.
type biquad struct{ b0, b1, b2, a0, a1, a2 float64 }

// butterworth is the Q of a second-order filter with a flat pass band.
const butterworth = math.Sqrt2 / 2

func corner(hertz, q float64) (cos, alpha float64) {
	sin, cos := math.Sincos(2 * math.Pi * hertz / rate)
	return cos, sin / (2 * q)
}

func lowPass(hertz, q float64) biquad {
	cos, alpha := corner(hertz, q)
	return biquad{(1 - cos) / 2, 1 - cos, (1 - cos) / 2, 1 + alpha, -2 * cos, 1 - alpha}
}

func highPass(hertz float64) biquad {
	cos, alpha := corner(hertz, butterworth)
	return biquad{(1 + cos) / 2, -1 - cos, (1 + cos) / 2, 1 + alpha, -2 * cos, 1 - alpha}
}

func peak(hertz, q, decibels float64) biquad {
	cos, alpha := corner(hertz, q)
	a := amplitude(decibels / 2)
	return biquad{1 + alpha*a, -2 * cos, 1 - alpha*a, 1 + alpha/a, -2 * cos, 1 - alpha/a}
}

// filter runs filters over the samples in place, and returns them.
func filter(samples []float32, filters ...biquad) []float32 {
	// A tiny offset keeps a decaying state from denormal numbers, which are a hundred times slower.
	const offset = 1e-25
	for _, f := range filters {
		b0, b1, b2, a1, a2 := f.b0/f.a0, f.b1/f.a0, f.b2/f.a0, f.a1/f.a0, f.a2/f.a0
		var first, second float64
		for i, sample := range samples {
			in := float64(sample)
			out := b0*in + first
			first, second = b1*in+second-a1*out, b2*in+offset-a2*out
			samples[i] = float32(out)
		}
	}
	return samples
}

// colour raises and lowers three random bands in place, each by up to so many decibels.
func colour(random *rand.Rand, samples []float32, decibels float64) []float32 {
	for range 3 {
		filter(samples, peak(logUniform(random, 100, 6000), uniform(random, 0.4, 2), uniform(random, -decibels, decibels)))
	}
	return samples
}
