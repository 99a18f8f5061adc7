package audit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// target is the labels of some rows as least squares takes them: a number, or an indicator for each class.
type target struct {
	classes []string
	// slot is a row's class, or 0 in a regression, and value is 1 or its number.
	slot  []int
	value []float64
}

func newTarget(p prediction.Table) target {
	t := target{classes: p.Classes}
	for _, row := range p.Rows {
		slot, value := slices.Index(p.Classes, row.Label), 1.0
		if len(p.Classes) == 0 {
			slot, value = 0, prediction.Number(row.Label)
		}
		t.slot, t.value = append(t.slot, slot), append(t.value, value)
	}
	return t
}

func (t target) slots() int { return max(1, len(t.classes)) }

// weights returns what a row of each slot weighs if all slots of these rows weigh 1 in all.
func (t target) weights(rows []int) []float64 {
	counts := make([]float64, t.slots())
	for _, row := range rows {
		counts[t.slot[row]]++
	}
	return lists.Map(counts, func(count float64) float64 { return 1 / max(1, count) })
}

// prediction turns an estimate of each slot into a class or a number.
func (t target) prediction(estimates []float64) string {
	if len(t.classes) == 0 {
		return prediction.NumberText(estimates[0])
	}
	return t.classes[floats.MaxIdx(estimates)]
}

// tally is the weighted sum of some rows' labels.
type tally struct {
	target        target
	weights, sums []float64
	weight        float64
}

func (t target) tally(rows []int, weights []float64) *tally {
	sum := &tally{target: t, weights: weights, sums: make([]float64, t.slots())}
	for _, row := range rows {
		sum.add(row, 1)
	}
	return sum
}

func (t *tally) add(row int, sign float64) {
	weight := sign * t.weights[t.target.slot[row]]
	t.weight += weight
	t.sums[t.target.slot[row]] += weight * t.target.value[row]
}

// explained is the sum of squares that the rows' mean accounts for.
func (t *tally) explained() float64 { return floats.Dot(t.sums, t.sums) / t.weight }
