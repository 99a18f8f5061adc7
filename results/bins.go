package results

import (
	"math"
	"slices"

	"soundbite/internal/lists"
)

// numbers returns a column's cells as numbers, with NaN for an empty one, or nil if it holds anything else.
func numbers(cells []string) []float64 {
	values := lists.Map(cells, number)
	for i, value := range values {
		if math.IsNaN(value) && cells[i] != "" {
			return nil
		}
	}
	return values
}

// binned returns the group of each cell, and the groups in order. These are the column's values or, if
// those are many numbers, ranges that hold about equally many cells.
func binned(cells []string, bins int) (groups, order []string) {
	const mostUnbinned = 8
	values, order := numbers(cells), lists.Distinct(cells)
	if values == nil || len(order) <= mostUnbinned {
		return cells, order
	}
	sorted := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(values), math.IsNaN)))
	order, names := nil, map[float64]string{}
	for start := 0; start < len(sorted); bins-- {
		end := start + (len(sorted)-start+bins-1)/bins
		for end < len(sorted) && sorted[end] == sorted[end-1] {
			end++
		}
		name := digits(sorted[start], 'g', 6)
		if sorted[end-1] > sorted[start] {
			name += " to " + digits(sorted[end-1], 'g', 6)
		}
		for order = lists.AppendNew(order, name); start < end; start++ {
			names[sorted[start]] = name
		}
	}
	if len(sorted) < len(cells) {
		order = append(order, "")
	}
	return lists.Map(values, func(value float64) string { return names[value] }), order
}

// binnedBy splits the rows by the groups of a column of theirs, and returns the groups in order.
func (p Predictions) binnedBy(cells []string) ([]string, map[string]Predictions) {
	const quartiles = 4
	groups, order := binned(cells, quartiles)
	return order, p.split(groups)
}
