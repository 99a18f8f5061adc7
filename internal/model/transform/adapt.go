package transform

import (
	"cmp"
	"maps"
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// MinAdaptClips is the fewest clips of a speaker that are worth adapting on. The mean of fewer says
// more about their classes than about the speaker.
const MinAdaptClips = 10

// Adapt returns the clips as z-scores within each group, such as a speaker, over all the rows of the
// group's clips. It reads no labels. A column that is constant within a group becomes 0.
func Adapt(clips []matrix.Dense, groups []int) []matrix.Dense {
	return AdaptOn(clips, groups, lists.UpTo(len(clips)))
}

// AdaptOn is Adapt with each group's statistics from the counted clips alone, which are in rising order.
func AdaptOn(clips []matrix.Dense, groups, counted []int) []matrix.Dense {
	adapted := make([]matrix.Dense, len(clips))
	for _, group := range members(groups) {
		scaler := newScaler(lists.Pick(clips, slices.DeleteFunc(slices.Clone(group), func(i int) bool {
			_, counts := slices.BinarySearch(counted, i)
			return !counts
		}))...)
		for _, i := range group {
			adapted[i] = scaler.apply(clips[i])
		}
	}
	return adapted
}

// members returns the positions that hold each distinct key, in the order of the keys.
func members[K cmp.Ordered](keys []K) [][]int {
	positions := map[K][]int{}
	for i, key := range keys {
		positions[key] = append(positions[key], i)
	}
	var all [][]int
	for _, key := range slices.Sorted(maps.Keys(positions)) {
		all = append(all, positions[key])
	}
	return all
}
