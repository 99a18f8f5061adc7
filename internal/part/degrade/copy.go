package degrade

import (
	"math/rand/v2"
	"slices"
)

// Copy returns a part of a clip as it might have been recorded elsewhere. A part is cheaper to encode than
// the whole, and shows a model that length means nothing. It lasts from 1 s, if the clip does, to a minute.
func Copy(random *rand.Rand, samples []float32, noise Backgrounds) []float32 {
	length := int(float64(len(samples)) * uniform(random, 0.55, 1))
	samples = Excerpt(random, samples, min(max(length, count(1)), count(60), len(samples)))
	level := Level(samples)
	if chance(random, 0.35) {
		samples = slices.Concat(make([]float32, count(uniform(random, 0, 0.3))), samples, make([]float32, count(uniform(random, 0, 0.6))))
	}
	onLine := 0.75
	if chance(random, 0.55) {
		samples, onLine = Room(random, samples), 0.25 // a telephone is mostly held close
	}
	if chance(random, 0.5) {
		samples = Mix(samples, noise.Draw(random, len(samples)), uniform(random, 8, 28))
	}
	if chance(random, 0.4) {
		samples = colour(random, samples, 6)
	}
	if chance(random, onLine) {
		samples = channel(random, samples)
	}
	return AtLevel(samples, level+uniform(random, -12, 4))
}
