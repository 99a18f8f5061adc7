package audio

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// BackgroundBands is the length of [Traits.Background].
const BackgroundBands = 40

// backgroundEdges are in bins of the spectrum. The bands reach from 31 Hz to 8 kHz, and widen as the mel scale's do.
var backgroundEdges = func() (edges [BackgroundBands + 1]int) {
	const lowest, highest, knee = 1, frameSize / 2, 700.0 * frameSize / speechRate
	for i := range edges {
		bin := (lowest+knee)*math.Pow((highest+knee)/(lowest+knee), float64(i)/BackgroundBands) - knee
		edges[i] = int(math.Round(bin))
	}
	return edges
}()

// backgroundMeter sums the spectra of frames by their level, so that it can find the quietest in memory that does
// not grow with the recording.
type backgroundMeter struct {
	// byLevel has an entry for each decibel above lowestLevel.
	byLevel [-lowestLevel + 1]struct {
		frames float64
		sums   [BackgroundBands]float64
	}
	frames float64
}

func (m *backgroundMeter) add(level float64, power *spectrum) {
	if level <= lowestLevel { // Padding is no part of a recording.
		return
	}
	alike := &m.byLevel[int(min(level, 0)-lowestLevel)]
	for band := range alike.sums {
		bins := power[backgroundEdges[band]:backgroundEdges[band+1]]
		const windowPower = frameSize / 2
		density := floats.Sum(bins) / float64(len(bins)) / windowPower
		alike.sums[band] += max(lowestLevel, 10*math.Log10(density))
	}
	alike.frames++
	m.frames++
}

// finish returns the mean spectrum of the quietest fifth of the frames.
func (m *backgroundMeter) finish() []float32 {
	var sums [BackgroundBands]float64
	wanted, taken := m.frames/5, 0.0
	for i := range m.byLevel {
		if alike := &m.byLevel[i]; alike.frames > 0 && taken < wanted {
			frames := min(alike.frames, wanted-taken)
			floats.AddScaled(sums[:], frames/alike.frames, alike.sums[:])
			taken += frames
		}
	}
	background := make([]float32, BackgroundBands)
	for band, sum := range sums {
		background[band] = lowestLevel
		if taken > 0 {
			background[band] = float32(sum / taken)
		}
	}
	return background
}
