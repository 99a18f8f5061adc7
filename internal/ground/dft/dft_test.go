package dft

import (
	"math/bits"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/mjibson/go-dsp/fft"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/dsp/fourier"

	"soundbite/internal/testenv"
)

func TestPowerMatchesGonumAndGoDSP(t *testing.T) {
	var x [Size]float64
	for i, sample := range testenv.Noise(1, Size) {
		x[i] = float64(sample)
	}
	var power [Bins]float64
	Power(&power, &x)
	for _, reference := range [][]complex128{fourier.NewFFT(Size).Coefficients(nil, x[:]), fft.FFTReal(x[:])} {
		for k := range power {
			require.InEpsilon(t, squared(reference[k]), power[k], 1e-10, "bin %d", k)
		}
	}
}

func TestPowerOfPairsMatchesGonum(t *testing.T) {
	for _, size := range []int{4, 8, 1024, MaxLength} {
		pairs, power, x := complexNoise(size/2), make([]float64, size/2+1), []float64{}
		for _, pair := range pairs {
			x = append(x, real(pair), imag(pair))
		}
		PowerOfPairs(power, pairs)
		for k, want := range fourier.NewFFT(size).Coefficients(nil, x) {
			require.InEpsilon(t, squared(want), power[k], 1e-9, "bin %d of %d", k, size)
		}
	}
}

func complexNoise(length int) []complex128 {
	parts, x := testenv.Noise(1, 2*length), make([]complex128, length)
	for i := range x {
		x[i] = complex(float64(parts[2*i]), float64(parts[2*i+1]))
	}
	return x
}

func TestForwardMatchesGonumAndInverseUndoesIt(t *testing.T) {
	for _, power := range []int{0, 1, 2, 3, 4, 7, 15} {
		x := complexNoise(1 << power)
		want, got := fourier.NewCmplxFFT(len(x)).Coefficients(nil, x), slices.Clone(x)
		Forward(got)
		for k := range want {
			require.Less(t, cmplx.Abs(want[k]-got[bits.Reverse(uint(k))>>(bits.UintSize-power)]), 1e-9, "bin %d of %d", k, len(x))
		}
		Inverse(got)
		for i := range x {
			require.Less(t, cmplx.Abs(x[i]-got[i]/complex(float64(len(x)), 0)), 1e-12, "sample %d of %d", i, len(x))
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	var frame [Size]float64
	b.Run("dft", func(b *testing.B) {
		var power [Bins]float64
		for b.Loop() {
			Power(&power, &frame)
		}
	})
	b.Run("gonum", func(b *testing.B) {
		transform, spectrum := fourier.NewFFT(Size), make([]complex128, Bins)
		for b.Loop() {
			transform.Coefficients(spectrum, frame[:])
		}
	})
}

func BenchmarkLongest(b *testing.B) {
	x := make([]complex128, MaxLength)
	b.Run("dft", func(b *testing.B) {
		for b.Loop() {
			Forward(x)
		}
	})
	b.Run("gonum", func(b *testing.B) {
		transform := fourier.NewCmplxFFT(MaxLength)
		for b.Loop() {
			transform.Coefficients(x, x)
		}
	})
}
