package audio

import (
	"errors"
	"fmt"
)

// loudest is 30 dB over full level. A float recorder's overloads stay below it, and samples in the
// range of int16 pass it unless they never reach -60 dB.
const loudest = 32

// CheckSamples refuses samples that are NaN or infinite, or that are not on a scale where full level is 1.
// Whatever this package decodes has passed it.
func CheckSamples(samples []float32) error {
	for _, sample := range samples {
		switch {
		case -loudest <= sample && sample <= loudest:
		case sample-sample != 0:
			return errors.New("a sample is NaN or infinite (export the audio again)")
		default:
			return fmt.Errorf("the samples are at the wrong scale: one is %.6g, and full level is 1 "+
				"(divide floats that were 16-bit integers by 32768)", sample)
		}
	}
	return nil
}
