package matrix

import "math"

// Spread describes each column over all rows of some matrices. Its mean is Origin + Shift.
type Spread struct {
	// Origin is the first row. Counting from it keeps a large mean from drowning the variance.
	Origin []float32
	Shift  []float64
	// Deviation is the population's standard deviation.
	Deviation []float64
}

// Measure takes parts of one width, the first with at least one row, in one pass and without joining them.
func Measure(parts ...Dense) Spread {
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
	spread := Spread{Origin: origin, Shift: make([]float64, len(origin)), Deviation: make([]float64, len(origin))}
	for j, sum := range sums {
		shift := sum / count
		spread.Shift[j], spread.Deviation[j] = shift, math.Sqrt(max(0, squares[j]/count-shift*shift))
	}
	return spread
}
