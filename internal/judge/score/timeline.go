package score

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/format/timeline"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
)

// TimelineScore compares predicted stretches with labelled ones, as sed_eval does.
type TimelineScore struct {
	Classes    []Detection
	Overall    Detection
	Recordings int
	// Unpredicted lists the labelled recordings without predictions, and Unlabelled those without labels.
	Unpredicted, Unlabelled []string
	// Unannotated lists the predicted classes that no segment is labelled with.
	Unannotated []string
	// OtherTiers are left out, because they hold none of the corpus's labels.
	OtherTiers []string
	// Spare counts the predictions for other recordings.
	Spare int
}

// Detection is how well a class was found, or all of them pooled.
type Detection struct {
	Class           string
	ByTime, ByEvent Tally
}

// Tally counts segments of time, or events.
type Tally struct{ True, Predicted, Hits int }

// F1 is the harmonic mean of precision and recall, in percent.
func (t Tally) F1() float64 { return Percent(2*t.Hits, t.True+t.Predicted) }

func (t *Tally) add(c timeline.Counts) {
	t.True, t.Predicted, t.Hits = t.True+c.True, t.Predicted+c.Predicted, t.Hits+c.Hits
}

// readTimelines reads a timeline, or a folder of them, as predictions. Of several tiers, it takes
// those that hold any of the corpus's labels.
func readTimelines(path string, c *corpus.Corpus) (rows []prediction.Row, otherTiers []string, err error) {
	paths := []string{path}
	if disk.IsFolder(path) {
		if paths, err = corpus.Timelines(path); err != nil || len(paths) == 0 {
			return nil, nil, cmp.Or(err, fmt.Errorf("%s is a folder without timelines (name the file of predictions)", path))
		}
	}
	labels, wanted := labelSpellings(lists.Map(c.Clips, func(clip corpus.Clip) string { return clip.Label })), map[string]bool{}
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
			rows = append(rows, prediction.Row{File: file, Start: s.Start, End: s.End, Predicted: s.Class, Columns: map[string]string{"tier": s.Tier}})
			wanted[s.Tier] = wanted[s.Tier] || labels[table.Loose(s.Class)] != "" || s.Tier == timeline.OwnTier
		}
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(wanted)), func(tier string) bool { return wanted[tier] })
	if len(others) == 0 || len(others) == len(wanted) {
		return rows, nil, nil
	}
	rows = slices.DeleteFunc(rows, func(row prediction.Row) bool { return row.Predicted != "" && !wanted[row.Column("tier")] })
	return rows, others, nil
}

// isTimeline reports whether the predictions cut some recording in their own way: a labelled clip
// of it has no prediction, and a prediction for a part of it is for no clip.
func isTimeline(rows []prediction.Row, clips []corpus.Clip) bool {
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
		if unanswered[file] && slices.ContainsFunc(rows, func(row *prediction.Row) bool {
			return row.End > 0 && !known[newSegment(file, row.Start, row.End, row.Channel)]
		}) {
			return true
		}
	}
	return false
}

// A track is one class in one channel of a recording.
type track struct {
	file, class string
	channel     audio.Channel
}

func scoreTimeline(rows []prediction.Row, c *corpus.Corpus) (score *TimelineScore, err error) {
	segments, clipsIn := segmentsOf(c.Clips)
	byFile, err := byCorpusName(clipsIn, rows)
	if err != nil {
		return nil, err
	}
	covered := map[string]bool{}
	for i, clip := range c.Clips {
		covered[clip.Partition] = covered[clip.Partition] || byFile[segments[i].file] != nil
	}
	truth, predicted := map[track][]timeline.Stretch{}, map[track][]timeline.Stretch{}
	paths, labelled := map[string]string{}, map[string]bool{}
	for i, clip := range c.Clips {
		if file := segments[i].file; covered[clip.Partition] && (clip.Label != "" || !c.Withholds(clip)) {
			paths[file], labelled[file] = clip.Path, labelled[file] || clip.Label != ""
			err = cmp.Or(err, addStretch(truth, track{file, clip.Label, clip.Channel}, clip.Segment))
		}
	}
	if len(truth) == 0 && err == nil {
		return nil, fmt.Errorf("no prediction is for a labelled recording of %s: the first is for %s (give both the same name)", c.Path, rows[0].File)
	}
	labels := lists.DistinctGiven(lists.Map(c.Clips, func(clip corpus.Clip) string { return clip.Label }))
	spellings := labelSpellings(labels)
	var unpredicted, unlabelled []string
	spare := len(rows)
	for _, file := range slices.Sorted(maps.Keys(paths)) {
		if spare -= len(byFile[file]); byFile[file] == nil && labelled[file] {
			unpredicted = append(unpredicted, file)
		} else if !labelled[file] {
			unlabelled = append(unlabelled, file)
		}
		for _, row := range byFile[file] {
			class := cmp.Or(spellings[table.Loose(row.Predicted)], row.Predicted)
			err = cmp.Or(err, addStretch(predicted, track{file, class, row.Channel}, audio.Segment{Path: paths[file], Start: row.Start, End: row.End}))
		}
	}
	if err != nil {
		return nil, err
	}
	score = compareTracks(truth, predicted)
	score.Recordings = len(paths)
	strangers := slices.DeleteFunc(lists.Map(score.Classes, func(d Detection) string { return d.Class }), func(class string) bool { return slices.Contains(labels, class) })
	score.Unpredicted, score.Unlabelled, score.Unannotated, score.Spare = unpredicted, unlabelled, strangers, spare
	return score, nil
}

// addStretch passes over what has no class, and measures a recording whose end is meant.
func addStretch(tracks map[track][]timeline.Stretch, to track, s audio.Segment) (err error) {
	if to.class == "" {
		return nil
	}
	if s.End == 0 {
		if s.End, err = audio.Duration(context.Background(), s.Path); err != nil {
			return fmt.Errorf("a stretch of %s has no end, so its audio is needed: %w", to.file, err)
		}
	}
	tracks[to] = append(tracks[to], timeline.Stretch{Start: s.Start, End: s.End})
	return nil
}

func compareTracks(truth, predicted map[track][]timeline.Stretch) *TimelineScore {
	score, byClass, all := &TimelineScore{}, map[string]Detection{}, maps.Clone(truth)
	maps.Copy(all, predicted)
	for t := range all {
		d := byClass[t.class]
		byTime, byEvent := timeline.ByTime(truth[t], predicted[t]), timeline.ByEvent(truth[t], predicted[t])
		for _, sum := range []*Detection{&d, &score.Overall} {
			sum.ByTime.add(byTime)
			sum.ByEvent.add(byEvent)
		}
		d.Class = t.class
		byClass[t.class] = d
	}
	score.Classes = lists.Map(slices.Sorted(maps.Keys(byClass)), func(class string) Detection { return byClass[class] })
	return score
}
