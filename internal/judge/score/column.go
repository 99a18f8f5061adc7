package score

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// mostNames is how many different numbers a column may hold and still name groups, as the ids of sites do.
const mostNames = 8

// Column is a manifest's column, read as numbers if it mostly holds those.
type Column struct {
	Cells []string
	// Numbers is nil for a column of names. It holds NaN for a missing cell, and for a word.
	Numbers []float64
	// Words are the distinct cells that are no numbers in a column of numbers, such as an age of ">89".
	Words []string
}

// ReadColumn takes cells for numbers if they hold more different numbers than different words.
func ReadColumn(cells []string) Column {
	numbers, words := numbersAndWords(lists.Distinct(cells))
	if len(numbers) <= len(words) {
		return Column{Cells: cells}
	}
	return Column{Cells: cells, Numbers: lists.Map(cells, prediction.Number), Words: words}
}

// numbersAndWords sorts cells into the two kinds, and passes over missing ones.
func numbersAndWords(cells []string) (numbers, words []string) {
	for _, cell := range cells {
		switch {
		case table.IsNumber(cell):
			numbers = append(numbers, cell)
		case table.Given(cell) != "" && !table.LooksMissing(cell):
			words = append(words, cell)
		}
	}
	return numbers, words
}

// CheckLabels refuses labels that are measurements but for a few words, which would make a class of each number.
func CheckLabels(labels []string) error {
	distinct := lists.DistinctGiven(labels)
	numbers, _ := numbersAndWords(distinct)
	others := slices.DeleteFunc(distinct, table.IsNumber)
	if len(others) == 0 || len(numbers) <= max(mostNames, len(others)) || !table.Measurements(numbers) {
		return nil
	}
	return fmt.Errorf("the labels are numbers, except for %q (correct it, give it a number with --map, "+
		"or leave those clips out with --where)", others[0])
}

// Measured reports whether the column holds too many different numbers to be names.
func (c Column) Measured() bool { return len(lists.Distinct(c.given())) > mostNames }

// given returns the numbers that are not missing.
func (c Column) given() []float64 { return slices.DeleteFunc(slices.Clone(c.Numbers), math.IsNaN) }

// Groups returns the group of each cell: the cell itself or, for a measurement, one of four ranges that hold
// about equally many.
func (c Column) Groups() []string {
	if !c.Measured() {
		return c.Cells
	}
	sorted := slices.Sorted(slices.Values(c.given()))
	ranges := map[float64]string{}
	for start, left := 0, 4; start < len(sorted); left-- {
		end := start + (len(sorted)-start+left-1)/left
		for end < len(sorted) && sorted[end] == sorted[end-1] {
			end++
		}
		name := RangeName(sorted[start], sorted[end-1])
		for _, value := range sorted[start:end] {
			ranges[value] = name
		}
		start = end
	}
	groups := make([]string, len(c.Cells))
	for i, value := range c.Numbers {
		if slices.Contains(c.Words, c.Cells[i]) {
			groups[i] = c.Cells[i]
		} else {
			groups[i] = ranges[value]
		}
	}
	return groups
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
