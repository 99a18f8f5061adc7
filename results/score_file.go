package results

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// FileScore is the score of a file of predictions against a corpus's labels.
type FileScore struct {
	// Test is over the test partition and Score over the other clips. Either may be nil.
	Score, Test *Score
	// Timeline takes their place if the predictions have segments of their own.
	Timeline *TimelineScore
	Notes    []string
	mark     string
}

// ScoreFile scores the predictions in a file, also by each column named. Every labelled clip needs
// a prediction, except in a partition that has none at all. A timeline, or a folder of them, is
// scored by time and by event.
func ScoreFile(path string, c *corpus.Corpus, by []string) (*FileScore, error) {
	if err := c.Require(append([]string{"label"}, by...)...); err != nil {
		return nil, err
	}
	var made Predictions
	var notes []string
	var err error
	annotated := timeline.Is(path) || disk.IsFolder(path)
	if annotated {
		made.Rows, notes, err = readTimelines(path, c)
	} else {
		made, err = ReadPredictions(path)
	}
	if err != nil {
		return nil, err
	}
	if annotated || isTimeline(made.Rows, c.Clips) {
		if len(by) > 0 {
			return nil, fmt.Errorf("%s is a timeline, which --by cannot divide (choose recordings with --where)", path)
		}
		score, more, err := scoreTimeline(made.Rows, c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return &FileScore{Timeline: score, Notes: append(notes, more...)}, nil
	}
	p, notes, err := againstLabels(made.Rows, c)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := p.settleClasses(slices.ContainsFunc(made.Rows, func(row Prediction) bool { return len(row.Scores) > 0 })); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	scored := &FileScore{Notes: notes}
	scored.Score, scored.Test = p.Score(by)
	// Only a run's own predictions have results beside them that say whether they are adapted.
	if run, err := runOf(filepath.Dir(path)); err == nil && filepath.Base(path) == PredictionsFile {
		scored.mark = run.Mark()
	}
	return scored, nil
}

// againstLabels returns a row for each labelled clip, and notes on what was left out.
func againstLabels(rows []Prediction, c *corpus.Corpus) (p Predictions, notes []string, err error) {
	joined, err := join(c.Clips, rows)
	if err != nil {
		return p, nil, err
	}
	covered, missing := map[string]bool{}, map[string][]string{}
	for i, clip := range c.Clips {
		row := Prediction{File: clip.File, Start: clip.Start, End: clip.End, Channel: clip.Channel, Speaker: clip.Speaker, Label: clip.Label, Columns: clip.Columns}
		switch {
		case clip.Label == "":
		case joined[i] == nil:
			missing[clip.Partition] = append(missing[clip.Partition], row.Clip())
		default:
			if row.Predicted, row.Note = joined[i].Predicted, joined[i].Note; clip.Partition == corpus.Test {
				row.Fold = TestFold
			}
			p.Rows, covered[clip.Partition] = append(p.Rows, row), true
		}
	}
	if len(p.Rows) == 0 {
		return p, nil, fmt.Errorf("no prediction is for a labelled clip of %s: the first is for %s (check the names, times and labels)", c.Path, rows[0].Clip())
	}
	for _, partition := range []string{"", corpus.Train, corpus.Dev, corpus.Test} {
		clips := missing[partition]
		if len(clips) > 0 && (covered[partition] || partition == "") {
			return p, nil, fmt.Errorf("no prediction for %s of %s: %s (predict every clip, or choose some with --where)",
				wording.Counted(len(clips), "labelled clip"), c.Path, wording.Listed(clips))
		} else if len(clips) > 0 {
			notes = append(notes, "The "+partition+" partition has no predictions, and is left out.")
		}
	}
	if spare := len(rows) - len(p.Rows); spare > 0 {
		notes = append(notes, "No labelled clip matches "+wording.Counted(spare, "prediction")+", which no figure counts.")
	}
	return p, notes, nil
}

// settleClasses decides between classes and regression. It respells a prediction as the label that
// a corpus would take it for.
func (p *Predictions) settleClasses(hasScores bool) error {
	if !hasScores && table.Measurements(p.values()) && !p.onlyPredictsLabels() {
		return nil
	}
	if i := slices.IndexFunc(p.Rows, func(row Prediction) bool { return row.Predicted != "" && !table.IsNumber(row.Predicted) }); i >= 0 && !hasScores && table.Measurements(p.labels()) {
		return fmt.Errorf("the labels are numbers, but the prediction for %s is %s (correct it, or leave the clip out with --where)", p.Rows[i].Clip(), p.Rows[i].Predicted)
	}
	labels := p.labels()
	spellings := labelSpellings(labels)
	matched := false
	for i, row := range p.Rows {
		if label, found := spellings[table.Loose(row.Predicted)]; found {
			p.Rows[i].Predicted, matched = label, true
		} else if table.LooksMissing(row.Predicted) {
			return fmt.Errorf("the prediction for %s is %s, which looks like a missing value (fill it in)", row.Clip(), row.Predicted)
		}
	}
	if !matched {
		return fmt.Errorf("it predicts labels such as %s, but the corpus has %s (rename those with --map)", p.Rows[0].Predicted, wording.Listed(labels))
	}
	p.Classes = p.values()
	return nil
}

// onlyPredictsLabels reports whether numbers serve as names: no prediction falls between labels,
// and each label has many clips.
func (p Predictions) onlyPredictsLabels() bool {
	const clipsInAClass = 10
	labels := p.labels()
	return len(p.values()) == len(labels) && len(p.Rows) >= clipsInAClass*len(labels)
}

func (p Predictions) labels() []string {
	return distinct(lists.Map(p.Rows, func(row Prediction) string { return row.Label }))
}

// labelSpellings gives each label by its loose form.
func labelSpellings(labels []string) map[string]string {
	spellings := map[string]string{}
	for _, label := range distinct(labels) {
		spellings[table.Loose(label)] = label
	}
	return spellings
}

// Print writes the scores for a terminal.
func (f *FileScore) Print(w io.Writer) {
	if f.Timeline != nil {
		f.Timeline.print(w, f.Notes)
		return
	}
	parts := System{Score: f.Score, Test: f.Test}.Parts()
	var headlines []string
	for _, part := range parts {
		where := ""
		if part.Test {
			where = "the test partition, "
		}
		if len(parts) > 1 {
			printLines(w, "", "On "+cmp.Or(where, "the other partitions, ")+part.Score.Size()+":")
		}
		part.Score.printDetails(w, f.mark)
		printNotes(w, part.Score.Caveats())
		headlines = append(headlines, wording.Remarked(part.Score.sentence()+" on "+where+part.Score.Size(), f.mark))
	}
	printNotes(w, f.Notes)
	printLines(w, append([]string{""}, headlines...)...)
}
