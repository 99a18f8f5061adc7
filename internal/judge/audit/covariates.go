package audit

import (
	"slices"
	"sort"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// Covariates says what some columns tell of the labels, and what the audio adds to that.
type Covariates struct {
	Columns   []string    `json:"columns"`
	Alone     score.Group `json:"alone"`
	WithAudio score.Group `json:"with_audio"`
	// Added is WithAudio less Alone, or less chance if Alone is below that.
	Added float64 `json:"added"`
	// P tests Added as a comparison of two runs does. It is 1 for a single speaker.
	P float64 `json:"p"`
	// Words holds, for each column of numbers, the cells that are none and count as missing.
	Words map[string][]string `json:"not_numbers,omitempty"`
	// Categories counts the values of each column that is taken for names, although it has many.
	Categories map[string]int `json:"categories,omitempty"`
}

// Adds reports whether the audio is shown to tell more than the columns do.
func (c *Covariates) Adds() bool { return c.Added > 0 && c.P < score.Significance }

// WeighCovariates fits two linear models in each fold: on the columns, and on those with the system's scores. For the
// training rows, the scores must be held out too: inner(f) has them, by row, as fold f's inner folds gave them.
// It returns nil if the folds test nothing.
func WeighCovariates(
	p prediction.Table, columns []string, folds []Fold, inner func(fold int) map[int]prediction.Row,
) *Covariates {
	c := &Covariates{Columns: columns, Words: map[string][]string{}, Categories: map[string]int{}}
	t, known := newTarget(p), c.design(p)
	alone := crossValidate(p, folds, func(f int) predictor {
		return t.ridge(folds[f].Train, func(row int) []float64 { return known[row] })
	})
	if len(alone.Rows) == 0 {
		return nil
	}
	both := crossValidate(p, folds, func(f int) predictor {
		heldOut := inner(f)
		train := slices.DeleteFunc(slices.Clone(folds[f].Train), func(row int) bool { return heldOut[row].Predicted == "" })
		if len(train) == 0 {
			train = folds[f].Train // Without inner folds, the audio's columns are empty, and get no weight.
		}
		for _, row := range folds[f].Test {
			heldOut[row] = p.Rows[row]
		}
		return t.ridge(train, func(row int) []float64 { return slices.Concat(known[row], t.evidence(heldOut[row])) })
	})
	baseline := score.Pooled(alone, nil)
	c.Alone, c.WithAudio = baseline.Named(""), score.Pooled(both, nil).Named("")
	c.Added = c.WithAudio.Value - max(baseline.Value, baseline.Chance())
	c.P = score.DifferenceP(both, alone)
	return c
}

// evidence is a prediction's scores, or its number. What is missing is NaN.
func (t target) evidence(row prediction.Row) []float64 {
	if len(t.classes) > 0 && row.Predicted != "" {
		return row.Scores
	}
	return slices.Repeat([]float64{prediction.Number(row.Predicted)}, t.slots())
}

// design has, for each row, the number in each numeric column and an indicator for each value of the others.
// It records the columns whose reading may surprise.
func (c *Covariates) design(p prediction.Table) [][]float64 {
	const manyCategories = 20
	design := make([][]float64, len(p.Rows))
	for _, name := range c.Columns {
		column := score.ReadColumn(p.Cells(name))
		if column.Words != nil {
			c.Words[name] = column.Words
		}
		if column.Numbers != nil {
			for row, value := range column.Numbers {
				design[row] = append(design[row], value)
			}
			continue
		}
		categories := lists.Distinct(column.Cells)
		if len(categories) >= manyCategories {
			c.Categories[name] = len(categories)
		}
		for row, cell := range column.Cells {
			indicators := make([]float64, len(categories))
			indicators[sort.SearchStrings(categories, cell)] = 1
			design[row] = append(design[row], indicators...)
		}
	}
	return design
}
