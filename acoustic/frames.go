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
