package score

import (
	"fmt"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/format/timeline"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/wording"
)

// FileScore is the score of a file of predictions against a corpus's labels.
type FileScore struct {
	// Test is over the test partition and Score over the other clips. Either may be nil.
	Score, Test *Score
	// Timeline takes their place if the predictions have segments of their own.
	Timeline *TimelineScore
	// Advantages are those of the run that made the file, if that is known.
	Advantages Advantages
	// Unpredicted lists the partitions that are left out because they have no predictions.
	Unpredicted []string
	// Spare counts the predictions that match no labelled clip.
	Spare int
}

// OfFile scores the predictions in a file, also by each column named. Every labelled clip needs
// a prediction, except in a partition that has none at all. A timeline, or a folder of them, is
// scored by time and by event.
func OfFile(path string, c *corpus.Corpus, by []string) (*FileScore, error) {
	if err := c.Require(append([]string{"label"}, by...)...); err != nil {
		return nil, err
	}
	var made prediction.Table
	var otherTiers []string
	var err error
	annotated := timeline.Is(path) || disk.IsFolder(path)
	if annotated {
		made.Rows, otherTiers, err = readTimelines(path, c)
	} else {
		made, err = prediction.Read(path)
	}
	if err != nil {
		return nil, err
	}
	if !annotated && !isTimeline(made.Rows, c) {
		scored, err := scoreClips(made.Rows, c, by)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return scored, nil
	}
	if len(by) > 0 {
		return nil, fmt.Errorf("%s is a timeline, which --by cannot divide (choose recordings with --where)", path)
	}
	scored, err := scoreTimeline(made.Rows, c)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	scored.OtherTiers = otherTiers
	return &FileScore{Timeline: scored}, nil
}

func scoreClips(made []prediction.Row, c *corpus.Corpus, by []string) (*FileScore, error) {
	p, unpredicted, err := againstLabels(made, c)
	if err != nil {
		return nil, err
	}
	hasScores := slices.ContainsFunc(made, func(row prediction.Row) bool { return len(row.Scores) > 0 })
	if err := settleClasses(&p, hasScores); err != nil {
		return nil, err
	}
	scored := &FileScore{Unpredicted: unpredicted, Spare: len(made) - len(p.Rows)}
	scored.Score, scored.Test = Of(p, by)
	return scored, nil
}

// againstLabels returns a row for each labelled clip, and the partitions that have no predictions.
func againstLabels(rows []prediction.Row, c *corpus.Corpus) (p prediction.Table, unpredicted []string, err error) {
	joined, err := join(c.Clips, rows)
	if err != nil {
		return p, nil, err
	}
	covered, missing := map[string]bool{}, map[string][]string{}
	for i, clip := range c.Clips {
		if clip.Label == "" {
			continue
		}
		row := prediction.Row{
			File: clip.File, Start: clip.Start, End: clip.End, Channel: clip.Channel,
			Speaker: clip.Speaker, Label: clip.Label, Columns: clip.Columns,
		}
		if joined[i] == nil {
			missing[clip.Partition] = append(missing[clip.Partition], row.Clip())
			continue
		}
		row.Predicted, row.Note = joined[i].Predicted, joined[i].Note
		if clip.Partition == corpus.Test {
			row.Fold = prediction.TestFold
		} else if joined[i].Fold != prediction.TestFold {
			row.Fold = joined[i].Fold
		}
		p.Rows = append(p.Rows, row)
		covered[clip.Partition] = true
	}
	if len(p.Rows) == 0 {
		return p, nil, fmt.Errorf("no prediction is for a labelled clip of %s: the first is for %s "+
			"(check the names, times and labels)", c.Path, rows[0].Clip())
	}
	for _, partition := range []string{"", corpus.Train, corpus.Dev, corpus.Test} {
		clips := missing[partition]
		if len(clips) == 0 {
			continue
		}
		if covered[partition] || partition == "" {
			return p, nil, fmt.Errorf("no prediction for %s of %s: %s (predict every clip, or choose some with --where)",
				wording.Counted(len(clips), "labelled clip"), c.Path, wording.Listed(clips))
		}
		unpredicted = append(unpredicted, partition)
	}
	return p, unpredicted, nil
}

// settleClasses decides between classes and regression. It respells a prediction as the label that
// a corpus would take it for.
func settleClasses(p *prediction.Table, hasScores bool) error {
	labels := p.Labels()
	if !hasScores && !onlyPredictsLabels(*p) {
		if err := CheckLabels(labels); err != nil {
			return err
		}
		if table.Measurements(p.Values()) {
			return nil
		}
	}
	isWord := func(row prediction.Row) bool { return row.Predicted != "" && !table.IsNumber(row.Predicted) }
	if i := slices.IndexFunc(p.Rows, isWord); i >= 0 && !hasScores && table.Measurements(labels) {
		return fmt.Errorf("the labels are numbers, but the prediction for %s is %s "+
			"(correct it, or leave the clip out with --where)", p.Rows[i].Clip(), p.Rows[i].Predicted)
	}
	spelling, matched := newSpelling(labels), false
	for i, row := range p.Rows {
		p.Rows[i].Predicted = spelling.of(row.Predicted)
		if slices.Contains(labels, p.Rows[i].Predicted) {
			matched = true
		} else if table.LooksMissing(row.Predicted) {
			return fmt.Errorf("the prediction for %s is %s, which looks like a missing value (fill it in)",
				row.Clip(), row.Predicted)
		}
	}
	if !matched {
		return fmt.Errorf("it predicts labels such as %s, but the corpus has %s (rename those with --map)",
			p.Rows[0].Predicted, wording.Listed(labels))
	}
	p.Classes = p.Values()
	return nil
}

// onlyPredictsLabels reports whether numbers serve as names: no prediction falls between labels,
// and each label has many clips.
func onlyPredictsLabels(p prediction.Table) bool {
	const clipsInAClass = 10
	labels := p.Labels()
	return len(p.Values()) == len(labels) && len(p.Rows) >= clipsInAClass*len(labels)
}
