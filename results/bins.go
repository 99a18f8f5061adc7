package results

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
)

// numbers returns a column's cells as numbers, with NaN for a missing one, or nil if it holds anything else.
func numbers(cells []string) []float64 {
	values := lists.Map(cells, number)
	for i, value := range values {
		if math.IsNaN(value) && !missing(cells[i]) {
			return nil
		}
	}
	return values
}

func missing(cell string) bool { return table.Given(cell) == "" || table.LooksMissing(cell) }

// measured returns the numbers of a column that holds many, or nil.
func measured(cells []string) []float64 {
	const mostNames = 8
	if len(lists.Distinct(cells)) <= mostNames {
		return nil
	}
	return numbers(cells)
}

// binned returns the group of each cell: the cell itself or, for measurements, one of four ranges that hold
// about equally many.
func binned(cells []string) []string {
	values := measured(cells)
	if values == nil {
		return cells
	}
	sorted := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(values), math.IsNaN)))
	names := map[float64]string{}
	for start, bins := 0, 4; start < len(sorted); bins-- {
		end := start + (len(sorted)-start+bins-1)/bins
		for end < len(sorted) && sorted[end] == sorted[end-1] {
			end++
		}
		for name := rangeName(sorted[start], sorted[end-1]); start < end; start++ {
			names[sorted[start]] = name
		}
	}
	return lists.Map(values, func(value float64) string { return names[value] })
}

func rangeName(low, high float64) string {
	return strings.Join(slices.Compact([]string{digits(low, 'f', -1), digits(high, 'f', -1)}), " to ")
}

// inOrder returns the groups once each, with numbers and ranges in the order of their values.
func inOrder(groups []string) []string {
	start := func(name string) float64 { return number(strings.Split(name, " to ")[0]) }
	order := lists.Distinct(groups)
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(start(a), start(b)) })
	return order
}
