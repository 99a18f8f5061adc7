package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A condition is what a food does to speech, and the noise of chewing it.
type condition struct {
	label     string
	tempo     float64 // speaking rate, relative to an empty mouth
	fullness  float64 // 0 to 1: how far vowels are centralised and damped
	muffleHz  float64 // low-pass cut-off
	chewRate  float64 // chews per second
	chewLevel float64 // relative to the speech
	chewHz    float64 // centre of the noise's spectrum
	cracks    float64 // bursts in one chew
}

var conditions = []condition{
	{"No_Food", 1.00, 0.02, 7000, 1.0, 0.01, 1500, 1},
	{"Apple", 0.85, 0.30, 3200, 1.8, 0.55, 2400, 6},
	{"Banana", 0.78, 0.60, 900, 1.4, 0.18, 700, 2},
	{"Biscuit", 0.88, 0.25, 3800, 2.2, 0.75, 3600, 10},
	{"Crisp", 0.94, 0.15, 5000, 2.5, 0.90, 5400, 14},
	{"Haribo", 0.68, 0.45, 1700, 1.2, 0.25, 1100, 1},
	{"Nectarine", 0.83, 0.38, 2300, 1.7, 0.35, 1800, 4},
}

// varied returns one mouthful of the food, so that neighbouring conditions overlap.
func (c condition) varied(random *rand.Rand) condition {
	for _, value := range []*float64{&c.fullness, &c.muffleHz, &c.chewRate, &c.chewLevel, &c.cracks} {
		*value *= between(random, 0.75, 1.3)
	}
	c.tempo *= between(random, 0.92, 1.08)
	c.chewHz *= between(random, 0.85, 1.15)
	return c
}

// record mixes speech, chewing and room noise, and sets a random peak level.
func record(random *rand.Rand, v voice, c condition, seconds float64, spontaneous bool) []float64 {
	sound := speak(random, v, c, samplesIn(seconds), spontaneous)
	muffle(sound, c.muffleHz)
	chew(random, c, sound)
	for i := range sound {
		sound[i] += 0.006 * random.NormFloat64()
	}
	floats.Scale(between(random, 0.4, 0.8)/floats.Norm(sound, math.Inf(1)), sound)
	return sound
}

// chew adds a cluster of short cracks for each closing of the jaw.
func chew(random *rand.Rand, c condition, sound []float64) {
	for at := samplesIn(between(random, 0, 0.5) / c.chewRate); at < len(sound); {
		for range int(math.Ceil(c.cracks)) {
			crack := noiseBurst(random, between(random, 0.004, 0.03), c.chewHz*between(random, 0.85, 1.15), c.chewHz/2)
			mix(sound, at+samplesIn(between(random, 0, 0.16)), crack, c.chewLevel*between(random, 0.3, 1))
		}
		at += samplesIn(between(random, 0.8, 1.2) / c.chewRate)
	}
}
