package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

const (
	// seed is fixed so that the same predictions always get the same p-value.
	seed = 1
	// tie is the difference within which two scores are equal but for rounding.
	tie = 1e-10
)

// Test is the outcome of a significance test. Both fields are NaN if the data cannot be tested, as
// when every value is the same.
type Test struct {
	Statistic, P float64
}

var untestable = Test{math.NaN(), math.NaN()}

// ZTest compares proportion a of n trials with proportion b of m trials, pooling their variance.
func ZTest(a float64, n int, b float64, m int) Test {
	if a == b {
		return Test{0, 1}
	}
	pooled := (a*float64(n) + b*float64(m)) / float64(n+m)
	z := (a - b) / math.Sqrt(pooled*(1-pooled)*(1/float64(n)+1/float64(m)))
	return Test{z, math.Erfc(math.Abs(z) / math.Sqrt2)}
}

// Welch is the t-test of two means that does not assume equal variances.
func Welch(a, b []float64) Test {
	if len(a) < 2 || len(b) < 2 || allEqual(a, b) {
		return untestable
	}
	n, m := float64(len(a)), float64(len(b))
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	u, v := varianceA/n, varianceB/m
	t := (meanA - meanB) / math.Sqrt(u+v)
	return Test{t, fTail(t*t, 1, (u+v)*(u+v)/(u*u/(n-1)+v*v/(m-1)))}
}

// ANOVA is the one-way analysis of variance of non-empty groups. Its statistic is F.
func ANOVA(groups [][]float64) Test {
	var total, n float64
	for _, group := range groups {
		total, n = total+floats.Sum(group), n+float64(len(group))
	}
	k := float64(len(groups))
	if k < 2 || n <= k || allEqual(groups...) {
		return untestable
	}
	var between, within float64
	for _, group := range groups {
		mean, variance := stat.PopMeanVariance(group, nil)
		between += float64(len(group)) * (mean - total/n) * (mean - total/n)
		if len(group) > 1 {
			within += float64(len(group)) * variance
		}
	}
	f := between / (k - 1) / (within / (n - k))
	return Test{f, fTail(f, k-1, n-k)}
}

// allEqual finds the data whose means could differ by rounding alone, against a variance of zero.
func allEqual(groups ...[]float64) bool {
	return !slices.ContainsFunc(groups, func(group []float64) bool { return group[0] != groups[0][0] || !constant(group) })
}

// Pearson tests for a linear relation. Its statistic is the correlation r.
func Pearson(x, y []float64) Test {
	if len(x) < 3 || constant(x) || constant(y) {
		return untestable
	}
	r, freedom := Correlation(x, y), float64(len(x)-2)
	return Test{r, fTail(r*r/(1-r*r)*freedom, 1, freedom)}
}

// fTail is the F distribution's upper tail. Unlike 1 - CDF it stays exact for the tiny p-values by
// which features are ranked.
func fTail(f, numerator, denominator float64) float64 {
	switch {
	case math.IsNaN(f):
		return f
	case math.IsInf(f, 1):
		return 0
	}
	return mathext.RegIncBeta(denominator/2, numerator/2, denominator/(denominator+numerator*f))
}

// KolmogorovSmirnov is the two-sample test of non-empty samples. Its p-value is exact, and takes
// time in proportion to len(a) * len(b).
func KolmogorovSmirnov(a, b []float64) Test {
	a, b = slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))
	distance := stat.KolmogorovSmirnov(a, nil, b, nil)
	n, m := float64(len(a)), float64(len(b))
	gap := math.Round(distance * n * m)
	// strayed[j] is the share of the orderings of i values of a and j of b that have opened the gap.
	strayed := make([]float64, len(b)+1)
	for i := 0.0; i <= n; i++ {
		left := 0.0
		for column, above := range strayed {
			j := float64(column)
			left = ratio(i*above+j*left, i+j)
			if math.Abs(i*m-j*n) >= gap {
				left = 1
			}
			strayed[column] = left
		}
	}
	return Test{gap / (n * m), strayed[len(b)]}
}

// Holm corrects p-values for their number, so that the chance of any false finding stays at the
// level chosen. A NaN stays NaN and is not counted.
func Holm(p []float64) []float64 {
	var order []int
	for i, value := range p {
		if !math.IsNaN(value) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	corrected, floor := slices.Clone(p), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, p[i]*float64(len(order)-rank)))
		corrected[i] = floor
	}
	return corrected
}
