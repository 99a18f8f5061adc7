package dft

import (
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
