package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/format/timeline"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
)

// readTimelines reads a timeline, or a folder of them, as predictions. Of several tiers, it takes
// those that hold any of the corpus's labels.
func readTimelines(path string, c *corpus.Corpus) (rows []prediction.Row, otherTiers []string, err error) {
	paths, err := timelinePaths(path)
	if err != nil {
		return nil, nil, err
	}
	labels := labelsOf(c)
	spelling, wanted := newSpelling(labels), map[string]bool{}
	files := lists.DistinctGiven(lists.Map(c.Clips, func(clip corpus.Clip) string { return clip.File }))
	for _, path := range paths {
		t, err := timeline.Read(path)
		if err != nil {
			return nil, nil, err
		}
		file := cmp.Or(t.Audio, corpus.RecordingOf(path))
		if len(paths) == 1 && len(files) == 1 {
			file = files[0]
		}
		rows = append(rows, prediction.Row{File: file}) // Even an empty timeline is about its recording.
		for _, s := range t.Stretches {
			tier := map[string]string{"tier": s.Tier}
			rows = append(rows, prediction.Row{File: file, Start: s.Start, End: s.End, Predicted: s.Class, Columns: tier})
			wanted[s.Tier] = wanted[s.Tier] || s.Tier == timeline.OwnTier || slices.Contains(labels, spelling.of(s.Class))
		}
	}
	otherTiers = slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(tier string) bool { return wanted[tier] })
	if len(otherTiers) == len(wanted) {
		return rows, nil, nil
	}
	unwanted := func(row prediction.Row) bool { return row.Predicted != "" && !wanted[row.Column("tier")] }
	return slices.DeleteFunc(rows, unwanted), otherTiers, nil
}

func timelinePaths(path string) ([]string, error) {
	if !disk.IsFolder(path) {
		return []string{path}, nil
	}
	paths, err := corpus.Timelines(path)
	if err == nil && len(paths) == 0 {
		return nil, fmt.Errorf("%s is a folder without timelines (name the file of predictions)", path)
	}
	return paths, err
}

func labelsOf(c *corpus.Corpus) []string {
	return lists.DistinctGiven(lists.Map(c.Clips, func(clip corpus.Clip) string { return clip.Label }))
}

// isTimeline reports whether the predictions cut some recording in their own way: a prediction for a part of
// it is for no clip, and a labelled clip of it has no prediction. If the labels are a timeline, the first is enough.
func isTimeline(rows []prediction.Row, c *corpus.Corpus) bool {
	clips, annotated := c.Clips, timeline.Is(c.Path)
	segments, clipsIn := segmentsOf(clips)
	byFile, err := byCorpusName(clipsIn, rows)
	joined, twice := join(clips, rows)
	if err != nil {
		return false
	}
	known, unanswered := map[segment]bool{}, map[string]bool{}
	for i, s := range segments {
		known[s] = true
		unanswered[s.file] = unanswered[s.file] || clips[i].Label != "" && (twice != nil || joined[i] == nil)
	}
	for file, rows := range byFile {
		if (annotated || unanswered[file]) && slices.ContainsFunc(rows, func(row *prediction.Row) bool {
			return row.End > 0 && !known[newSegment(file, row.Start, row.End, row.Channel)]
		}) {
			return true
		}
	}
	return false
}
