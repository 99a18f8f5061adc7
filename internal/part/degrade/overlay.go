package degrade

import (
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/audio"
	"soundbite/internal/plumbing/lists"
)

// The windows that a detector learns from. They vary all that should tell it nothing.

// OverlayVersion rises when those windows change. Copies and stress conditions then keep their Version.
const OverlayVersion = 6

// Varied returns so many samples of a sound as another source might make it: higher or lower, and of another colour.
func Varied(random *rand.Rand, sound []float32, length int) ([]float32, error) {
	sound, err := audio.Resample(sound, rate, 100*int(logUniform(random, 0.8, 1.25)*rate/100))
	if err != nil {
		return nil, err
	}
	return colour(random, Filled(random, sound, length), 6), nil
}

// Filled returns so many samples of a sound. A short one is repeated at uneven gaps, as steps and knocks are.
func Filled(random *rand.Rand, sound []float32, length int) []float32 {
	if len(sound) >= length {
		return Excerpt(random, sound, length)
	}
	filled, gap := make([]float32, length), logUniform(random, 0.05, 1)
	at := random.IntN(1 + min(count(0.5), length-len(sound)))
	for ; at < length; at += len(sound) + count(gap*uniform(random, 0.3, 1.7)) {
		add(filled[at:], sound, 3*random.NormFloat64())
	}
	return filled
}

// Tapped returns as many samples of a few loud moments of a sound, as the strokes of a keyboard or a machine.
func Tapped(random *rand.Rand, sound []float32) []float32 {
	draw, ring := drawByEnergy(sound), logUniform(random, 0.03, 0.25)
	strokes := make([][]float32, 1<<random.IntN(4))
	for i := range strokes {
		from := draw(random)
		strokes[i] = fade(slices.Clone(sound[from:min(from+count(ring), len(sound))]), ring)
	}
	return filter(inTurn(random, len(sound), logUniform(random, 0.07, 0.5), strokes), highPass(logUniform(random, 100, 3000)))
}

// Under lays a sound of the same length from 0 to 20 dB under the samples.
func Under(random *rand.Rand, samples, sound []float32) []float32 {
	return AtLevel(Mix(samples, sound, uniform(random, 0, 20)), uniform(random, -38, -18))
}

// Elsewhere puts the samples at any level over a background, and perhaps in a room. A sound's recordings
// bring their own background, which must not give it away.
func Elsewhere(random *rand.Rand, samples []float32, noise Backgrounds) []float32 {
	if chance(random, 0.3) {
		samples = Room(random, samples)
	}
	samples = Mix(samples, noise.beating(random, len(samples)), uniform(random, 10, 45))
	return AtLevel(samples, uniform(random, -45, -18))
}

// Alone returns so many samples of a background, at any level.
func (b Backgrounds) Alone(random *rand.Rand, length int) []float32 {
	return AtLevel(b.beating(random, length), uniform(random, -65, -25))
}

// Distractor returns so many samples of a sound that a detector could take for its own: a recording, or
// synthetic ticks, knocks, cries or gusts.
func (b Backgrounds) Distractor(random *rand.Rand, length int) []float32 {
	if len(b) > 0 && chance(random, 0.5) {
		return Filled(random, b[random.IntN(len(b))], length)
	}
	kinds := []func(*rand.Rand, int) []float32{ticks, ticks, clatter, voices, gusts}
	return kinds[random.IntN(len(kinds))](random, length)
}

// beating is Draw, but some backgrounds throb as engines and fans do, so that a beat alone is no sign of a sound.
func (b Backgrounds) beating(random *rand.Rand, length int) []float32 {
	noise := b.Draw(random, length)
	if !chance(random, 0.3) {
		return noise
	}
	hertz, depth := logUniform(random, 3, 40), uniform(random, 3, 15)
	return lists.Map(lists.UpTo(length), func(i int) float32 {
		_, phase := math.Modf(hertz * float64(i) / rate)
		return noise[i] * float32(amplitude(-depth*phase))
	})
}
