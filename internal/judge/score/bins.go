package score

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// Numbers returns a column's cells as numbers, with NaN for a missing one, or nil if it holds anything else.
func Numbers(cells []string) []float64 {
	values := lists.Map(cells, prediction.Number)
	for i, value := range values {
		if math.IsNaN(value) && !missing(cells[i]) {
			return nil
		}
	}
	return values
}

func missing(cell string) bool { return table.Given(cell) == "" || table.LooksMissing(cell) }

// Measured returns the numbers of a column that holds many, or nil.
func Measured(cells []string) []float64 {
	const mostNames = 8
	if len(lists.Distinct(cells)) <= mostNames {
		return nil
	}
	return Numbers(cells)
}

// Binned returns the group of each cell: the cell itself or, for measurements, one of four ranges that hold
// about equally many.
func Binned(cells []string) []string {
	values := Measured(cells)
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
		for name := RangeName(sorted[start], sorted[end-1]); start < end; start++ {
			names[sorted[start]] = name
		}
	}
	return lists.Map(values, func(value float64) string { return names[value] })
}

// RangeName names the numbers from low to high.
func RangeName(low, high float64) string {
	ends := []string{strconv.FormatFloat(low, 'f', -1, 64), strconv.FormatFloat(high, 'f', -1, 64)}
	return strings.Join(slices.Compact(ends), " to ")
}

// InOrder returns the groups once each, with numbers and ranges in the order of their values.
func InOrder(groups []string) []string {
	start := func(name string) float64 { return prediction.Number(strings.Split(name, " to ")[0]) }
	order := lists.Distinct(groups)
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(start(a), start(b)) })
	return order
}
