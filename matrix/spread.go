package matrix

import "math"

// Spread holds each column's mean, and the population's standard deviation.
type Spread struct{ Mean, Deviation []float64 }

// Measure takes parts of one width, the first with at least one row, in one pass and without joining them.
func Measure(parts ...Dense) Spread {
	// Counting from the first row keeps a large mean from drowning the variance.
	origin, count := parts[0].Row(0), 0.0
	sums, squares := make([]float64, len(origin)), make([]float64, len(origin))
	for _, part := range parts {
		for t := range part.Rows {
			for j, value := range part.Row(t) {
				distance := float64(value) - float64(origin[j])
				sums[j] += distance
				squares[j] += distance * distance
			}
		}
		count += float64(part.Rows)
	}
	spread := Spread{Mean: make([]float64, len(origin)), Deviation: make([]float64, len(origin))}
	for j, sum := range sums {
		shift := sum / count
		spread.Mean[j], spread.Deviation[j] = float64(origin[j])+shift, math.Sqrt(max(0, squares[j]/count-shift*shift))
	}
	return spread
}

// Standard returns what turns the columns into z-scores, (x-centre)·factor. A constant one has a factor of 0.
func (s Spread) Standard() (centre, factor []float32) {
	const rounding = 1e-6 // of the mean: the deviation that float32 alone can cause
	centre, factor = make([]float32, len(s.Mean)), make([]float32, len(s.Mean))
	for j, mean := range s.Mean {
		if centre[j] = float32(mean); s.Deviation[j] > max(rounding*math.Abs(mean), 1/math.MaxFloat32) {
			factor[j] = float32(1 / s.Deviation[j])
		}
	}
	return centre, factor
}
