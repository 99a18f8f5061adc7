package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"soundbite/audio"
	"soundbite/internal/plumbing/lists"
)

// sharedSeconds is how far neighbouring segments may overlap, as rounded times make them.
const sharedSeconds = 0.02

// Leaks names what would make a score wrong: a speaker in two partitions, and the same audio under two
// speakers, partitions or labels.
func (s *Survey) Leaks() error {
	problems := speakersInTwoPartitions(s.Clips)
	conflicts, twoLabels := s.conflicts(), 0
	for _, c := range conflicts {
		problems = append(problems, errors.New(c.Message))
		if c.twoLabels {
			twoLabels++
		}
	}
	if len(conflicts) > 1 {
		return errors.Join(joinSome(problems), fmt.Errorf("%d clips hold the same audio as another, %d of them under two labels (soundbite corpus check lists all)",
			len(conflicts), twoLabels))
	}
	return joinSome(problems)
}

func bySpeaker(clip Clip) string   { return clip.Speaker }
func byPartition(clip Clip) string { return clip.Partition }
func byLabel(clip Clip) string     { return clip.Label }

func differ(a, b string) bool { return a != b && a != "" && b != "" }

// reach is where a clip ends in its file.
func (c Clip) reach() float64 { return cmp.Or(c.End, math.Inf(1)) }

// conflict is a clip that holds the audio of another, and is listed as something else.
type conflict struct {
	Problem
	clip      int
	twoLabels bool
}

// conflicts names each clip once at most, in the order of the rows.
func (s *Survey) conflicts() (found []conflict) {
	named := make([]bool, len(s.Clips))
	pairs := map[[2]int]bool{}
	judge := func(i, other int, copied bool) {
		pair := [2]int{min(i, other), max(i, other)}
		if c := conflictOf(s.Clips[i], s.Clips[other], copied); c.Kind != "" && !named[i] && !pairs[pair] {
			c.clip, named[i], pairs[pair] = i, true, true
			found = append(found, c)
		}
	}
	for _, set := range s.copies() {
		for _, value := range []func(Clip) string{byLabel, bySpeaker, byPartition} {
			first := max(0, slices.IndexFunc(set, func(i int) bool { return value(s.Clips[i]) != "" }))
			for _, i := range set[first+1:] {
				judge(i, set[first], true)
			}
		}
	}
	for _, m := range s.matches {
		if m.Share < copyShare {
			judge(m.B, m.A, false)
		}
	}
	for _, track := range s.tracks() {
		for _, value := range []func(Clip) string{bySpeaker, byPartition} {
			s.eachOverlap(track, value, func(i, earlier int) { judge(i, earlier, false) })
		}
	}
	slices.SortFunc(found, func(a, b conflict) int { return cmp.Compare(a.clip, b.clip) })
	return found
}

// conflictOf lets clips that only overlap have different labels, as events may.
func conflictOf(clip, other Clip, copied bool) conflict {
	c := conflict{Problem: Problem{Kind: "leak"}, twoLabels: copied && differ(clip.Label, other.Label)}
	what, value := "speaker", bySpeaker
	switch {
	case differ(clip.Speaker, other.Speaker):
	case differ(clip.Partition, other.Partition):
		what, value = "partition", byPartition
	case c.twoLabels:
		c.Kind, what, value = "two labels", "label", byLabel
	default:
		return conflict{}
	}
	labels, fix := "", "remove one"
	if c.twoLabels {
		labels = fmt.Sprintf(", under two labels, %s and %s", clip.Label, other.Label)
	}
	if copied {
		fix += ", pass --drop-repeats"
	}
	own, others := fmt.Sprintf(" (%s %s)", what, value(clip)), fmt.Sprintf(" (%s %s)", what, value(other))
	if value(clip) == clip.File { // Files stand for the speakers.
		own, others = "", ""
	} else {
		fix += ", or correct the " + what
	}
	c.Message = fmt.Sprintf("%s: %s%s holds the same audio as %s%s at %s%s (%s)",
		clip.Origin, clip.File, own, other.File, others, other.Origin, labels, fix)
	return c
}

func speakersInTwoPartitions(clips []Clip) []error {
	var problems []error
	first, reported := map[string]Clip{}, map[string]bool{}
	for _, clip := range clips {
		if clip.Speaker == "" || clip.Partition == "" || reported[clip.Speaker] {
			continue
		}
		if other, seen := first[clip.Speaker]; !seen {
			first[clip.Speaker] = clip
		} else if other.Partition != clip.Partition {
			reported[clip.Speaker] = true
			problems = append(problems, fmt.Errorf("%s: speaker %s is in %s here, and in %s at %s (keep each speaker in one partition)",
				clip.Origin, clip.Speaker, clip.Partition, other.Partition, other.Origin))
		}
	}
	return problems
}

// tracks groups the clips that hear one channel of one recording, each group in order of start. It leaves out silence.
func (s *Survey) tracks() (tracks [][]int) {
	recordings := map[string][]int{}
	for i, traits := range s.Traits {
		if !traits.Silent() {
			recordings[s.recordings[i]] = append(recordings[s.recordings[i]], i)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(recordings)) {
		clips := recordings[key]
		slices.SortStableFunc(clips, func(a, b int) int { return cmp.Compare(s.Clips[a].Start, s.Clips[b].Start) })
		for _, channel := range lists.Distinct(lists.Map(clips, func(i int) audio.Channel { return s.Clips[i].Channel })) {
			tracks = append(tracks, slices.DeleteFunc(slices.Clone(clips), func(i int) bool {
				return s.Clips[i].Channel != channel && s.Clips[i].Channel != audio.Mix
			}))
		}
	}
	return tracks
}

// eachOverlap pairs each clip that has a value with the earlier one that reaches furthest, if they overlap.
// If any two overlapping clips differ in the value, some such pair does.
func (s *Survey) eachOverlap(track []int, value func(Clip) string, visit func(i, earlier int)) {
	furthest, reach := 0, math.Inf(-1)
	for _, i := range track {
		clip := s.Clips[i]
		if value(clip) == "" {
			continue
		}
		if clip.Start < reach-sharedSeconds {
			visit(i, furthest)
		}
		if clip.reach() > reach {
			furthest, reach = i, clip.reach()
		}
	}
}

// countClasses counts the clips of each speaker and class, and lists the classes.
func countClasses(clips []Clip) (counts map[string]map[string]int, classes []string) {
	counts = map[string]map[string]int{}
	seen := map[string]bool{}
	for _, clip := range clips {
		if clip.Speaker == "" || clip.Label == "" {
			continue
		}
		if counts[clip.Speaker] == nil {
			counts[clip.Speaker] = map[string]int{}
		}
		counts[clip.Speaker][clip.Label]++
		seen[clip.Label] = true
	}
	return counts, slices.Sorted(maps.Keys(seen))
}
