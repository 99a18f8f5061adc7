package transform

import (
	"cmp"
	"errors"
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
	adapted, _ := AdaptOn(clips, groups, lists.UpTo(len(clips)))
	return adapted
}

// AdaptOn is Adapt with each group's statistics from the counted clips alone, which are in rising order. It also
// returns those of a typical group: a row of means, and one of standard deviations.
func AdaptOn(clips []matrix.Dense, groups, counted []int) (adapted []matrix.Dense, typical matrix.Dense) {
	isCounted := func(i int) bool {
		_, found := slices.BinarySearch(counted, i)
		return found
	}
	adapted, typical = make([]matrix.Dense, len(clips)), matrix.New(2, clips[0].Cols)
	all := members(groups)
	for _, group := range all {
		scaler := newScaler(lists.Pick(clips, lists.Where(group, isCounted))...)
		for _, i := range group {
			adapted[i] = scaler.apply(clips[i])
		}
		for j, scale := range scaler.scale {
			typical.Row(0)[j] += scaler.mean[j] / float32(len(all))
			typical.Row(1)[j] += inverse(scale) / float32(len(all))
		}
	}
	return adapted, typical
}

// AdaptAs returns the clips as z-scores within the typical group of AdaptOn.
func AdaptAs(clips []matrix.Dense, typical matrix.Dense) ([]matrix.Dense, error) {
	if typical.Rows != 2 || typical.Cols != clips[0].Cols {
		return nil, errors.New("the stored statistics of a typical speaker do not fit the features (train the model again)")
	}
	return lists.Map(clips, scaler{typical.Row(0), lists.Map(typical.Row(1), inverse)}.apply), nil
}

// inverse keeps the 0 of a constant column.
func inverse(value float32) float32 {
	if value == 0 {
		return 0
	}
	return 1 / value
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
