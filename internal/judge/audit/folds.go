package audit

import (
	"slices"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// Fold names some rows to learn from and some to predict.
type Fold struct {
	Name        string
	Train, Test []int
}

// testedRows returns the folds' test rows, fold by fold.
func testedRows(folds []Fold) []int {
	return slices.Concat(lists.Map(folds, func(fold Fold) []int { return fold.Test })...)
}

// A predictor returns the class or the number that it predicts for a row.
type predictor func(row int) string

// crossValidate returns the folds' test rows, with what a predictor fitted for each fold says of them.
func crossValidate(p prediction.Table, folds []Fold, fit func(fold int) predictor) prediction.Table {
	predicted := prediction.Table{Classes: p.Classes}
	for f, fold := range folds {
		predict := fit(f)
		for _, i := range fold.Test {
			row := p.Rows[i]
			row.Fold, row.Predicted, row.Scores = fold.Name, predict(i), nil
			predicted.Rows = append(predicted.Rows, row)
		}
	}
	return predicted
}
