package transform

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// leastUnexplained keeps F finite for a column that is constant within each class.
const leastUnexplained = 1e-12

// Relevance scores each column against the targets: by one-way ANOVA's F for classes, or by R² if
// classes is 0. A clip counts once, as the mean of its rows. A constant column scores 0.
func Relevance(clips []matrix.Dense, targets []float64, classes int) []float64 {
	if len(clips) == 0 {
		return nil
	}
	means := lists.Map(clips, meanRow)
	scaler := newScaler(means...)
	if classes == 0 {
		return explainedByLine(means, scaler, targets)
	}
	return fRatios(means, scaler, targets)
}

// addScores adds a multiple of a row's z-scores to sums, and their squares to squares.
func (s scaler) addScores(sums, squares []float64, row []float32, multiple float64) {
	for j, value := range row {
		score := (float64(value) - float64(s.mean[j])) * float64(s.scale[j])
		sums[j] += multiple * score
		squares[j] += score * score
	}
}

func explainedByLine(means []matrix.Dense, scaler scaler, targets []float64) []float64 {
	centre, variance := stat.PopMeanVariance(targets, nil)
	products, squares := make([]float64, scaler.width()), make([]float64, scaler.width())
	for i, mean := range means {
		scaler.addScores(products, squares, mean.Data, targets[i]-centre)
	}
	explained := make([]float64, len(products))
	for j, product := range products {
		if total := squares[j] * variance * float64(len(means)); total > 0 {
			explained[j] = min(1, product*product/total)
		}
	}
	return explained
}

func fRatios(means []matrix.Dense, scaler scaler, targets []float64) []float64 {
	classes := members(targets)
	between, total := make([]float64, scaler.width()), make([]float64, scaler.width())
	for _, class := range classes {
		sums := make([]float64, scaler.width())
		for _, i := range class {
			scaler.addScores(sums, total, means[i].Data, 1)
		}
		floats.Mul(sums, sums)
		floats.AddScaled(between, 1/float64(len(class)), sums)
	}
	ratios := make([]float64, len(total))
	for j := range ratios {
		if total[j] > 0 && len(classes) > 1 {
			within := max(total[j]-between[j], leastUnexplained*total[j])
			ratios[j] = between[j] / within * float64(max(1, len(means)-len(classes))) / float64(len(classes)-1)
		}
	}
	return ratios
}
