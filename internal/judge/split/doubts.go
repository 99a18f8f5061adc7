package split

import (
	"cmp"
	"maps"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
)

// Doubts pair the speakers that might be parts of one recording, the likeliest first. A fold that holds out either
// does not learn from the other.
type Doubts [][2]string

// DoubtsOf gives the sources' doubts the names that ByRecording gave their clips.
func DoubtsOf(clips []corpus.Clip, sources corpus.Sources) Doubts {
	names := map[int]string{}
	for i, clip := range clips {
		names[sources.Numbers[i]] = clip.Speaker
	}
	return lists.Map(sources.Doubts, func(pair [2]int) [2]string { return [2]string{names[pair[0]], names[pair[1]]} })
}

// mightBeOne reports whether every two of some speakers are in doubt. In a corpus with doubts, a few clips have
// also strayed to other sources, so the smallest speakers do not count, up to a tenth of the rows.
func (d Doubts) mightBeOne(bySpeaker map[string][]int) bool {
	speakers := slices.SortedFunc(maps.Keys(bySpeaker), func(a, b string) int {
		return cmp.Or(len(bySpeaker[a])-len(bySpeaker[b]), cmp.Compare(a, b))
	})
	strays := lists.Sum(lists.Map(speakers, func(speaker string) int { return len(bySpeaker[speaker]) })) / 10
	for len(d) > 0 && len(bySpeaker[speakers[0]]) <= strays {
		strays, speakers = strays-len(bySpeaker[speakers[0]]), speakers[1:]
	}
	among := lists.Where(d, func(pair [2]string) bool {
		return slices.Contains(speakers, pair[0]) && slices.Contains(speakers, pair[1])
	})
	return len(among) == len(speakers)*(len(speakers)-1)/2
}

// withoutDoubted leaves out of a fold's training rows the speakers that might be one recording with a speaker that it
// holds out. A fold that holds out many could lose all, so the least likely stay where a class would run short.
func (d divider) withoutDoubted(fold Fold) Fold {
	if len(d.Doubts) == 0 {
		return fold
	}
	classOf := labelOf
	if d.Numeric {
		classOf = func(corpus.Clip) string { return "" }
	}
	spare := map[string]int{}
	for class, rows := range d.rowsBy(classOf, fold.Train) {
		spare[class] = 3 * len(rows) / 4
	}
	held, trained := d.rowsBy(speakerOf, fold.Test), d.rowsBy(speakerOf, fold.Train)
	for _, pair := range d.Doubts {
		for side, speaker := range pair {
			if held[pair[1-side]] != nil && spend(spare, d.rowsBy(classOf, trained[speaker])) {
				fold.Doubted += len(trained[speaker])
				delete(trained, speaker)
			}
		}
	}
	fold.Train = lists.Where(fold.Train, func(row int) bool { return trained[d.clips[row].Speaker] != nil })
	return fold
}

// spend takes some rows from what each class has to spare, if all have enough.
func spend(spare map[string]int, byClass map[string][]int) (spent bool) {
	for class, rows := range byClass {
		if len(rows) > spare[class] {
			return false
		}
	}
	for class, rows := range byClass {
		spare[class] -= len(rows)
	}
	return true
}
