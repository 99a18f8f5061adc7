package audit

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/judge/score"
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

// cellLearner predicts the mean label of the training rows that share a row's name or, for
// measurements, its leaf of a small decision tree.
type cellLearner struct {
	target
	cells []string
	// values is nil unless the cells are measurements, and then rising sorts the rows that have one.
	values []float64
	rising []int
}

func newCellLearner(p prediction.Table, attribute Attribute) cellLearner {
	l := cellLearner{target: newTarget(p), cells: attribute.Cells}
	if values := score.Measured(attribute.Cells); values != nil && !attribute.Nominal {
		l.values, l.rising = values, slices.DeleteFunc(lists.UpTo(len(values)), func(row int) bool { return math.IsNaN(values[row]) })
		slices.SortStableFunc(l.rising, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	}
	return l
}

func (l cellLearner) fit(train []int) func(row int) string {
	group, weights := l.grouper(train), l.weights(train)
	all, tallies := l.tally(train, weights), map[string]*tally{}
	for _, row := range train {
		name := group(row)
		if tallies[name] == nil {
			tallies[name] = l.tally(nil, weights)
		}
		tallies[name].add(row, 1)
	}
	return func(row int) string {
		own := cmp.Or(tallies[group(row)], all)
		return l.prediction(lists.Map(own.sums, func(sum float64) float64 { return sum / own.weight }))
	}
}

// strata names the group of each of the rows, as learnt from those of them whose class is known.
func (l cellLearner) strata(rows []int) []string {
	return lists.Map(rows, l.grouper(slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return l.slot[row] < 0 })))
}

// grouper returns a function that names a row's group.
func (l cellLearner) grouper(train []int) func(row int) string {
	trained := make([]bool, len(l.cells))
	for _, row := range train {
		trained[row] = true
	}
	rows := slices.DeleteFunc(slices.Clone(l.rising), func(row int) bool { return !trained[row] })
	if len(rows) == 0 {
		return func(row int) string { return l.cells[row] }
	}
	// A leaf holds a twentieth of the weight at least, and there can be two or more for each class.
	weights := l.weights(train)
	leaves := l.leaves(rows, weights, l.tally(rows, weights).weight/float64(max(20, 2*l.slots())), 1+bits.Len(uint(max(1, l.slots()-1))))
	var names []string
	var bounds []float64
	for i, leaf := range leaves {
		if names = append(names, score.RangeName(l.values[leaf[0]], l.values[leaf[len(leaf)-1]])); i > 0 {
			bounds = append(bounds, (l.values[leaves[i-1][len(leaves[i-1])-1]]+l.values[leaf[0]])/2)
		}
	}
	return func(row int) string {
		if math.IsNaN(l.values[row]) {
			return ""
		}
		leaf, _ := slices.BinarySearch(bounds, l.values[row])
		return names[leaf]
	}
}

// leaves cuts sorted rows where that explains most of their labels, and then each side, down to a depth.
func (l cellLearner) leaves(rows []int, weights []float64, lightest float64, depth int) [][]int {
	below, above := l.tally(nil, weights), l.tally(rows, weights)
	cut, best := 0, above.explained()*(1+1e-9)
	for i := 1; i < len(rows) && depth > 0; i++ {
		below.add(rows[i-1], 1)
		above.add(rows[i-1], -1)
		if l.values[rows[i]] == l.values[rows[i-1]] || min(below.weight, above.weight) < lightest {
			continue
		}
		if explained := below.explained() + above.explained(); explained > best {
			cut, best = i, explained
		}
	}
	if cut == 0 {
		return [][]int{rows}
	}
	return append(l.leaves(rows[:cut], weights, lightest, depth-1), l.leaves(rows[cut:], weights, lightest, depth-1)...)
}

// tally is the weighted sum of some rows' labels.
type tally struct {
	target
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
	weight := sign * t.weights[t.slot[row]]
	t.weight += weight
	t.sums[t.slot[row]] += weight * t.value[row]
}

// explained is the sum of squares that the rows' mean accounts for.
func (t *tally) explained() float64 { return floats.Dot(t.sums, t.sums) / t.weight }
