// Package acoustic computes hand-designed speech features: mel filterbanks, 65 descriptors of each
// 10 ms frame, and a ComParE-style set of 6373 statistics of those descriptors over a clip.
//
// The set follows Tables 7 and 8 of Hantke et al. (2016). Its values are not interchangeable with
// openSMILE's. Audio is mono at [SampleRate], with full scale at ±1. Every function runs on the
// calling goroutine and is safe to call concurrently.
package acoustic

const (
	// SampleRate is the rate, in Hz, of the audio that the descriptors are defined on.
	SampleRate = 16000
	// MinSamples is the length of the shortest clip that has a frame.
	MinSamples = frameLength
	// Version changes whenever a descriptor's or a feature's value does.
	Version = 1

	frameLength  = SampleRate * 20 / 1000
	frameStep    = SampleRate * 10 / 1000
	frameSeconds = float64(frameStep) / SampleRate
)

// Frames returns the number of whole 20 ms frames, 10 ms apart, in a clip.
func Frames(samples int) int {
	if samples < MinSamples {
		return 0
	}
	return 1 + (samples-frameLength)/frameStep
}

// frameCentre returns the sample in the middle of frame t.
func frameCentre(t int) int {
	return t*frameStep + frameLength/2
}
