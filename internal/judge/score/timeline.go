package score

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/timeline"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// TimelineScore compares predicted stretches with labelled ones, as sed_eval does.
type TimelineScore struct {
	Classes []Detection
	// Overall pools the classes that are neither Unannotated nor Background.
	Overall    Detection
	Recordings int
	// Unannotated lists the predicted classes that no segment is labelled with, so that nobody knows their truth.
	Unannotated []string
	// Background lists the labels that mean that nothing happens, as unlabelled time and a lack of signal do.
	Background []string
	// Unpredicted lists the labelled recordings without predictions, and Unlabelled those without labels.
	Unpredicted, Unlabelled []string
	// OtherTiers are left out, because they hold none of the corpus's labels.
	OtherTiers []string
	// Spare counts the predictions for other recordings.
	Spare int
}

// Detection is how well a class was found, or several of them pooled.
type Detection struct {
	Class           string
	ByTime, ByEvent Tally
}

// Tally counts segments of time, or events.
type Tally timeline.Counts

// Precision is in percent, and NaN if nothing is predicted.
func (t Tally) Precision() float64 { return Percent(t.Hits, t.Predicted) }

// Recall is in percent, and NaN if nothing is true.
func (t Tally) Recall() float64 { return Percent(t.Hits, t.True) }

// F1 is the harmonic mean of precision and recall, in percent.
func (t Tally) F1() float64 { return Percent(2*t.Hits, t.True+t.Predicted) }

func (t *Tally) add(more Tally) {
	t.True += more.True
	t.Predicted += more.Predicted
	t.Hits += more.Hits
}

// A track is one class in one channel of a recording.
type track struct {
	file, class string
	channel     audio.Channel
}

type tracks map[track][]timeline.Stretch

// add passes over what has no class, and measures a recording whose end is meant.
func (t tracks) add(to track, s audio.Segment) (err error) {
	if to.class == "" {
		return nil
	}
	if s.End == 0 {
		s.End, err = audio.Duration(context.Background(), s.Path)
	}
	if err != nil {
		return fmt.Errorf("a stretch of %s has no end, so its audio is needed: %w", to.file, err)
	}
	t[to] = append(t[to], timeline.Stretch{Start: s.Start, End: s.End})
	return nil
}

// annotation is what a corpus says of the recordings that are scored.
type annotation struct {
	tracks tracks
	// paths and labelled are by the recording's name.
	paths    map[string]string
	labelled map[string]bool
}

// annotationOf takes the recordings of each partition that has any prediction.
func annotationOf(c *corpus.Corpus, predicted map[string][]*prediction.Row) (annotation, error) {
	segments, _ := segmentsOf(c.Clips)
	covered := map[string]bool{}
	for i, clip := range c.Clips {
		covered[clip.Partition] = covered[clip.Partition] || predicted[segments[i].file] != nil
	}
	byChannel := map[string]bool{}
	for file, rows := range predicted {
		byChannel[file] = slices.ContainsFunc(rows, func(row *prediction.Row) bool { return row.Channel != audio.Mix })
	}
	truth := annotation{tracks{}, map[string]string{}, map[string]bool{}}
	for i, clip := range c.Clips {
		if !covered[clip.Partition] || clip.Label == "" && c.Withholds(clip) {
			continue
		}
		file := segments[i].file
		truth.paths[file] = clip.Path
		truth.labelled[file] = truth.labelled[file] || clip.Label != ""
		channel := clip.Channel
		if !byChannel[file] { // Predictions for the mix are for every channel, and Raven always names one.
			channel = audio.Mix
		}
		if err := truth.tracks.add(track{file, clip.Label, channel}, clip.Segment); err != nil {
			return truth, err
		}
	}
	return truth, nil
}

func scoreTimeline(rows []prediction.Row, c *corpus.Corpus) (*TimelineScore, error) {
	_, clipsIn := segmentsOf(c.Clips)
	byFile, err := byCorpusName(clipsIn, rows)
	if err != nil {
		return nil, err
	}
	truth, err := annotationOf(c, byFile)
	if err != nil {
		return nil, err
	}
	if len(truth.tracks) == 0 {
		return nil, fmt.Errorf("no prediction is for a labelled recording of %s: the first is for %s "+
			"(give both the same name)", c.Path, rows[0].File)
	}
	score, labels := &TimelineScore{Recordings: len(truth.paths), Spare: len(rows)}, labelsOf(c)
	predicted, spelling := tracks{}, newSpelling(labels)
	for _, file := range slices.Sorted(maps.Keys(truth.paths)) {
		score.Spare -= len(byFile[file])
		if !truth.labelled[file] {
			score.Unlabelled = append(score.Unlabelled, file)
		} else if byFile[file] == nil {
			score.Unpredicted = append(score.Unpredicted, file)
		}
		for _, row := range byFile[file] {
			stretch := audio.Segment{Path: truth.paths[file], Start: row.Start, End: row.End}
			if err := predicted.add(track{file, spelling.of(row.Predicted), row.Channel}, stretch); err != nil {
				return nil, err
			}
		}
	}
	score.Classes = detections(truth.tracks, predicted)
	score.pool(labels)
	return score, nil
}

// detections are in the order of the classes' names.
func detections(truth, predicted tracks) []Detection {
	all := maps.Clone(truth)
	maps.Copy(all, predicted)
	byClass := map[string]Detection{}
	for t := range all {
		d := byClass[t.class]
		d.Class = t.class
		d.ByTime.add(Tally(timeline.ByTime(truth[t], predicted[t])))
		d.ByEvent.add(Tally(timeline.ByEvent(truth[t], predicted[t])))
		byClass[t.class] = d
	}
	return lists.Map(slices.Sorted(maps.Keys(byClass)), func(class string) Detection { return byClass[class] })
}

// pool sums the annotated events into Overall. A label for the background counts only if there is no other.
func (s *TimelineScore) pool(labels []string) {
	isEvent := func(label string) bool { return !prediction.IsBackground(label) }
	for _, d := range s.Classes {
		switch {
		case !slices.Contains(labels, d.Class):
			s.Unannotated = append(s.Unannotated, d.Class)
		case !isEvent(d.Class) && slices.ContainsFunc(labels, isEvent):
			s.Background = append(s.Background, d.Class)
		default:
			s.Overall.ByTime.add(d.ByTime)
			s.Overall.ByEvent.add(d.ByEvent)
		}
	}
}
