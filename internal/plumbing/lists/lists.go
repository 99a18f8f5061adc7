// Package lists holds the operations on slices that the standard library lacks.
package lists

import (
	"cmp"
	"maps"
	"slices"
)

// UpTo returns 0 to count-1.
func UpTo(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// Map returns what convert makes of each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Pick returns the items at some positions.
func Pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

// Where returns the items that pass a test.
func Where[T any](items []T, test func(T) bool) (passed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// Distinct returns the items once each, sorted.
func Distinct[T cmp.Ordered](items []T) []T {
	seen := map[T]bool{}
	for _, item := range items {
		seen[item] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// AppendNew appends those items that the list does not hold yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Sum adds up counts.
func Sum(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// DistinctGiven returns the texts that are not empty, once each and sorted.
func DistinctGiven(texts []string) []string {
	return slices.DeleteFunc(Distinct(texts), func(text string) bool { return text == "" })
}
