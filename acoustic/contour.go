package acoustic

import "slices"

// A contour is one descriptor over time, with what several functionals need to know of it.
type contour struct {
	values      []float64
	centred     []float64
	n, mean     float64
	least, most float64
	leastAt     int
	mostAt      int
	ranks       ranker
}

// newContour returns a contour with room for the given number of frames.
func newContour(frames int) *contour {
	return &contour{centred: make([]float64, frames), ranks: newRanker(frames)}
}

// summarise appends each functional of values to features: zeros, if there are no values.
func (c *contour) summarise(features, values []float64, functionals []functional) []float64 {
	if len(values) == 0 {
		for _, f := range functionals {
			features = append(features, slices.Repeat([]float64{0}, len(f.names))...)
		}
		return features
	}
	c.load(values)
	for _, f := range functionals {
		features = f.appendTo(features, c)
	}
	return features
}

func (c *contour) load(values []float64) {
	c.values, c.n = values, float64(len(values))
	c.centred = append(c.centred[:0], values...)
	c.mean = centre(c.centred)
	least, most, leastAt, mostAt := values[0], values[0], 0, 0
	for t, value := range values {
		if value < least {
			least, leastAt = value, t
		}
		if value > most {
			most, mostAt = value, t
		}
	}
	c.least, c.most, c.leastAt, c.mostAt = least, most, leastAt, mostAt
}

func (c *contour) span() float64 {
	return c.most - c.least
}

// position maps the frames to 0...1.
func (c *contour) position(frame float64) float64 {
	return ratio(frame, c.n-1)
}
