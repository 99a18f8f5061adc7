package degrade

import (
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"soundbite/internal/ground/dft"
)

// channel imitates a line and its lossy codec. It keeps a band of each short spectrum, and rounds that
// to steps that follow the loudness nearby, which leaves holes and noise under the signal as codecs do.
func channel(random *rand.Rand, samples []float32) []float32 {
	const size, hop, band = 512, 256, 16
	low, high := logUniform(random, 30, 200), uniform(random, 4000, 8000)
	if chance(random, 0.75) {
		low, high = uniform(random, 100, 400), uniform(random, 3300, 4000)
	}
	coarseness := logUniform(random, 0.2, 2)
	var window [size]float64
	for i := range window {
		window[i] = math.Sin(math.Pi * (float64(i) + 0.5) / size)
	}
	padded := filter(slices.Concat(make([]float32, hop), samples, make([]float32, size)), highPass(low), highPass(low))
	frame, kept, out := make([]complex128, size), make([]complex128, int(high*size/rate)), make([]float32, len(padded))
	place := func(bin int) uint16 { return bits.Reverse16(uint16(bin)) / (1 << 16 / size) }
	for first := 0; first+size <= len(padded); first += hop {
		for i, weight := range window {
			frame[i] = complex(weight*float64(padded[first+i]), 0)
		}
		dft.Forward(frame)
		for bin := range kept {
			kept[bin] = frame[place(bin)]
		}
		for bins := range slices.Chunk(kept, band) {
			quantise(bins, coarseness)
		}
		clear(frame)
		for bin, value := range kept {
			frame[place(bin)] = value
		}
		dft.Inverse(frame)
		for i, value := range frame {
			out[first+i] += float32(window[i] * 2 * real(value) / size) // twice, for the negative frequencies
		}
	}
	return out[hop : hop+len(samples)]
}

// quantise rounds values to a step of so many times their RMS.
func quantise(values []complex128, coarseness float64) {
	var energy float64
	for _, value := range values {
		energy += real(value * cmplx.Conj(value))
	}
	step := coarseness*math.Sqrt(energy/float64(len(values))) + 1e-20
	for i, value := range values {
		values[i] = complex(step*math.RoundToEven(real(value)/step), step*math.RoundToEven(imag(value)/step))
	}
}
