package acoustic

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// excerpt fills and returns into with the samples from first on. Beyond the clip's ends is silence.
func excerpt(into []float64, samples []float32, first int) []float64 {
	clear(into)
	if from, to := max(first, 0), min(first+len(into), len(samples)); from < to {
		inside := into[from-first : to-first]
		for i, sample := range samples[from:to] {
			inside[i] = float64(sample)
		}
	}
	return into
}

// centre removes the mean from values, in place, and returns it.
func centre(values []float64) float64 {
	mean := floats.Sum(values) / float64(len(values))
	floats.AddConst(-mean, values)
	return mean
}

// tabulate returns f(0), ..., f(n-1).
func tabulate(n int, f func(i float64) float64) []float64 {
	table := make([]float64, n)
	for i := range table {
		table[i] = f(float64(i))
	}
	return table
}

// ratio is a/b, or 0 where b is 0: what cannot be measured on silence or on a flat contour is 0.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// count is 1 for true. It compiles without a branch, which noisy data would mispredict.
func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// vertex returns the offset and height of the top of a parabola through a peak and its neighbours.
func vertex(before, peak, after float64) (offset, height float64) {
	offset = ratio(after-before, 2*(2*peak-before-after))
	return offset, peak + offset*(after-before)/4
}

const log2Bits = 8

var log2Table = [1<<log2Bits + 1]float64(tabulate(1<<log2Bits+1, func(i float64) float64 {
	return math.Log2(1 + i/(1<<log2Bits))
}))

// log2 is math.Log2 of a positive number to within 3e-6, by interpolating a table on the mantissa.
// It is called for every bin of every frame.
func log2(x float64) float64 {
	const rest = 52 - log2Bits
	bits := math.Float64bits(x)
	i := bits >> rest & (1<<log2Bits - 1)
	fraction := float64(int64(bits&(1<<rest-1))) / (1 << rest)
	return float64(int64(bits>>52)-1023) + log2Table[i] + fraction*(log2Table[i+1]-log2Table[i])
}

// decibelsPerBit converts log2 of a power to decibels.
const decibelsPerBit = 10 * math.Ln2 / math.Ln10
