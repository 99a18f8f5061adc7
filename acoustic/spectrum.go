package acoustic

import (
	"math"

	"github.com/mjibson/go-dsp/window"
	"gonum.org/v1/gonum/floats"

	"soundbite/matrix"

	"soundbite/internal/ground/dft"
)

const fftSize, bins = dft.Size, dft.Bins

const (
	binHz = float64(SampleRate) / fftSize

	// powerFloor, about the noise of 16-bit audio in one bin, keeps logarithms finite.
	powerFloor = 1e-12
)

var frameWindow = window.Hamming(frameLength)

// An analyser computes power spectra of frames as long as its window.
type analyser struct {
	window   []float64
	padded   [fftSize]float64
	spectrum [bins]float64
}

func newAnalyser(window []float64) *analyser {
	scale := math.Sqrt(2 / (fftSize * floats.Dot(window, window)))
	return &analyser{window: floats.ScaleTo(make([]float64, len(window)), scale, window)}
}

// power returns a spectrum that sums to the frame's mean square. The next call overwrites it.
func (a *analyser) power(frame []float64) *[bins]float64 {
	floats.MulTo(a.padded[:len(frame)], frame, a.window)
	dft.Power(&a.spectrum, &a.padded)
	return &a.spectrum
}

// Spectrogram returns a clip's [frames, 257] power spectra in dB re full scale, no lower than -120.
// The bins run evenly from 0 Hz to half of [SampleRate].
func Spectrogram(samples []float32) matrix.Dense {
	spectrogram := matrix.New(Frames(len(samples)), bins)
	spectrum := newAnalyser(frameWindow)
	frame := make([]float64, frameLength)
	for t := range spectrogram.Rows {
		row := spectrogram.Row(t)
		for k, power := range spectrum.power(excerpt(frame, samples, t*frameStep)) {
			row[k] = float32(decibels(power))
		}
	}
	return spectrogram
}

func decibels(power float64) float64 {
	return decibelsPerBit * log2(power+powerFloor)
}
