package audit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
)

// ridge fits a lightly penalised linear model in which the classes weigh equally. A NaN counts as the mean.
func (t target) ridge(train []int, features func(row int) []float64) predictor {
	standardised := standardiser(train, features)
	width, weights := len(standardised(train[0])), t.weights(train)
	gram, moments := mat.NewSymDense(width, nil), mat.NewDense(width, t.slots(), nil)
	for _, row := range train {
		x, weight := standardised(row), weights[t.slot[row]]*float64(len(train))/float64(t.slots())
		gram.SymRankOne(gram, weight, mat.NewVecDense(width, x))
		for i, value := range x {
			moments.Set(i, t.slot[row], moments.At(i, t.slot[row])+weight*value*t.value[row])
		}
	}
	for i := 1; i < width; i++ {
		gram.SetSym(i, i, gram.At(i, i)+1)
	}
	var coefficients mat.Dense
	_ = coefficients.Solve(gram, moments) // The penalty makes it positive definite.
	return func(row int) string {
		var estimates mat.VecDense
		estimates.MulVec(coefficients.T(), mat.NewVecDense(width, standardised(row)))
		return t.prediction(estimates.RawVector().Data)
	}
}

// standardiser returns a function that gives a 1, for the intercept, and then the standardised features.
func standardiser(train []int, features func(row int) []float64) func(row int) []float64 {
	rows := lists.Map(train, features)
	means, spreads := make([]float64, len(rows[0])), make([]float64, len(rows[0]))
	for i := range means {
		column := lists.Map(rows, func(x []float64) float64 { return x[i] })
		means[i], spreads[i] = stat.PopMeanStdDev(slices.DeleteFunc(column, math.IsNaN), nil)
	}
	return func(row int) []float64 {
		x := make([]float64, 1+len(means))
		x[0] = 1
		for i, value := range features(row) {
			if spreads[i] > 1e-12*math.Abs(means[i]) && !math.IsNaN(value) {
				x[1+i] = (value - means[i]) / spreads[i]
			}
		}
		return x
	}
}
