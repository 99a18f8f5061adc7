// Package activity tells sound from dead air. It knows nothing of speech, as chewing, coughs and
// sustained vowels are signal too. Samples are at encoder.SampleRate.
package activity

import (
	"math"
	"slices"

	"soundbite/encoder"
)

// Version rises when any result of this package changes, so that cached features are not reused.
const Version = 2

const (
	rate = encoder.SampleRate
	// Levels are measured in frames of 10 ms.
	frameSize = rate / 100
	// silence is the power of one step of 16-bit audio, below which nothing counts as sound.
	silence = 1e-9

	// A pause is at least minPause frames long, and margin frames of it stay beside each sound.
	minPause = 30
	margin   = 5
	// A knock or a slammed door, of fewer frames than this, does not set the level of the loud frames.
	briefest = 10
	// A stretch may be a pause from minDepth decibels below the loud frames, if its level varies by at most
	// steady decibels. For each decibel deeper it may vary by slack more, and from maxDepth by any amount.
	minDepth, maxDepth = 12, 45
	steady, slack      = 4, 0.25
)

// Cut shortens each pause to 0.1 s, or 0.05 s at either end. It returns the samples themselves if they have
// no pause, and otherwise a copy.
func Cut(samples []float32) []float32 { return CutInto(nil, samples) }

// CutInto is Cut with any copy made in room, as far as that lasts.
func CutInto(room, samples []float32) []float32 {
	dead := deadFrames(samples)
	if !slices.Contains(dead, true) {
		return samples
	}
	kept := room[:0]
	joining := false
	for i := range dead {
		frame := samples[i*frameSize : min((i+1)*frameSize, len(samples))]
		if !slices.Contains(dead[max(0, i-margin):min(len(dead), i+margin+1)], false) {
			if !joining && len(kept) > 0 {
				kept, joining = append(kept, frame...), true
			}
			continue
		}
		if joining {
			crossfade(kept[len(kept)-frameSize:], frame)
		} else {
			kept = append(kept, frame...)
		}
		joining = false
	}
	return kept
}

// crossfade turns the first frame gradually into the second, so that a cut makes no click.
func crossfade(from, to []float32) {
	for i := range to {
		from[i] += (to[i] - from[i]) * float32(i) / frameSize
	}
}

// deadFrames marks the frames that lie in a pause.
func deadFrames(samples []float32) []bool {
	levels := frameLevels(samples)
	dead := make([]bool, len(levels))
	if len(levels) <= minPause {
		return dead
	}
	loud := slices.Sorted(slices.Values(levels))[len(levels)-max(briefest, len(levels)/100)]
	for first := 0; first+minPause <= len(levels); first++ {
		stretch := levels[first : first+minPause]
		top := slices.Max(stretch)
		if depth := loud - top; depth >= maxDepth || depth >= minDepth && top-slices.Min(stretch) <= steady+slack*(depth-minDepth) {
			for i := range stretch {
				dead[first+i] = true
			}
		}
	}
	return dead
}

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
