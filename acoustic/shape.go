package acoustic

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

var (
	fixedBandsHz   = [fixedBands][2]float64{{250, 650}, {1000, 4000}}
	rollOffShares  = [rollOffs]float64{0.25, 0.5, 0.75, 0.9}
	binFrequencies = tabulate(bins, func(k float64) float64 { return k * binHz })
	// kHzFromMiddle is centred, so that a dot product with it gives a least-squares slope.
	kHzFromMiddle = tabulate(bins, func(k float64) float64 { return (k - bins/2) * binHz / 1000 })
	slopeScale    = 1 / floats.Dot(kHzFromMiddle, kHzFromMiddle)
)

// spectralShape describes the linear-frequency spectra of consecutive frames.
type spectralShape struct {
	started  bool
	previous [bins]float64 // magnitudes
	logPower [bins]float64
}

func (s *spectralShape) describe(power *[bins]float64, row []float32) {
	for i, hz := range fixedBandsHz {
		row[colBandEnergy+i] = float32(decibels(floats.Sum(power[int(math.Ceil(hz[0]/binHz)) : int(hz[1]/binHz)+1])))
	}
	s.describeMagnitudes(power, row)
	if total := floats.Sum(power[:]); total > powerFloor {
		describeRollOffs(power, total, row)
		describeMoments(power, total, row)
		s.describeLogarithms(power, total, row)
	}
}

// describeMagnitudes measures change along time (flux) and along frequency (harmonicity: the
// summed heights of the peaks over the valleys between them).
func (s *spectralShape) describeMagnitudes(power *[bins]float64, row []float32) {
	var change, ripple, sum float64
	below := math.Sqrt(power[0])
	for k, p := range power {
		magnitude := math.Sqrt(p)
		step := magnitude - s.previous[k]
		change += step * step
		ripple += math.Abs(magnitude - below)
		sum += magnitude
		s.previous[k], below = magnitude, magnitude
	}
	if s.started {
		row[colFlux] = float32(math.Sqrt(change))
	}
	s.started = true
	row[colHarmonicity] = float32(ratio(ripple, sum))
}

// describeRollOffs takes each bin's power as spread evenly over its width.
func describeRollOffs(power *[bins]float64, total float64, row []float32) {
	k, below := 0, 0.0
	for i, share := range rollOffShares {
		for k < bins-1 && below+power[k] < share*total {
			below += power[k]
			k++
		}
		row[colRollOff+i] = float32(binHz * max(0, float64(k)-0.5+ratio(share*total-below, power[k])))
	}
}

func describeMoments(power *[bins]float64, total float64, row []float32) {
	centroid := floats.Dot(power[:], binFrequencies) / total
	var second, third, fourth float64
	for k, hz := range binFrequencies[:bins] {
		d := hz - centroid
		weighted := power[k] * d * d
		second += weighted
		third += weighted * d
		fourth += weighted * d * d
	}
	skewness, kurtosis := standardise(second/total, third/total, fourth/total)
	row[colCentroid], row[colVariance] = float32(centroid), float32(second/total)
	row[colSkewness], row[colKurtosis] = float32(skewness), float32(kurtosis)
}

// standardise turns central moments into skewness and kurtosis (3 for a normal distribution).
func standardise(second, third, fourth float64) (skewness, kurtosis float64) {
	return ratio(third, second*math.Sqrt(second)), ratio(fourth, second*second)
}

func (s *spectralShape) describeLogarithms(power *[bins]float64, total float64, row []float32) {
	floor := total * powerFloor // relative, so that neither descriptor depends on the level
	for k, p := range power {
		s.logPower[k] = log2(p + floor)
	}
	row[colEntropy] = float32(log2(total) - floats.Dot(power[:], s.logPower[:])/total)
	row[colSlope] = float32(decibelsPerBit * slopeScale * floats.Dot(s.logPower[:], kHzFromMiddle))
}
