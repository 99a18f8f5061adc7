package degrade

import (
	"math"
	"math/cmplx"
	"sync"
)

// With gonum's general FFT, a copy took half as long to make as to encode. Convolution needs no order among
// the frequencies, so the transforms here leave them bit-reversed, and are several times as fast.
const (
	blockSize   = 1 << 15
	maxResponse = blockSize / 2
)

// convolve returns as much of the convolution as there are samples, by overlap-add.
func convolve(samples, response []float32) []float32 {
	gains, block := make([]complex128, blockSize), make([]complex128, blockSize)
	for i, value := range response {
		gains[i] = complex(float64(value)/blockSize, 0)
	}
	transform(gains)
	// Two runs of samples go through at once, as real and imaginary parts.
	step := blockSize - len(response)
	in, out := make([]float32, len(samples)+2*step), make([]float32, len(samples)+2*blockSize)
	copy(in, samples)
	for first := 0; first < len(samples); first += 2 * step {
		clear(block[step:])
		for i := range step {
			block[i] = complex(float64(in[first+i]), float64(in[first+step+i]))
		}
		transform(block)
		for i, gain := range gains {
			block[i] *= gain
		}
		invert(block)
		for i, value := range block {
			out[first+i] += float32(real(value))
			out[first+step+i] += float32(imag(value))
		}
	}
	return out[:len(samples)]
}

// twiddles holds those of a transform of size 2n from index n on.
var twiddles = sync.OnceValue(func() []complex128 {
	w := make([]complex128, blockSize)
	for n := 1; n < blockSize; n *= 2 {
		for k := range n {
			w[n+k] = cmplx.Rect(1, -math.Pi*float64(k)/float64(n))
		}
	}
	return w
})

// transform is the DFT in place, by decimation in frequency.
func transform(x []complex128) {
	w := twiddles()
	for n := len(x) / 2; n >= 1; n /= 2 {
		for first := 0; first < len(x); first += 2 * n {
			low, high := x[first:][:n], x[first+n:][:n]
			for k, twiddle := range w[n:][:n] {
				low[k], high[k] = low[k]+high[k], (low[k]-high[k])*twiddle
			}
		}
	}
}

// invert undoes transform, but for a factor of len(x).
func invert(x []complex128) {
	w := twiddles()
	for n := 1; n < len(x); n *= 2 {
		for first := 0; first < len(x); first += 2 * n {
			low, high := x[first:][:n], x[first+n:][:n]
			for k, twiddle := range w[n:][:n] {
				turned := high[k] * cmplx.Conj(twiddle)
				low[k], high[k] = low[k]+turned, low[k]-turned
			}
		}
	}
}
