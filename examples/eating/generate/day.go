package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A scene is a part of the long recording. Without a food, no one eats.
type scene struct {
	seconds        float64
	talk, knocking bool
	food           string
}

var day = []scene{
	{seconds: 30, talk: true},
	{seconds: 15},
	{seconds: 60, food: "Crisp"},
	{seconds: 40, knocking: true},
	{seconds: 20},
	{seconds: 75, talk: true},
	{seconds: 90, talk: true, food: "Biscuit"},
	{seconds: 30, talk: true},
}

// writeDay writes the long recording, and its true meals as Audacity's labels.
func writeDay(folder string) error {
	random := rand.New(rand.NewPCG(seed, 1))
	var samples []float64
	var meals []byte
	for _, s := range day {
		if s.food != "" {
			start := float64(len(samples)) / sampleRate
			meals = fmt.Appendf(meals, "%.1f\t%.1f\tmeal\n", start, start+s.seconds)
		}
		samples = append(samples, s.record(random)...)
	}
	if err := os.WriteFile(filepath.Join(folder, "day.txt"), meals, 0o600); err != nil {
		return err
	}
	return encode(filepath.Join(folder, "day.m4a"), samples, "-c:a", "aac", "-b:a", "24k")
}

func (s scene) record(random *rand.Rand) []float64 {
	sound := make([]float64, samplesIn(s.seconds))
	if s.talk {
		repeat(random, sound, 0.3, 2.5, func() []float64 {
			return speak(random, voices[random.IntN(len(voices))], conditions[0], samplesIn(between(random, 1, 4)), true)
		})
	}
	if s.knocking {
		repeat(random, sound, 0.2, 2, func() []float64 { return noiseBurst(random, 0.12, between(random, 150, 400), 100) })
	}
	if s.food != "" {
		food := conditions[slices.IndexFunc(conditions, func(c condition) bool { return c.label == s.food })]
		repeat(random, sound, 1, 5, func() []float64 {
			mouthful := make([]float64, samplesIn(between(random, 8, 16)))
			chew(random, food.varied(random), mouthful)
			floats.Scale(0.4, mouthful)
			return mouthful
		})
	}
	for i := range sound {
		sound[i] = 0.06 * (sound[i] + 0.01*random.NormFloat64())
	}
	return sound
}

// repeat adds one sound after another, with pauses of so many seconds.
func repeat(random *rand.Rand, sound []float64, shortest, longest float64, next func() []float64) {
	for at := 0; at < len(sound); {
		part := next()
		mix(sound, at, part, 1)
		at += len(part) + samplesIn(between(random, shortest, longest))
	}
}
