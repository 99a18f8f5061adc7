package audit

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// cellLearner predicts the mean label of the training rows that share a row's cell or, for
// measurements, its leaf of a small decision tree.
type cellLearner struct {
	table  prediction.Table
	folds  []Fold
	target target
	// column has no Numbers unless it is measured, and then rising sorts the rows that have one.
	column score.Column
	rising []int
}

func newCellLearner(p prediction.Table, attribute Attribute, folds []Fold) cellLearner {
	l := cellLearner{table: p, folds: folds, target: newTarget(p), column: score.Column{Cells: attribute.Cells}}
	column := score.ReadColumn(attribute.Cells)
	if attribute.Nominal || !column.Measured() {
		return l
	}
	l.column = column
	l.rising = slices.DeleteFunc(lists.UpTo(len(p.Rows)), func(row int) bool { return math.IsNaN(column.Numbers[row]) })
	slices.SortStableFunc(l.rising, func(i, j int) int { return cmp.Compare(column.Numbers[i], column.Numbers[j]) })
	return l
}

func (l cellLearner) guesses() prediction.Table {
	return crossValidate(l.table, l.folds, func(fold int) predictor { return l.fit(l.folds[fold].Train) })
}

func (l cellLearner) fit(train []int) predictor {
	group, weights := l.grouper(train), l.target.weights(train)
	all, tallies := l.target.tally(train, weights), map[string]*tally{}
	for _, row := range train {
		name := group(row)
		if tallies[name] == nil {
			tallies[name] = l.target.tally(nil, weights)
		}
		tallies[name].add(row, 1)
	}
	return func(row int) string {
		own := cmp.Or(tallies[group(row)], all)
		return l.target.prediction(lists.Map(own.sums, func(sum float64) float64 { return sum / own.weight }))
	}
}

// luck tests whether the labels depend on the column's groups. Unlike a score from folds, this needs no allowance
// for training.
func (l cellLearner) luck(shuffles int) float64 {
	tested := testedRows(l.folds)
	rows := l.table.Pick(tested)
	groups := lists.Pick(l.column.Groups(), tested)
	metric, names := score.NewMetric(rows), lists.Distinct(groups)
	numbered := lists.Map(groups, func(name string) int { return sort.SearchStrings(names, name) })
	strength := func(labels []float64) float64 { return stats.Association(numbered, labels, len(metric.Classes)) }
	labels, _ := metric.Numbers(rows)
	return stats.AboveChance(strength(labels), stats.Shuffles(labels, score.Exchangeable(rows), shuffles, strength))
}

// strata names the group of each of the rows, as learnt from those of them whose class is known.
func (l cellLearner) strata(rows []int) []string {
	known := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return l.target.slot[row] < 0 })
	return lists.Map(rows, l.grouper(known))
}

// measurements returns the rows' numbers, or nil if the cells are names.
func (l cellLearner) measurements(rows []int) []float64 {
	if l.column.Numbers == nil {
		return nil
	}
	return lists.Pick(l.column.Numbers, rows)
}

// grouper returns a function that names a row's group.
func (l cellLearner) grouper(train []int) func(row int) string {
	trained := make([]bool, len(l.column.Cells))
	for _, row := range train {
		trained[row] = true
	}
	rows := slices.DeleteFunc(slices.Clone(l.rising), func(row int) bool { return !trained[row] })
	if len(rows) == 0 {
		return func(row int) string { return l.column.Cells[row] }
	}
	// A leaf holds a twentieth of the weight at least, and there can be two or more for each class.
	weights, slots, values := l.target.weights(train), l.target.slots(), l.column.Numbers
	lightest := l.target.tally(rows, weights).weight / float64(max(20, 2*slots))
	depth := 1 + bits.Len(uint(max(1, slots-1)))

	var names []string
	var bounds []float64
	var previous float64
	for i, leaf := range l.leaves(rows, weights, lightest, depth) {
		lowest, highest := values[leaf[0]], values[leaf[len(leaf)-1]]
		names = append(names, score.RangeName(lowest, highest))
		if i > 0 {
			bounds = append(bounds, (previous+lowest)/2)
		}
		previous = highest
	}
	return func(row int) string {
		if math.IsNaN(values[row]) {
			return ""
		}
		leaf, _ := slices.BinarySearch(bounds, values[row])
		return names[leaf]
	}
}

// leaves cuts sorted rows where that explains most of their labels, and then each side, down to a depth.
func (l cellLearner) leaves(rows []int, weights []float64, lightest float64, depth int) [][]int {
	below, above := l.target.tally(nil, weights), l.target.tally(rows, weights)
	cut, best := 0, above.explained()*(1+1e-9)
	for i := 1; i < len(rows) && depth > 0; i++ {
		below.add(rows[i-1], 1)
		above.add(rows[i-1], -1)
		if l.column.Numbers[rows[i]] == l.column.Numbers[rows[i-1]] || min(below.weight, above.weight) < lightest {
			continue
		}
		if explained := below.explained() + above.explained(); explained > best {
			cut, best = i, explained
		}
	}
	if cut == 0 {
		return [][]int{rows}
	}
	lower, upper := l.leaves(rows[:cut], weights, lightest, depth-1), l.leaves(rows[cut:], weights, lightest, depth-1)
	return append(lower, upper...)
}
