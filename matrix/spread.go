package matrix

import (
	"math"
	"slices"
)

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
	centre, factor = make([]float32, len(s.Mean)), make([]float32, len(s.Mean))
	for j, varies := range s.Varying() {
		centre[j] = float32(s.Mean[j])
		if varies {
			factor[j] = float32(1 / s.Deviation[j])
		}
	}
	return centre, factor
}

// Varying reports which columns vary by more than rounding. The others count as constant: scaled up, their
// rounding would be learnt from, and it differs from one machine to the next.
func (s Spread) Varying() []bool {
	const ownRounding = 1e-6 // of the mean: the deviation that float32 alone can cause
	floor := max(s.roundingOfOthers(), 1/math.MaxFloat32)
	varying := make([]bool, len(s.Mean))
	for j, mean := range s.Mean {
		varying[j] = s.Deviation[j] > max(ownRounding*math.Abs(mean), floor)
	}
	return varying
}

// roundingOfOthers returns the largest deviation of a column that holds only what computing the others has left, as
// an FFT leaves in place of a zero, or 0 if there is none. Such columns are a minority, are as small as float64's
// rounding of a typical one, and lie below a wide gap. Real features may be as small, but they fill that gap.
func (s Spread) roundingOfOthers() float64 {
	const (
		rounding = 0x1p-47 // 32 times float64's last bit
		gap      = 1e6
	)
	deviations := slices.DeleteFunc(slices.Sorted(slices.Values(s.Deviation)), func(d float64) bool { return d == 0 })
	for count := (len(deviations) - 1) / 2; count > 0; count-- {
		largest, others := deviations[count-1], deviations[count:]
		if largest < rounding*others[(len(others)-1)/2] && gap*largest < others[0] {
			return largest
		}
	}
	return 0
}
