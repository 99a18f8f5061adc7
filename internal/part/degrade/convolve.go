package degrade

import "soundbite/internal/ground/dft"

const (
	blockSize   = dft.MaxLength
	maxResponse = blockSize / 2
)

// convolve returns as much of the convolution as there are samples, by overlap-add.
func convolve(samples, response []float32) []float32 {
	gains, block := make([]complex128, blockSize), make([]complex128, blockSize)
	for i, value := range response {
		gains[i] = complex(float64(value)/blockSize, 0)
	}
	dft.Forward(gains)
	// Two runs of samples go through at once, as real and imaginary parts.
	step := blockSize - len(response)
	in, out := make([]float32, len(samples)+2*step), make([]float32, len(samples)+2*blockSize)
	copy(in, samples)
	for first := 0; first < len(samples); first += 2 * step {
		clear(block[step:])
		for i := range step {
			block[i] = complex(float64(in[first+i]), float64(in[first+step+i]))
		}
		dft.Forward(block)
		for i, gain := range gains {
			block[i] *= gain
		}
		dft.Inverse(block)
		for i, value := range block {
			out[first+i] += float32(real(value))
			out[first+step+i] += float32(imag(value))
		}
	}
	return out[:len(samples)]
}
