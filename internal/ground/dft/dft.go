// Package dft is a fast Fourier transform for powers of two. With gonum's general one, a frame's spectrum would take
// longer than all else that is done with the frame (see the benchmarks).
package dft

import (
	"math/bits"
	"math/cmplx"
)

// Size is the length of a frame, and Bins that of its spectrum.
const (
	Size = 512
	Bins = Size/2 + 1
)

// Power sets power[k] to |X[k]|², where X is the unnormalised DFT of x.
func Power(power *[Bins]float64, x *[Size]float64) {
	var pairs [Size / 2]complex128
	for i := range pairs {
		pairs[i] = complex(x[2*i], x[2*i+1])
	}
	PowerOfPairs(power[:], pairs[:])
}

// PowerOfPairs is Power for any power of two from 4 on. The even and odd samples come as the real and imaginary
// parts of pairs, which it transforms together, in place, and then separates.
func PowerOfPairs(power []float64, pairs []complex128) {
	Forward(pairs)
	count := len(pairs)
	shift := bits.LeadingZeros16(uint16(count - 1))
	at := func(k int) complex128 { return pairs[bits.Reverse16(uint16(k)<<shift)] }
	for k, turn := range turns()[count/2 : count] {
		low, high := at(k), cmplx.Conj(at(count-k))
		even, odd := low+high, timesMinusI(low-high)*turn[0]
		power[k], power[count-k] = squared(even+odd)/4, squared(even-odd)/4
	}
	power[count/2] = squared(at(count / 2))
}

func squared(z complex128) float64 {
	return real(z)*real(z) + imag(z)*imag(z)
}
