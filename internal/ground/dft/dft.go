// Package dft is a fast Fourier transform for powers of two. With gonum's general one, a frame's spectrum would take
// longer than all else that is done with the frame (see the benchmarks).
package dft

import (
	"math"
	"math/bits"
	"math/cmplx"
)

// Size is the length of a frame, and Bins that of its spectrum.
const (
	Size  = 512
	Bins  = Size/2 + 1
	pairs = Size / 2 // as many as a byte has values
)

var twiddles = func() (w [Bins]complex128) {
	for k := range w {
		w[k] = cmplx.Rect(1, -2*math.Pi*float64(k)/Size)
	}
	return w
}()

// Power sets power[k] to |X[k]|², where X is the unnormalised DFT of x. It transforms the even
// and odd samples together, as real and imaginary parts, and then separates them.
func Power(power *[Bins]float64, x *[Size]float64) {
	var z [pairs]complex128
	for i := range z {
		z[i] = complex(x[2*i], x[2*i+1])
	}
	Forward(z[:])
	for k := range pairs/2 + 1 {
		low, high := z[bits.Reverse8(uint8(k))], cmplx.Conj(z[bits.Reverse8(uint8(pairs-k))])
		even, odd := low+high, timesMinusI(low-high)*twiddles[k]
		power[k], power[pairs-k] = squared(even+odd)/4, squared(even-odd)/4
	}
}

func squared(z complex128) float64 {
	return real(z)*real(z) + imag(z)*imag(z)
}
