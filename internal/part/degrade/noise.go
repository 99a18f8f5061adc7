package degrade

import (
	"math"
	"math/rand/v2"
)

// Backgrounds are recordings of real noise. There may be none.
type Backgrounds [][]float32

// Draw returns so many samples of a random background, at no particular level. Half are from the
// recordings, if there are any, and the rest are synthetic.
func (b Backgrounds) Draw(random *rand.Rand, length int) []float32 {
	if len(b) > 0 && chance(random, 0.5) {
		return b.excerpt(random, length)
	}
	kinds := []func(*rand.Rand, int) []float32{hiss, gusts, gusts, voices, voices, clatter}
	return Mix(kinds[random.IntN(len(kinds))](random, length), hiss(random, length), uniform(random, 5, 35))
}

// excerpt takes the louder of two tries, as recordings of brief sounds are mostly silence.
func (b Backgrounds) excerpt(random *rand.Rand, length int) []float32 {
	recording := b[random.IntN(len(b))]
	first, second := Excerpt(random, recording, length), Excerpt(random, recording, length)
	if Level(first) > Level(second) {
		return first
	}
	return second
}

func white(random *rand.Rand, length int) []float32 {
	noise := make([]float32, length)
	for i := range noise {
		noise[i] = random.Float32() - 0.5
	}
	return noise
}

// hiss is steady noise of a random colour, from white to a rumble.
func hiss(random *rand.Rand, length int) []float32 {
	noise := white(random, length)
	low := filter(white(random, length), lowPass(logUniform(random, 200, 3000), 0.4))
	return colour(random, Mix(low, noise, uniform(random, -10, 30)), 12)
}

// gusts is noise whose level wanders, as that of wind, traffic or waves does.
func gusts(random *rand.Rand, length int) []float32 {
	noise, step, depth := hiss(random, length), count(logUniform(random, 0.04, 1)), uniform(random, 2, 8)
	from, to := 0.0, amplitude(depth*random.NormFloat64())
	for i := range noise {
		if i%step == 0 {
			from, to = to, amplitude(depth*random.NormFloat64())
		}
		noise[i] *= float32(from + (to-from)*float64(i%step)/float64(step))
	}
	return noise
}

// clatter is knocks, clicks and steps.
func clatter(random *rand.Rand, length int) []float32 {
	ring := logUniform(random, 0.01, 0.4)
	return scatter(random, length, logUniform(random, 0.05, 0.7), func() []float32 {
		return fade(hiss(random, count(ring)), ring)
	})
}

// ticks is a few ringing clicks in turn.
func ticks(random *rand.Rand, length int) []float32 {
	ring, q := logUniform(random, 0.003, 0.08), logUniform(random, 1, 15)
	resonance := func() biquad { return peak(logUniform(random, 300, 7000), q, 18) }
	body := []biquad{resonance(), resonance(), resonance()}
	clicks := make([][]float32, 1<<random.IntN(4))
	for i := range clicks {
		clicks[i] = fade(filter(white(random, count(ring)), body...), ring)
	}
	return inTurn(random, length, logUniform(random, 0.08, 1), clicks)
}

// inTurn repeats some clicks so many seconds apart, as regularly as a clock or as unevenly as a typist.
func inTurn(random *rand.Rand, length int, apart float64, clicks [][]float32) []float32 {
	unevenness := []float64{0, 0.1, 0.8}[random.IntN(3)]
	noise := make([]float32, length)
	for i, at := 0, random.IntN(min(count(apart), length)); at < length; i++ {
		add(noise[at:], clicks[i%len(clicks)], 6*unevenness*random.NormFloat64())
		at += count(apart * (1 + unevenness*uniform(random, -1, 1)))
	}
	return noise
}

// voices is gliding harmonic sounds under formants: babble, cries, animals and engines.
func voices(random *rand.Rand, length int) []float32 {
	pitch, seconds := logUniform(random, 80, 700), logUniform(random, 0.15, 1)
	return scatter(random, length, seconds*logUniform(random, 0.3, 2), func() []float32 {
		syllable := make([]float32, count(seconds*uniform(random, 0.5, 1.5)))
		start, glide, phase := pitch*logUniform(random, 0.7, 1.4), uniform(random, -0.3, 0.3), 0.0
		for i := range syllable {
			done := float64(i) / float64(len(syllable))
			phase += start * (1 + glide*done) / rate
			syllable[i] = float32((phase - math.Floor(phase) - 0.5) * done * (1 - done))
		}
		return filter(syllable, peak(uniform(random, 400, 1000), 3, 15), peak(uniform(random, 1000, 2400), 4, 15), peak(uniform(random, 2400, 4000), 4, 10))
	})
}

// scatter starts sounds of varied level at random times, so many seconds apart on average.
func scatter(random *rand.Rand, length int, apart float64, sound func() []float32) []float32 {
	noise := make([]float32, length)
	for at := random.IntN(1 + min(count(apart), length/2)); at < length; at += count(apart * random.ExpFloat64()) {
		next := sound()
		add(noise[at:], next, 4*random.NormFloat64()-Level(next))
	}
	return noise
}
