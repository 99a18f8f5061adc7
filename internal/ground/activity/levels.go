package activity

import (
	"math"
	"slices"
)

const (
	rate = 16000
	// Levels are measured in frames of 10 ms.
	frameSize = rate / 100
	// silence is the power of one step of 16-bit audio, below which nothing counts as sound.
	silence = 1e-9
)

// frameLevels returns the level in decibels of each frame with its two neighbours. It first turns down what
// is below 300 Hz: hum and rumble hide quiet sounds, and are not steady over so short a time.
func frameLevels(samples []float32) []float64 {
	const pole = 0.89
	var powers []float64
	var previous, high float64
	for frame := range slices.Chunk(samples, frameSize) {
		var energy float64
		for _, sample := range frame {
			high, previous = pole*high+float64(sample)-previous+1e-25, float64(sample)
			energy += high * high
		}
		powers = append(powers, energy/frameSize)
	}
	levels := make([]float64, len(powers))
	for i := range levels {
		levels[i] = decibels(mean(powers[max(0, i-1):min(len(powers), i+2)]) + silence/100)
	}
	return levels
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

func decibels(power float64) float64 { return 10 * math.Log10(power) }

// stretch is some frames in a row, with the highest and lowest of their levels.
type stretch struct {
	first, end  int
	top, bottom float64
}

// stretchesOf returns every stretch of a length, in order.
func stretchesOf(levels []float64, length int) []stretch {
	stretches := make([]stretch, len(levels))
	for i, level := range levels {
		stretches[i] = stretch{i, i + 1, level, level}
	}
	for grown := 1; grown < length; { // by joining each to a later one, which at best doubles it
		step := min(grown, length-grown)
		for i := range max(0, len(stretches)-step) {
			own, later := stretches[i], stretches[i+step]
			stretches[i] = stretch{own.first, later.end, max(own.top, later.top), min(own.bottom, later.bottom)}
		}
		stretches, grown = stretches[:max(0, len(stretches)-step)], grown+step
	}
	return stretches
}

// isSteadyBelow reports whether the stretch lies well below a loud level, and varies little.
func (s stretch) isSteadyBelow(loud float64) bool {
	// At minDepth decibels below, it may vary by steady decibels, and for each decibel deeper by slack more.
	const minDepth, steady, slack = 12, 4, 0.25
	depth := loud - s.top
	return depth >= minDepth && s.top-s.bottom <= steady+slack*(depth-minDepth)
}

func (s stretch) mark(frames []bool) {
	for i := s.first; i < s.end; i++ {
		frames[i] = true
	}
}
