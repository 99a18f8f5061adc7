package acoustic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"soundbite/matrix"
)

const (
	longestPeriod = SampleRate / lowestHz
	// cycleReach is how far from a frame's centre its cycles may be: half of 60 ms.
	cycleReach = pitchLength * decimation / 2
	// searchShare of the period is how far a cycle's length may be from what F0 implies.
	searchShare = 0.1
	// leastShare of the power is granted to harmonics and to noise, which bounds HNR to ±40 dB.
	leastShare = 1e-4
)

// A cycle is one period of the voice. Times are in samples.
type cycle struct {
	middle      float64
	period      float64
	amplitude   float64
	correlation float64 // with the next cycle
}

// describeVoiceQuality fills HNR, jitter and shimmer for one run of voiced frames, from the cycles
// within 30 ms of each frame's centre.
func describeVoiceQuality(matcher *cycleMatcher, descriptors matrix.Dense, first, end int) {
	periodAt := func(sample float64) float64 {
		t := min(max(int(sample-frameLength/2+frameStep/2)/frameStep, first), end-1)
		return SampleRate / float64(descriptors.Row(t)[colF0])
	}
	start := float64(frameCentre(first) - frameStep/2)
	start = matcher.align(start, periodAt(start))
	var near []cycle
	for t := first; t < end; t++ {
		for start < float64(min(frameCentre(t)+cycleReach, frameCentre(end-1)+frameStep/2)) {
			c := matcher.match(start, periodAt(start))
			near = append(near, c)
			start += c.period
		}
		for len(near) > 1 && near[0].middle < float64(frameCentre(t)-cycleReach) {
			near = near[:copy(near, near[1:])]
		}
		describeCycles(near, descriptors.Row(t))
	}
}

func describeCycles(cycles []cycle, row []float32) {
	var period, amplitude, correlation, jitter, jitterDelta, shimmer tally
	for i, c := range cycles {
		period.add(c.period)
		amplitude.add(c.amplitude)
		correlation.add(c.correlation)
		if i >= 1 {
			jitter.add(math.Abs(c.period - cycles[i-1].period))
			shimmer.add(math.Abs(c.amplitude - cycles[i-1].amplitude))
		}
		if i >= 2 {
			jitterDelta.add(math.Abs(c.period - 2*cycles[i-1].period + cycles[i-2].period))
		}
	}
	harmonic := min(max(correlation.mean(), leastShare), 1-leastShare)
	row[colHNR] = float32(decibels(harmonic / (1 - harmonic)))
	row[colJitter] = float32(ratio(jitter.mean(), period.mean()))
	row[colJitterDelta] = float32(ratio(jitterDelta.mean(), period.mean()))
	row[colShimmer] = float32(ratio(shimmer.mean(), amplitude.mean()))
}

// A cycleMatcher measures cycles by matching each one's waveform with the next.
type cycleMatcher struct {
	samples      []float32
	wave         [3 * longestPeriod]float64
	correlations [longestPeriod]float64
}

// align moves a start to shortly before the nearest glottal pulse, so that no cycle cuts one in two.
func (m *cycleMatcher) align(start, period float64) float64 {
	first := int(start - period/2)
	wave := excerpt(m.wave[:int(period)], m.samples, first)
	centre(wave)
	floats.Mul(wave, wave)
	return float64(first+floats.MaxIdx(wave)) - period/4
}

// match measures the cycle at start, whose period is near the expected one.
func (m *cycleMatcher) match(start, expected float64) cycle {
	length := int(math.Round(expected))
	reach := int(searchShare*expected) + 1 // the outermost lags only serve as neighbours
	wave := excerpt(m.wave[:2*length+reach+1], m.samples, int(math.Round(start)))
	centre(wave)
	this, later := wave[:length], wave[length-reach:]
	energy, laterEnergy := floats.Dot(this, this), floats.Dot(later[:length], later[:length])
	correlations := m.correlations[:2*reach+1]
	for i := range correlations {
		correlations[i] = ratio(floats.Dot(this, later[i:i+length]), math.Sqrt(energy*max(laterEnergy, 0)))
		laterEnergy += later[i+length]*later[i+length] - later[i]*later[i]
	}
	best := 1 + floats.MaxIdx(correlations[1:2*reach])
	offset, correlation := 0.0, correlations[best]
	if correlation >= max(correlations[best-1], correlations[best+1]) {
		offset, correlation = vertex(correlations[best-1], correlation, correlations[best+1])
	}
	period := float64(length-reach+best) + offset
	return cycle{middle: start + period/2, period: period, amplitude: math.Sqrt(energy / expected), correlation: correlation}
}
