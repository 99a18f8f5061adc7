package dft

import (
	"math"
	"math/bits"
	"math/cmplx"
	"sync"
)

// MaxLength is the longest transform.
const MaxLength = 1 << 15

// turns holds e^(-2πik/4n) and its square and cube, which a stage that cuts 4n values in four needs, at index n+k.
var turns = sync.OnceValue(func() [][3]complex128 {
	w := make([][3]complex128, MaxLength/2)
	for n := 1; n <= MaxLength/4; n *= 2 {
		for k := range n {
			for power := range 3 {
				w[n+k][power] = cmplx.Rect(1, -2*math.Pi*float64(k*(power+1))/float64(4*n))
			}
		}
	}
	return w
})

// Forward replaces x, whose length is a power of two, by its unnormalised DFT. Each frequency lands at the index
// that has its bits reversed, which does not matter to a convolution.
func Forward(x []complex128) {
	w, n := turns(), len(x)/4
	for ; n > 1; n /= 4 {
		for first := 0; first < len(x); first += 4 * n {
			a, b, c, d, w := x[first:][:n], x[first+n:][:n], x[first+2*n:][:n], x[first+3*n:][:n], w[n:][:n]
			for k := range n {
				p, q, r, s := split(a[k], b[k], c[k], d[k])
				a[k], b[k], c[k], d[k] = p, q*w[k][1], r*w[k][0], s*w[k][2]
			}
		}
	}
	if n == 0 {
		splitPairs(x)
		return
	}
	for ; len(x) >= 4; x = x[4:] {
		x[0], x[1], x[2], x[3] = split(x[0], x[1], x[2], x[3])
	}
}

// Inverse undoes Forward, but for a factor of len(x).
func Inverse(x []complex128) {
	w, n := turns(), 1
	if bits.TrailingZeros(uint(len(x)))%2 == 1 {
		splitPairs(x)
		n = 2
	}
	for ; n < len(x); n *= 4 {
		for first := 0; first < len(x); first += 4 * n {
			a, b, c, d, w := x[first:][:n], x[first+n:][:n], x[first+2*n:][:n], x[first+3*n:][:n], w[n:][:n]
			for k := range n {
				q, r, s := b[k]*cmplx.Conj(w[k][1]), c[k]*cmplx.Conj(w[k][0]), d[k]*cmplx.Conj(w[k][2])
				// The inverse DFT of four values is the DFT with its frequencies 1 and 3 exchanged.
				a[k], c[k], d[k], b[k] = split(a[k], r, q, s)
			}
		}
	}
}

// split returns the DFT of four values, in the order 0, 2, 1, 3.
func split(a, b, c, d complex128) (_, _, _, _ complex128) {
	evenSum, evenGap, oddSum, oddGap := a+c, a-c, b+d, timesMinusI(b-d)
	return evenSum + oddSum, evenSum - oddSum, evenGap + oddGap, evenGap - oddGap
}

func splitPairs(x []complex128) {
	for ; len(x) >= 2; x = x[2:] {
		x[0], x[1] = x[0]+x[1], x[0]-x[1]
	}
}

func timesMinusI(z complex128) complex128 {
	return complex(imag(z), -real(z))
}
