package corpus

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"soundbite/audio"
	"soundbite/internal/plumbing/lists"
)

// copyShare is how much of a clip must lie in another for it to be a copy. With less, the two overlap.
const copyShare = 0.8

// copies returns the sets of clips that are copies of one another, each led by the first that is not just a part of another.
func (s *Survey) copies() (sets [][]int) {
	linked := map[int][]int{}
	for _, m := range s.matches {
		if m.Share >= copyShare {
			linked[m.A], linked[m.B] = append(linked[m.A], m.B), append(linked[m.B], m.A)
		}
	}
	seen := make([]bool, len(s.Clips))
	for first := range s.Clips {
		if seen[first] || linked[first] == nil {
			continue
		}
		set := []int{first}
		seen[first] = true
		for i := 0; i < len(set); i++ {
			for _, other := range linked[set[i]] {
				if !seen[other] {
					set, seen[other] = append(set, other), true
				}
			}
		}
		slices.Sort(set)
		longest := slices.Max(lists.Map(set, func(i int) float64 { return s.Traits[i].Seconds }))
		whole := slices.IndexFunc(set, func(i int) bool { return s.Traits[i].Seconds >= copyShare*longest })
		set[0], set[whole] = set[whole], set[0]
		sets = append(sets, set)
	}
	return sets
}

// DropRepeats removes all but one of each set of copies, and all of a set whose labels disagree. Of two
// files that share a part under two speakers or partitions, it removes one. It returns a sentence that
// counts them, or "" if there were none, and a line for each.
func (s *Survey) DropRepeats() (summary string, lines []string) {
	reasons, contradicted := make([]string, len(s.Clips)), 0
	for _, set := range s.copies() {
		labels := slices.DeleteFunc(lists.Distinct(lists.Map(lists.Pick(s.Clips, set), byLabel)), func(label string) bool { return label == "" })
		kept := slices.MinFunc(set, s.preference)
		for _, i := range set {
			if len(labels) > 1 {
				reasons[i] = fmt.Sprintf("is one of %d copies under the labels %q", len(set), labels)
				contradicted++
			} else if i != kept {
				reasons[i] = "repeats " + s.Clips[kept].File
			}
		}
	}
	for _, m := range s.matches {
		pair := slices.SortedFunc(slices.Values([]int{m.A, m.B}), s.preference)
		a, b := s.Clips[m.A], s.Clips[m.B]
		if reasons[m.A] == "" && reasons[m.B] == "" && (differ(a.Speaker, b.Speaker) || differ(a.Partition, b.Partition)) {
			reasons[pair[1]] = "overlaps " + s.Clips[pair[0]].File
		}
	}
	var kept []int
	for i, clip := range s.Clips {
		if reasons[i] == "" {
			kept = append(kept, i)
		} else {
			lines = append(lines, fmt.Sprintf("%s: %s %s", clip.Origin, clip.File, reasons[i]))
		}
	}
	if len(lines) > 0 {
		summary = fmt.Sprintf("%d of %d clips are dropped: %d as repeats of clips that are kept, and %d as the same audio under two labels.",
			len(lines), len(s.Clips), len(lines)-contradicted, contradicted)
	}
	s.keep(kept)
	return summary, lines
}

// preference puts first the copy to keep. It leaves a test set whole, and does not depend on the order of the rows.
func (s *Survey) preference(i, j int) int {
	a, b := s.Clips[i], s.Clips[j]
	rank := func(clip Clip) int { return slices.Index([]string{Dev, Test}, clip.Partition) }
	return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(b.Label, a.Label),
		cmp.Compare(math.Round(s.Traits[j].Seconds), math.Round(s.Traits[i].Seconds)), cmp.Compare(s.Traits[j].Bandwidth, s.Traits[i].Bandwidth),
		cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Speaker, b.Speaker), cmp.Compare(i, j))
}

// keep leaves only the clips at some positions, which must rise.
func (s *Survey) keep(positions []int) {
	var matches []audio.Match
	for _, m := range s.matches {
		a, hasA := slices.BinarySearch(positions, m.A)
		b, hasB := slices.BinarySearch(positions, m.B)
		if m.A, m.B = a, b; hasA && hasB {
			matches = append(matches, m)
		}
	}
	*s = Survey{
		Clips: lists.Pick(s.Clips, positions), Traits: lists.Pick(s.Traits, positions), Faults: lists.Pick(s.Faults, positions),
		recordings: lists.Pick(s.recordings, positions), signatures: lists.Pick(s.signatures, positions),
		matches: matches, options: s.options,
	}
}
