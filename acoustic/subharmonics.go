package acoustic

import (
	"math"

	"github.com/mjibson/go-dsp/window"
	"gonum.org/v1/gonum/floats"
)

// Pitch lives in the low harmonics, so it is measured at a quarter of the sample rate.
const (
	decimation  = 4
	pitchRate   = SampleRate / decimation
	pitchLength = pitchRate * 60 / 1000
	pitchStep   = frameStep / decimation
	pitchBinHz  = float64(pitchRate) / fftSize
	lowPassTaps = 49
	lowPassHz   = 1900

	// The logarithmic frequency axis.
	lowestHz        = 50
	pointsPerOctave = 96
	pitchPoints     = 350                        // up to 620 Hz
	spectrumPoints  = 471                        // up to 1500 Hz
	cleanBins       = 1530 * fftSize / pitchRate // the decimation leaves aliases above these

	harmonics     = 15
	harmonicDecay = 0.84
	candidates    = 3
	// rivalPenalty is the strength that a candidate loses as its subharmonic sum falls from the best to 0.
	rivalPenalty = 0.5
)

var (
	pitchWindow    = window.Hann(pitchLength)
	lowPass        = newLowPass()
	logAxis        = newLogAxis()
	harmonicShifts = tabulate(harmonics, func(n float64) float64 { return math.Round(pointsPerOctave * math.Log2(n+1)) })
)

func pointHz(point float64) float64 {
	return lowestHz * math.Exp2(point/pointsPerOctave)
}

// An interpolation gives one point of the logarithmic axis from four neighbouring bins.
type interpolation struct {
	firstBin int
	weights  [4]float64
}

// newLogAxis uses Catmull-Rom splines: straight lines would pull every peak onto a bin.
func newLogAxis() (axis [spectrumPoints]interpolation) {
	for i := range axis {
		bin, x := math.Modf(pointHz(float64(i)) / pitchBinHz)
		y := 1 - x
		axis[i] = interpolation{int(bin) - 1, [4]float64{-x * y * y / 2, 1 + x*x*(1.5*x-2.5), 1 + y*y*(1.5*y-2.5), -y * x * x / 2}}
	}
	return axis
}

// newLowPass returns a windowed sinc.
func newLowPass() []float64 {
	taps := window.Hamming(lowPassTaps)
	for i := range taps {
		if x := 2 * math.Pi * lowPassHz / SampleRate * float64(i-lowPassTaps/2); x != 0 {
			taps[i] *= math.Sin(x) / x
		}
	}
	floats.Scale(1/floats.Sum(taps), taps)
	return taps
}

// A candidate is a possible F0 of one frame. The zero value is no candidate.
type candidate struct {
	hz, periodicity, strength float32
}

// A pitchFinder proposes candidates for consecutive 60 ms frames by subharmonic summation (Hermes, 1988).
type pitchFinder struct {
	spectrum   *analyser
	wide       [pitchLength*decimation + lowPassTaps]float64
	decimated  [pitchLength]float64
	frame      [pitchLength]float64
	magnitudes [cleanBins]float64
	warped     [spectrumPoints]float64
	sums       [pitchPoints]float64
}

// propose returns frame t's candidates. It must be called for t = 0, 1, 2...
func (f *pitchFinder) propose(samples []float32, t int) (found [candidates]candidate) {
	f.advance(samples, t)
	power := f.spectrum.power(f.frame[:])
	f.sumSubharmonics(power)
	peaks := highestPeaks(f.sums[:])
	for i, point := range peaks {
		if point == 0 {
			break
		}
		offset, _ := vertex(f.sums[point-1], f.sums[point], f.sums[point+1])
		hz := pointHz(float64(point) + offset)
		r := periodicity(power, hz)
		found[i] = candidate{float32(hz), float32(r), float32(r - rivalPenalty*(1-f.sums[point]/f.sums[peaks[0]]))}
	}
	return found
}

// advance moves to frame t, filtering only the samples that the previous frame did not hold.
func (f *pitchFinder) advance(samples []float32, t int) {
	kept := 0
	if t > 0 {
		kept = copy(f.decimated[:], f.decimated[pitchStep:])
	}
	fresh := f.decimated[kept:]
	first := frameCentre(t) + (kept-pitchLength/2)*decimation - lowPassTaps/2
	wide := excerpt(f.wide[:len(fresh)*decimation+lowPassTaps], samples, first)
	for i := range fresh {
		fresh[i] = floats.Dot(lowPass, wide[i*decimation:][:lowPassTaps])
	}
	f.frame = f.decimated
	centre(f.frame[:])
}

// sumSubharmonics uses a logarithmic axis, on which each harmonic is a fixed shift from its F0.
func (f *pitchFinder) sumSubharmonics(power *[bins]float64) {
	for k, p := range power[:cleanBins] {
		f.magnitudes[k] = math.Sqrt(p)
	}
	for i := range logAxis {
		w, m := &logAxis[i].weights, (*[4]float64)(f.magnitudes[logAxis[i].firstBin:])
		f.warped[i] = w[0]*m[0] + w[1]*m[1] + w[2]*m[2] + w[3]*m[3]
	}
	clear(f.sums[:])
	weight := 1.0
	for _, shift := range harmonicShifts {
		shifted := f.warped[int(shift):]
		n := min(len(shifted), pitchPoints)
		floats.AddScaled(f.sums[:n], weight, shifted[:n])
		weight *= harmonicDecay
	}
}

// highestPeaks returns the positions of the highest local maxima, best first, padded with 0.
func highestPeaks(values []float64) (peaks [candidates]int) {
	for i := 1; i < len(values)-1; i++ {
		if values[i] <= values[i-1] || values[i] < values[i+1] {
			continue
		}
		for rank, peak := range peaks {
			if peak == 0 || values[i] > values[peak] {
				copy(peaks[rank+1:], peaks[rank:])
				peaks[rank] = i
				break
			}
		}
	}
	return peaks
}

// periodicity is the frame's autocorrelation one period apart, divided by the Hann window's own
// (Boersma, 1993): 1 for a periodic signal and near 0 for noise. Taking it from the power spectrum
// allows a period that is not a whole number of samples.
func periodicity(power *[bins]float64, hz float64) float64 {
	const firstBin = 5 // below the lowest F0 is rumble, which correlates at every short lag
	angle := 2 * math.Pi * pitchBinHz / hz
	twiceCos, cos, previous := 2*math.Cos(angle), math.Cos(firstBin*angle), math.Cos((firstBin-1)*angle)
	var correlation, total float64
	for _, p := range power[firstBin:cleanBins] {
		correlation += p * cos
		total += p
		cos, previous = twiceCos*cos-previous, cos
	}
	lag := pitchRate / hz / pitchLength
	sin, cos := math.Sincos(2 * math.Pi * lag)
	ofWindow := (1-lag)*(2+cos)/3 + sin/(2*math.Pi)
	return min(max(ratio(correlation, total*ofWindow), 0), 1)
}
