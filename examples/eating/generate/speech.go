package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A voice is a glottal source and the size of a vocal tract.
type voice struct {
	name         string
	pitchHz      float64
	formantScale float64
	breathiness  float64
	syllableRate float64 // per second, with an empty mouth
}

var voices = []voice{
	{"voice1", 102, 0.95, 0.02, 4.8},
	{"voice2", 205, 1.15, 0.05, 5.2},
	{"voice3", 124, 1.00, 0.04, 5.5},
	{"voice4", 232, 1.19, 0.03, 4.7},
	{"voice5", 146, 1.04, 0.06, 5.0},
	{"voice6", 183, 1.11, 0.02, 5.4},
}

// Formants in Hz of /i e a o u/, and of the neutral vowel that a full mouth pulls them towards.
var (
	vowels = [][4]float64{
		{280, 2250, 2950, 3600}, {420, 1950, 2600, 3500}, {730, 1200, 2500, 3500},
		{450, 850, 2450, 3400}, {310, 780, 2300, 3300},
	}
	neutralVowel = [4]float64{480, 1400, 2450, 3450}
)

// speak returns random consonant-vowel syllables at unit RMS. Spontaneous speech hesitates.
func speak(random *rand.Rand, v voice, c condition, length int, spontaneous bool) []float64 {
	speech := make([]float64, length)
	for at := samplesIn(between(random, 0.03, 0.12)); at < length; {
		syllable := between(random, 0.75, 1.3) / (v.syllableRate * c.tempo)
		declination := 1.1 - 0.2*float64(at)/float64(length)
		consonant := noiseBurst(random, 0.3*syllable, between(random, 2500, 6000), 1500)
		mix(speech, at, consonant, between(random, 0, 0.3))
		at += len(consonant) * 3 / 4
		nucleus := vowel(random, v, c, 0.75*syllable, v.pitchHz*declination)
		mix(speech, at, nucleus, between(random, 0.6, 1.2))
		at += len(nucleus)
		if spontaneous && random.Float64() < 0.25 {
			at += samplesIn(between(random, 0.1, 0.35))
		}
	}
	return normalised(speech)
}

// vowel passes a pulse train with a gliding pitch through four formant resonators.
func vowel(random *rand.Rand, v voice, c condition, seconds, pitchHz float64) []float64 {
	sound := make([]float64, samplesIn(seconds))
	glide, phase := between(random, -0.15, 0.15), 0.0
	for i := range sound {
		progress := float64(i) / float64(len(sound))
		phase += pitchHz * (1 + glide*progress + 0.05*random.NormFloat64()) / sampleRate
		pulse := math.Floor(phase)
		phase -= pulse
		sound[i] = (pulse + v.breathiness*0.3*random.NormFloat64()) * math.Sqrt(math.Sin(math.Pi*progress))
	}
	for i, hz := range vowels[random.IntN(len(vowels))] {
		hz += c.fullness * (neutralVowel[i] - hz)
		resonate(sound, hz*v.formantScale, (70+40*float64(i))*(1+2*c.fullness))
	}
	floats.AddConst(-floats.Sum(sound)/float64(len(sound)), sound)
	return normalised(sound)
}
