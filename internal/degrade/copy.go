package degrade

import (
	"math/rand/v2"
	"slices"
)

// Copy returns a part of a clip as it might have been recorded elsewhere.
func Copy(random *rand.Rand, samples []float32, noise Backgrounds) []float32 {
	length := max(int(float64(len(samples))*uniform(random, 0.5, 1)), min(len(samples), count(1)))
	samples = Excerpt(random, samples, length)
	level := Level(samples)
	if chance(random, 0.3) {
		samples = slices.Concat(make([]float32, count(uniform(random, 0, 0.4))), samples, make([]float32, count(uniform(random, 0, 0.6))))
	}
	if chance(random, 0.5) {
		samples = Room(random, samples)
	}
	if chance(random, 0.6) {
		samples = Mix(samples, noise.Draw(random, len(samples)), uniform(random, 5, 25))
	}
	if chance(random, 0.5) {
		samples = colour(random, samples, 6)
	}
	if chance(random, 0.35) {
		samples = channel(random, samples)
	}
	return AtLevel(samples, level+uniform(random, -12, 4))
}
