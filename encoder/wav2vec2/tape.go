package wav2vec2

import (
	"math"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
)

// tape is the audio of a pass, end to end. It is divided into slots of one frame's hop, and each
// window starts on a new slot, so that the convolutions can run along all of it. Frames that
// straddle two windows are dropped afterwards.
type tape struct {
	samples []float32
	// slots is the number of slots of each window.
	slots []int
	// owners is each slot's window, and patches how many of the first convolution's patches start in
	// the slot and lie wholly in that window's audio.
	owners, patches []int
}

// newTape ends the tape with spare slots of silence.
func newTape(pass transformer.Pass, c config, spare int) tape {
	var t tape
	hop := c.hop()
	for i, window := range pass {
		t.slots = append(t.slots, encoder.CeilDiv(len(window.Samples), hop))
		patches := (len(window.Samples)-c.Kernels[0])/c.Strides[0] + 1
		for slot := range t.slots[i] {
			t.owners, t.patches = append(t.owners, i), append(t.patches, patches-slot*hop/c.Strides[0])
		}
	}
	t.owners, t.patches = append(t.owners, make([]int, spare)...), append(t.patches, make([]int, spare)...)
	t.samples = make([]float32, len(t.owners)*hop+c.Kernels[0]-c.Strides[0])
	rest := t.samples
	for i, window := range pass {
		if copied := rest[:copy(rest, window.Samples)]; c.Input.Normalize {
			standardize(copied)
		}
		rest = rest[t.slots[i]*hop:]
	}
	return t
}

func standardize(samples []float32) {
	const epsilon = 1e-7
	var sum, squares float64
	for _, sample := range samples {
		sum, squares = sum+float64(sample), squares+float64(sample)*float64(sample)
	}
	count := float64(len(samples))
	mean := sum / count
	scale := 1 / math.Sqrt(max(0, squares/count-mean*mean)+epsilon)
	for i, sample := range samples {
		samples[i] = float32((float64(sample) - mean) * scale)
	}
}
