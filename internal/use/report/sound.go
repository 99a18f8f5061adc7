package report

import (
	"math"

	"soundbite/acoustic"
	"soundbite/internal/format/wav"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// Listener returns a clip's samples at acoustic.SampleRate, or nil if it cannot.
type Listener func(prediction.Row) []float32

// secondsPlayed keeps ten clips within 2 MB.
const secondsPlayed = 4

// playable returns a clip's loudest seconds, at full scale, as a WAV file. It is nil if there are none.
func playable(samples []float32) []byte {
	samples = loudest(samples, secondsPlayed*acoustic.SampleRate)
	if len(samples) == 0 {
		return nil
	}
	peak := 1e-4
	for _, sample := range samples {
		peak = max(peak, math.Abs(float64(sample)))
	}
	whole := lists.Map(samples, func(sample float32) int16 { return int16(float64(sample) / peak * 0.9 * math.MaxInt16) })
	return wav.Encode16(whole, acoustic.SampleRate)
}

func loudest(samples []float32, length int) []float32 {
	var gain, best float64
	start := 0
	for i := length; i < len(samples); i++ {
		gain += float64(samples[i]*samples[i] - samples[i-length]*samples[i-length])
		if gain > best {
			best, start = gain, i-length+1
		}
	}
	return samples[start:min(start+length, len(samples))]
}
