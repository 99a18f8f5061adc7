package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Regression says how well numbers were predicted. A figure that a constant label or prediction
// leaves undefined is 0.
type Regression struct {
	// Concordance is Lin's coefficient: the correlation, lowered by any error of offset or scale.
	Concordance float64 `json:"concordance"`
	// Correlation is Pearson's r.
	Correlation float64 `json:"correlation"`
	// R2 is the squared correlation, which is what Hantke et al. report.
	R2 float64 `json:"r2"`
	// Determination is 1 - squared error / variance: scikit-learn's r2_score. It can be negative.
	Determination float64 `json:"determination"`
	// MeanError is the mean absolute error.
	MeanError float64 `json:"mean_absolute_error"`
	// RelativeError is MeanError over that of always predicting the mean label.
	RelativeError float64 `json:"relative_absolute_error"`
}

// Regress scores at least one prediction.
func Regress(truth, predicted []float64) Regression {
	// Measuring from one of the labels keeps a constant label's spread at exactly zero.
	origin := truth[0]
	sums := MomentSums(truth, predicted, origin)
	m := sums.moments()
	mean := origin + m.truthMean
	var absolute, squared, chance float64
	for i, label := range truth {
		miss := predicted[i] - label
		absolute += math.Abs(miss)
		squared += miss * miss
		chance += math.Abs(label - mean)
	}
	n, r := float64(len(truth)), Correlation(truth, predicted)
	return Regression{
		Concordance:   sums.Concordance(),
		Correlation:   r,
		R2:            r * r,
		Determination: ratio(m.truthVariance-squared/n, m.truthVariance),
		MeanError:     absolute / n,
		RelativeError: ratio(absolute, chance),
	}
}

// Correlation returns Pearson's r, or 0 if either side is constant.
func Correlation(x, y []float64) float64 {
	if constant(x) || constant(y) {
		return 0
	}
	return max(-1, min(1, stat.Correlation(x, y, nil)))
}

func constant(values []float64) bool {
	for _, value := range values {
		if value != values[0] {
			return false
		}
	}
	return true
}

// MomentSums returns the count and the sums of first and second powers about origin, which should
// lie among the labels and be the same for all sums that will be added.
func MomentSums(truth, predicted []float64, origin float64) Sums {
	sums := make(Sums, 6)
	for i := range truth {
		x, y := truth[i]-origin, predicted[i]-origin
		for k, term := range [...]float64{1, x, y, x * x, y * y, x * y} {
			sums[k] += term
		}
	}
	return sums
}

// Concordance returns Lin's concordance correlation coefficient of MomentSums.
func (s Sums) Concordance() float64 {
	m := s.moments()
	offset := m.truthMean - m.predictedMean
	return ratio(2*m.covariance, m.truthVariance+m.predictedVariance+offset*offset)
}

type moments struct {
	truthMean, predictedMean, truthVariance, predictedVariance, covariance float64
}

func (s Sums) moments() moments {
	n := s[0]
	x, y := s[1]/n, s[2]/n
	return moments{x, y, s[3]/n - x*x, s[4]/n - y*y, s[5]/n - x*y}
}
