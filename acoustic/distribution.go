package acoustic

import (
	"math"
	"slices"
)

// The functionals in this file ignore the order of the frames.

var mean = functional{[]string{"mean"}, func(features []float64, c *contour) []float64 {
	return append(features, c.mean)
}}

// positiveMean stands in for the mean of a delta, which is always near 0.
var positiveMean = functional{[]string{"positive_mean"}, func(features []float64, c *contour) []float64 {
	twiceSum, positives := 0.0, 0
	for _, value := range c.values {
		twiceSum += value + math.Abs(value)
		positives += count(value > 0)
	}
	return append(features, ratio(twiceSum/2, float64(positives)))
}}

var moments = functional{[]string{"rms", "std", "skewness", "kurtosis", "flatness"}, func(features []float64, c *contour) []float64 {
	var second, third, fourth float64
	for _, d := range c.centred {
		square := d * d
		second += square
		third += square * d
		fourth += square * square
	}
	variance := second / c.n
	skewness, kurtosis := standardise(variance, third/c.n, fourth/c.n)
	rms := math.Sqrt(variance + c.mean*c.mean)
	return append(features, rms, math.Sqrt(variance), skewness, kurtosis, flatness(c.values, 1e-6*rms))
}}

// flatness is the geometric over the arithmetic mean of magnitudes. The floor keeps one zero from
// deciding it.
func flatness(values []float64, floor float64) float64 {
	var sum, sumOfLogs float64
	for _, value := range values {
		magnitude := math.Abs(value) + floor
		sum += magnitude
		sumOfLogs += log2(magnitude)
	}
	n := float64(len(values))
	return ratio(math.Exp2(sumOfLogs/n), sum/n)
}

// levels are the shares of time spent above fractions of the range.
var levels = functional{[]string{"above25", "above50", "above75", "above90"}, func(features []float64, c *contour) []float64 {
	for _, fraction := range [...]float64{0.25, 0.5, 0.75, 0.9} {
		level, above := c.least+fraction*c.span(), 0
		for _, value := range c.values {
			above += count(value > level)
		}
		features = append(features, float64(above)/c.n)
	}
	return features
}}

var percentiles = functional{
	[]string{"p1", "p25", "p50", "p75", "p99", "p25_to_p50", "p50_to_p75", "p25_to_p75", "p1_to_p99"},
	func(features []float64, c *contour) []float64 {
		r := &c.ranks
		r.load(c.values, c.least, c.most)
		p1, p25, p50, p75, p99 := r.quantile(0.01), r.quantile(0.25), r.quantile(0.5), r.quantile(0.75), r.quantile(0.99)
		return append(features, p1, p25, p50, p75, p99, p50-p25, p75-p50, p75-p25, p99-p1)
	},
}

// A ranker finds order statistics without a full sort: it deals the values into as many equal
// buckets as there are values, and sorts only the buckets that are asked for.
type ranker struct {
	least, scale float64
	dealt        []float64
	starts       []int32 // of each bucket in dealt, then the end of the last
}

func newRanker(capacity int) ranker {
	return ranker{dealt: make([]float64, capacity), starts: make([]int32, capacity+1)}
}

func (r *ranker) load(values []float64, least, most float64) {
	r.least, r.scale = least, ratio(float64(len(values)-1), most-least)
	r.dealt, r.starts = r.dealt[:len(values)], r.starts[:len(values)+1]
	dealt, starts := r.dealt, r.starts
	clear(starts)
	for _, value := range values {
		starts[r.bucket(value)]++
	}
	var end int32
	for b, size := range starts {
		end += size
		starts[b] = end
	}
	for _, value := range values {
		b := r.bucket(value)
		starts[b]--
		dealt[starts[b]] = value
	}
}

// bucket is clamped so that a NaN, whose conversion to an integer is arbitrary, stays in range.
func (r *ranker) bucket(value float64) uint {
	return min(uint(int((value-r.least)*r.scale)), uint(len(r.dealt)-1))
}

// quantile interpolates linearly between the two nearest ranks, as numpy does.
func (r *ranker) quantile(share float64) float64 {
	rank, fraction := math.Modf(share * float64(len(r.dealt)-1))
	below, above := r.at(int(rank)), r.at(min(int(rank)+1, len(r.dealt)-1))
	return below + fraction*(above-below)
}

func (r *ranker) at(rank int) float64 {
	b := r.bucket(r.dealt[rank])
	slices.Sort(r.dealt[r.starts[b]:r.starts[b+1]])
	return r.dealt[rank]
}
