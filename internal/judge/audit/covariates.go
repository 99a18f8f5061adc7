package audit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Covariates says what some columns tell of the labels, and what the audio adds to that.
type Covariates struct {
	Columns   []string    `json:"columns"`
	Alone     score.Group `json:"alone"`
	WithAudio score.Group `json:"with_audio"`
	// Added is the difference of the two, and P tests it as Compare does. P is 1 for a single speaker.
	Added float64 `json:"added"`
	P     float64 `json:"p"`
}

// WeighCovariates fits two linear models in each fold: on the columns, and on those with the system's scores. For the
// training rows, the scores must be held out too: inner(f) has them, by row, as fold f's inner folds gave them.
func WeighCovariates(p prediction.Table, columns []string, folds []Fold, inner func(fold int) map[int]prediction.Row) *Covariates {
	t, known := newTarget(p), designMatrix(p, columns)
	alone := crossValidate(p, folds, func(f int) func(int) string {
		return t.ridge(folds[f].Train, func(row int) []float64 { return known[row] })
	})

	if len(alone.Rows) == 0 {
		return nil
	}
	both := crossValidate(p, folds, func(f int) func(int) string {
		heldOut := inner(f)
		train := slices.DeleteFunc(slices.Clone(folds[f].Train), func(row int) bool { return heldOut[row].Predicted == "" })
		if len(train) == 0 {
			train = folds[f].Train
		}
		for _, row := range folds[f].Test {
			heldOut[row] = p.Rows[row]
		}
		return t.ridge(train, func(row int) []float64 { return slices.Concat(known[row], t.evidence(heldOut[row])) })
	})

	m := score.NewMetric(alone)
	c := &Covariates{Columns: columns, Alone: m.Group("", alone), WithAudio: m.Group("", both)}
	c.Added, c.P = c.WithAudio.Value-c.Alone.Value, stats.SwapTest(m.SpeakerSums(both), m.SpeakerSums(alone), m.Value)
	return c
}

// evidence is a prediction's scores, or its number. What is missing is NaN.
func (t target) evidence(row prediction.Row) []float64 {
	if len(t.classes) > 0 && row.Predicted != "" {
		return row.Scores
	}
	return slices.Repeat([]float64{prediction.Number(row.Predicted)}, t.slots())
}

// designMatrix has, for each row, the number in each numeric column and an indicator for each value of the others.
func designMatrix(p prediction.Table, columns []string) [][]float64 {
	design := make([][]float64, len(p.Rows))
	for _, column := range columns {
		cells := p.Cells(column)
		values, names := score.Numbers(cells), lists.Distinct(cells)
		for row, cell := range cells {
			if values != nil {
				design[row] = append(design[row], values[row])
				continue
			}
			indicators := make([]float64, len(names))
			indicators[slices.Index(names, cell)] = 1
			design[row] = append(design[row], indicators...)
		}
	}
	return design
}

// ridge fits a lightly penalised linear model in which the classes weigh equally. A NaN counts as the mean.
func (t target) ridge(train []int, features func(row int) []float64) func(row int) string {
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

// standardiser returns a function that gives a 1, for the intercept, and then the features on the training rows' scale.
func standardiser(train []int, features func(row int) []float64) func(row int) []float64 {
	rows := lists.Map(train, features)
	means, spreads := make([]float64, len(rows[0])), make([]float64, len(rows[0]))
	for i := range means {
		means[i], spreads[i] = stat.PopMeanStdDev(slices.DeleteFunc(lists.Map(rows, func(x []float64) float64 { return x[i] }), math.IsNaN), nil)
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
