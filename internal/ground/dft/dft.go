// Package dft takes power spectra of one size. gonum's general FFT would take longer than all else that
// is done with a frame, so this is a radix-4 one for that size alone.
package dft

import (
	"math"
	"math/cmplx"
)

// Size is the length of a frame, and Bins that of its spectrum.
const (
	Size  = 512
	Bins  = Size/2 + 1
	pairs = Size / 2 // a power of 4
)

var twiddles = func() (w [Size]complex128) {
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
		from := 2 * int(reverseBase4(uint8(i)))
		z[i] = complex(x[from], x[from+1])
	}
	for quarter := 1; quarter < pairs; quarter *= 4 {
		butterflies(&z, quarter)
	}
	for k := range pairs/2 + 1 {
		low, high := z[k], cmplx.Conj(z[(pairs-k)%pairs])
		even, odd := low+high, timesMinusI(low-high)*twiddles[k]
		power[k], power[pairs-k] = squared(even+odd)/4, squared(even-odd)/4
	}
}

// butterflies merges each four neighbouring transforms of length quarter into one. Indices of
// type uint8 need no bounds checks.
func butterflies(z *[pairs]complex128, quarter int) {
	stride, q := Size/(4*quarter), uint8(quarter)
	for k := range quarter {
		w1, w2, w3 := twiddles[k*stride], twiddles[2*k*stride], twiddles[3*k*stride]
		for first := k; first < pairs; first += 4 * quarter {
			i := uint8(first)
			a, b, c, d := z[i], z[i+q], z[i+2*q], z[i+3*q]
			if k > 0 {
				b, c, d = b*w1, c*w2, d*w3
			}
			evenSum, evenGap, oddSum, oddGap := a+c, a-c, b+d, timesMinusI(b-d)
			z[i], z[i+q], z[i+2*q], z[i+3*q] = evenSum+oddSum, evenGap+oddGap, evenSum-oddSum, evenGap-oddGap
		}
	}
}

func reverseBase4(i uint8) uint8 {
	i = i<<4 | i>>4
	return i&0x33<<2 | i>>2&0x33
}

func timesMinusI(z complex128) complex128 {
	return complex(imag(z), -real(z))
}

func squared(z complex128) float64 {
	return real(z)*real(z) + imag(z)*imag(z)
}
