package audio

import (
	"cmp"
	"math"
	"slices"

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

// BandLevels is a spectrum in decibels, on a scale where white noise has its own level in each band.
type BandLevels [BackgroundBands]float32

type bandFrame struct {
	level float32
	bands BandLevels
}

// bandMeter keeps evenly spaced frames of a recording: all of a short one, and a few thousand of a long one.
type bandMeter struct {
	frames []bandFrame
	// One frame in 2^thinned is kept.
	seen, thinned int
}

func (m *bandMeter) add(level float64, power *spectrum) {
	const mostFrames, windowPower = 4096, frameSize / 2
	if level <= lowestLevel { // Padding is no part of a recording.
		return
	}
	m.seen++
	if (m.seen-1)%(1<<m.thinned) != 0 {
		return
	}
	frame := bandFrame{level: float32(level)}
	for band := range frame.bands {
		bins := power[backgroundEdges[band]:backgroundEdges[band+1]]
		density := floats.Sum(bins) / float64(len(bins)) / windowPower
		frame.bands[band] = float32(max(lowestLevel, 10*math.Log10(density)))
	}
	m.frames = append(m.frames, frame)
	if len(m.frames) == mostFrames {
		for i := range mostFrames / 2 {
			m.frames[i] = m.frames[2*i]
		}
		m.frames, m.thinned = m.frames[:mostFrames/2], m.thinned+1
	}
}

// background returns the mean spectrum of the quietest fifth of the frames.
func (m *bandMeter) background() []float32 {
	if len(m.frames) == 0 {
		return slices.Repeat([]float32{lowestLevel}, BackgroundBands)
	}
	sorted := slices.Clone(m.frames)
	slices.SortStableFunc(sorted, func(a, b bandFrame) int { return cmp.Compare(a.level, b.level) })
	quietest := sorted[:max(1, len(sorted)/5)]
	background := make([]float32, BackgroundBands)
	for i := range quietest {
		for band, level := range quietest[i].bands {
			background[band] += level / float32(len(quietest))
		}
	}
	return background
}
