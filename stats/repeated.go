package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
)

// Measure is one subject's value under one condition.
type Measure struct {
	// Subject counts from 0.
	Subject int
	Value   float64
}

// RepeatedMeasures tests whether the means of some conditions differ, where a subject may be measured once under any
// of them. Each condition needs two subjects. The statistic is t for two conditions, and F for more.
//
// It is the ANOVA-type test of Brunner, Dette and Munk, with the covariance that the subjects show. If every subject
// has every condition, that is the paired t-test, or the ANOVA with Greenhouse and Geisser's correction.
func RepeatedMeasures(conditions [][]Measure, subjects int) Test {
	values := lists.Map(conditions, func(measures []Measure) []float64 {
		return lists.Map(measures, func(m Measure) float64 { return m.Value })
	})
	if len(conditions) < 2 || allEqual(values...) {
		return untestable
	}
	// A row of errors is what one subject adds to the error of each condition's mean.
	means, fewest := make([]float64, len(conditions)), float64(subjects)
	errors := mat.NewDense(subjects, len(conditions), nil)
	for c, measures := range conditions {
		n := float64(len(measures))
		means[c], fewest = stat.Mean(values[c], nil), min(fewest, n)
		for _, m := range measures {
			errors.Set(m.Subject, c, (m.Value-means[c])/math.Sqrt(n*(n-1)))
		}
	}
	// What moves all means alike is no error in their differences.
	for subject := range subjects {
		row := errors.RawRowView(subject)
		floats.AddConst(-stat.Mean(row, nil), row)
	}
	var covariance mat.SymDense
	covariance.SymOuterK(1, errors.T())
	trace := mat.Trace(&covariance)
	f := float64(len(means)) * stat.PopVariance(means, nil) / trace
	freedom := max(1, math.Pow(ratio(trace, mat.Norm(&covariance, 2)), 2))

	test := Test{f, fTail(f, freedom, freedom*(fewest-1))}
	if len(conditions) == 2 {
		test.Statistic = math.Copysign(math.Sqrt(f), means[0]-means[1])
	}
	return test
}

// ClusteredPearson tests for a linear relation among points that come in clusters, which list their positions.
// The statistic is r. Its p-value is that of a t-test on each cluster's part of the covariance.
func ClusteredPearson(x, y []float64, clusters [][]int) Test {
	if len(clusters) < 2 || constant(x) || constant(y) {
		return untestable
	}
	meanX, meanY := stat.Mean(x, nil), stat.Mean(y, nil)
	parts := make([]float64, len(clusters))
	for c, cluster := range clusters {
		for _, i := range cluster {
			parts[c] += (x[i] - meanX) * (y[i] - meanY)
		}
	}
	n := float64(len(parts))
	mean, variance := stat.MeanVariance(parts, nil)
	// As in Pearson's test, the line uses two degrees of freedom.
	return Test{Correlation(x, y), fTail(mean*mean/(variance/n), 1, max(1, n-2))}
}
