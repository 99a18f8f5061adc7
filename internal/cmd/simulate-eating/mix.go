package main

import "math"

// mix adds chewing that is so many decibels weaker than the speech. It starts at a place that the
// seed picks, and loops.
func mix(speech, chewing []float32, seed uint64, decibels float64) []float32 {
	if len(chewing) == 0 {
		return speech
	}
	start := int(seed % uint64(len(chewing)))
	mixed := make([]float32, len(speech))
	for i := range mixed {
		mixed[i] = chewing[(start+i)%len(chewing)]
	}
	var gain float32
	if noise := energy(mixed); noise > 0 {
		gain = float32(math.Sqrt(energy(speech)/noise) * math.Pow(10, -decibels/20))
	}
	for i, sample := range speech {
		mixed[i] = sample + gain*mixed[i]
	}
	return mixed
}

func energy(samples []float32) (sum float64) {
	for _, sample := range samples {
		sum += float64(sample) * float64(sample)
	}
	return sum
}
