package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// sharedSeconds is how far neighbouring segments may overlap, as rounded times make them.
const sharedSeconds = 0.02

// Leaks names what would inflate a score: a speaker in two partitions, or the same stretch of one
// recording under two speakers or in two partitions. digests[i] identifies the file of clips[i];
// where it is empty, the path does.
func Leaks(clips []Clip, digests []string) error {
	return joinSome(leaks(clips, digests))
}

func leaks(clips []Clip, digests []string) []error {
	problems := speakersInTwoPartitions(clips)
	for _, recording := range byRecording(clips, digests) {
		problems = append(problems, overlaps(recording, "speaker", func(clip Clip) string { return clip.Speaker })...)
		problems = append(problems, overlaps(recording, "partition", func(clip Clip) string { return clip.Partition })...)
	}
	return problems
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

// byRecording groups clips that share a file's content, each group in order of start.
func byRecording(clips []Clip, digests []string) [][]Clip {
	var recordings [][]Clip
	positions := map[string]int{}
	for i, clip := range clips {
		key := cmp.Or(digests[i], clip.Path)
		if _, seen := positions[key]; !seen {
			positions[key], recordings = len(recordings), append(recordings, nil)
		}
		recordings[positions[key]] = append(recordings[positions[key]], clip)
	}
	for _, recording := range recordings {
		slices.SortStableFunc(recording, func(a, b Clip) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	}
	return recordings
}

// overlaps compares each clip with the earlier one that reaches furthest. If any two clips
// conflict, some such pair does.
func overlaps(recording []Clip, what string, value func(Clip) string) []error {
	var problems []error
	var furthest Clip
	reach := math.Inf(-1)
	for _, clip := range recording {
		if value(clip) == "" {
			continue
		}
		if clip.Start < reach-sharedSeconds && value(clip) != value(furthest) {
			problems = append(problems, fmt.Errorf("%s: %s (%s %s) holds the same audio as %s (%s %s) at %s (remove one, or correct the %s)",
				clip.Origin, clip.File, what, value(clip), furthest.File, what, value(furthest), furthest.Origin, what))
		}
		if end := cmp.Or(clip.End, math.Inf(1)); end > reach {
			furthest, reach = clip, end
		}
	}
	return problems
}

// Confounded says so if most speakers have only one class, and otherwise returns "".
func Confounded(clips []Clip) string {
	counts, classes := countClasses(clips)
	single := 0
	for _, ofSpeaker := range counts {
		if len(ofSpeaker) == 1 {
			single++
		}
	}
	if len(classes) < 2 || 2*single <= len(counts) {
		return ""
	}
	return fmt.Sprintf("Speaker and label are confounded: %d of %d speakers have only one class, so a classifier may learn who is speaking instead of the label.",
		single, len(counts))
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
