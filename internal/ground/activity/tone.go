package activity

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// Hertz: the width of a bin, and how high the harmonics of a voice and other tones are sought.
	binWidth                  = rate / toneSize
	highestVoice, highestTone = 3000, 7600
)

// peaksIn returns the frequencies of the spectral peaks of each half second.
func peaksIn(samples []float32, upTo int) (peaks []float64) {
	for _, spectrum := range toneSpectra.of(samples, toneSize/2) {
		peaks = append(peaks, peaksOf(spectrum, upTo)...)
	}
	return peaks
}

// peaksOf returns the frequencies at which a spectrum is minTone above the median of the band around.
func peaksOf(spectrum []float64, upTo int) (peaks []float64) {
	const (
		lowest, band = 40 / binWidth, 120 / binWidth
		// The window's side lobes are this far below the strongest peak.
		leakage = 30
	)
	highest := upTo / binWidth
	least, prominence := slices.Max(spectrum[lowest:highest])/math.Pow(10, leakage/10.0), math.Pow(10, minTone/10.0)
	for i := lowest; i < highest; i++ {
		if spectrum[i] < least {
			continue
		}
		reach, stronger, bar := min(band/2, i-2), 0, spectrum[i]/prominence
		for _, power := range spectrum[i-reach : i+reach+1] {
			if power > bar {
				stronger++
			}
		}
		if stronger <= reach {
			peaks = append(peaks, float64(i*binWidth))
		}
	}
	return peaks
}

// areMainsHarmonics reports whether all frequencies are harmonics of the mains, which strays little from 50 or 60 Hz.
func areMainsHarmonics(frequencies []float64) bool {
	const stray, step, tolerance = 0.3, 0.02, 5
	for _, nominal := range []float64{50, 60} {
		for mains := nominal - stray; mains <= nominal+stray; mains += step {
			isOff := func(hertz float64) bool { return math.Abs(math.Remainder(hertz, mains)) > tolerance }
			if !slices.ContainsFunc(frequencies, isOff) {
				return true
			}
		}
	}
	return false
}

// isHum reports whether the peaks of some samples, if any, are those of mains hum. A tone of 1 kHz or a vowel at
// 200 Hz is at a multiple of the mains too, but hum has the pitch of the mains itself. Some equipment buzzes at twice
// or three times that, as a man's voice may, and there only the level can decide.
func isHum(peaks []float64, samples []float32) bool {
	const faint = -35 // dB of full scale
	if len(peaks) == 0 {
		return true
	}
	if !areMainsHarmonics(peaks) {
		return false
	}
	pitch := commonPitch(peaks)
	return pitch <= 60 || pitch <= 180 && levelOf(samples) < faint
}

// commonPitch returns the highest multiple of 50 or 60 Hz of which all the frequencies are harmonics.
func commonPitch(frequencies []float64) float64 {
	const tolerance, stray = 5, 0.006
	for pitch := 10 * math.Round(slices.Min(frequencies)/10); pitch > 60; pitch -= 10 {
		isOff := func(hertz float64) bool { return math.Abs(math.Remainder(hertz, pitch)) > tolerance+stray*hertz }
		if (math.Mod(pitch, 50) == 0 || math.Mod(pitch, 60) == 0) && !slices.ContainsFunc(frequencies, isOff) {
			return pitch
		}
	}
	return 50
}

func levelOf(samples []float32) float64 {
	var energy float64
	for _, sample := range samples {
		energy += float64(sample) * float64(sample)
	}
	return decibels(energy / float64(len(samples)))
}

// voicedPeaks returns the peaks of up to half a second, if they hold a good part of its power. A faint whine in the
// noise of a room does not.
func voicedPeaks(samples []float32) []float64 {
	const lowest, goodPart = 70 / binWidth, 0.25
	spectrum := toneSpectra.ofPart(samples)
	peaks := peaksOf(spectrum, highestVoice)
	var inPeaks float64
	for _, hertz := range peaks {
		inPeaks += spectrum[int(hertz)/binWidth]
	}
	if inPeaks < goodPart*floats.Sum(spectrum[lowest:]) {
		return nil
	}
	return peaks
}
