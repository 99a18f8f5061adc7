package activity

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"soundbite/internal/ground/dft"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"
)

const (
	// A recording is judged in blocks of 3 s.
	blockSize = 3 * rate
	// Bursts are sought in spectra of 64 ms, and tones in spectra of half a second.
	burstSize, toneSize = 1024, 8000
	// A burst stands minBurst decibels above its surroundings in time, and a tone minTone above those in frequency.
	minBurst, minTone = 6, 17
)

// HasSignal reports whether there is more to hear than silence, steady noise and mains hum: a sound that
// comes and goes, or a tone. Under half a second is too short to tell, and has signal unless it is silent.
func (r Rule) HasSignal(samples []float32) bool {
	if len(samples) < toneSize {
		return len(samples) > 0 && slices.Max(frameLevels(samples)) > decibels(silence)
	}
	for first := 0; ; first += blockSize - 2*toneSize {
		block := samples[max(0, min(first, len(samples)-blockSize)):min(first+blockSize, len(samples))]
		if hasBurst(block) || r.hasTone(block) {
			return true
		}
		if first+blockSize >= len(samples) {
			return false
		}
	}
}

// analyser computes power spectra of one size.
type analyser struct {
	window     []float64
	transforms sync.Pool
}

var burstSpectra, toneSpectra = newAnalyser(burstSize, ofPowerOfTwo), newAnalyser(toneSize, ofAnySize)

func newAnalyser(size int, newTransform func(size int) powerTransform) *analyser {
	return &analyser{window.NewValues(window.Hann, size), sync.Pool{New: func() any { return newTransform(size) }}}
}

// powerTransform writes a frame's power spectrum. It has room of its own, so it serves one caller at a time.
type powerTransform func(power, frame []float64)

func ofPowerOfTwo(size int) powerTransform {
	pairs := make([]complex128, size/2)
	return func(power, frame []float64) {
		for i := range pairs {
			pairs[i] = complex(frame[2*i], frame[2*i+1])
		}
		dft.PowerOfPairs(power, pairs)
	}
}

func ofAnySize(size int) powerTransform {
	fft, bins := fourier.NewFFT(size), make([]complex128, size/2+1)
	return func(power, frame []float64) {
		for i, bin := range fft.Coefficients(bins, frame) {
			power[i] = real(bin * cmplx.Conj(bin))
		}
	}
}

// of returns a spectrum every hop samples, scaled so that each bin of white noise has the noise's power.
// None is below silence, nor so far below the strongest that a codec would drop it now and then.
func (a *analyser) of(samples []float32, hop int) (spectra [][]float64) {
	const hannPower, dynamicRange = 0.375, 1e6
	transform := a.transforms.Get().(powerTransform)
	defer a.transforms.Put(transform)
	frame, scale := make([]float64, len(a.window)), 1/(hannPower*float64(len(a.window)))
	for ; len(samples) >= len(frame); samples = samples[hop:] {
		for i, weight := range a.window {
			frame[i] = weight * float64(samples[i])
		}
		spectrum := make([]float64, len(frame)/2+1)
		transform(spectrum, frame)
		floats.Scale(scale, spectrum)
		floats.AddConst(silence+floats.Max(spectrum[3:])/dynamicRange, spectrum) // the first bins hold any offset
		spectra = append(spectra, spectrum)
	}
	return spectra
}

// hasBurst reports whether some band gets louder for less than half a second. A step from one steady
// noise to another is no burst.
func hasBurst(samples []float32) bool {
	const hop, span = burstSize / 2, toneSize/(burstSize/2) - 2
	spectra := burstSpectra.of(samples, hop)
	// Each bin is weighed against its own mean, so that noise of any colour varies as little as white noise.
	means := make([]float64, len(spectra[0]))
	for _, spectrum := range spectra {
		floats.Add(means, spectrum)
	}
	for _, band := range [][2]int{{100, 1100}, {1100, 2400}, {2400, 4400}, {4400, 7600}} {
		levels := make([]float64, len(spectra))
		for t, spectrum := range spectra {
			for i := band[0] * burstSize / rate; i < band[1]*burstSize/rate; i++ {
				levels[t] += spectrum[i] / means[i]
			}
			levels[t] = decibels(levels[t])
		}
		if highestBump(levels, span) >= minBurst {
			return true
		}
	}
	return false
}

// highestBump returns how far a value rises above the highest floor that holds for span values around it:
// the top-hat transform of mathematical morphology.
func highestBump(values []float64, span int) (highest float64) {
	for i, value := range values {
		floor := math.Inf(-1)
		for first := max(0, i-span+1); first <= min(i, len(values)-span); first++ {
			floor = max(floor, slices.Min(values[first:first+span]))
		}
		highest = max(highest, value-floor)
	}
	return highest
}

// ofPart returns the spectrum of samples that may be fewer than the analyser's size, on no particular scale.
func (a *analyser) ofPart(samples []float32) []float64 {
	padded := make([]float32, len(a.window))
	offset := (len(padded) - len(samples)) / 2
	for i, sample := range samples {
		// A window of their own length takes the place of the middle of the analyser's.
		padded[offset+i] = sample * float32(a.window[i*len(padded)/len(samples)]/max(a.window[offset+i], 1e-9))
	}
	return a.of(padded, len(padded))[0]
}
