package split

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
)

// The kinds of Split.
const (
	LOSO      = "loso"
	KFold     = "kfold"
	Column    = "column"
	Partition = "partition"
	Time      = "time"
)

// Split says how to hold speakers out.
type Split struct {
	Kind string
	// Folds counts those of KFold and Time, and those of a Partition without dev rows. 0 is one for each speaker.
	Folds int
	// Column is the one whose values are left out in turn.
	Column string
	// InnerFolds overrides the number of folds on which settings are chosen.
	InnerFolds int
	// PartitionsOnly says that the training partition's speakers are not held out for a score.
	PartitionsOnly bool
	// Balance says when the training sets are given one mix of labels.
	Balance Balance
	// Numeric says that the labels are numbers to regress on, not classes.
	Numeric bool
	// Doubts are those of the recordings that stand for speakers.
	Doubts Doubts
}

// Parse reads loso, kfold:N, column:NAME, partition or time:N.
func Parse(text string) (Split, error) {
	kind, argument, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	folds, _ := strconv.Atoi(argument)
	switch {
	case (kind == LOSO || kind == Partition) && argument == "":
		return Split{Kind: kind}, nil
	case (kind == KFold || kind == Time) && folds >= 2:
		return Split{Kind: kind, Folds: folds}, nil
	case kind == Column && argument != "":
		return Split{Kind: kind, Column: argument}, nil
	}
	return Split{}, fmt.Errorf("unknown split %q (use loso, kfold:N or time:N with N of 2 or more, column:NAME or partition)", text)
}

// String writes the split as Parse reads it.
func (s Split) String() string {
	switch s.Kind {
	case KFold, Time:
		return fmt.Sprint(s.Kind, ":", s.Folds)
	case Column:
		return s.Kind + ":" + s.Column
	}
	return s.Kind
}

// Default is the split for clips of which the user has asked none: loso or, where that would train a model for
// each of very many speakers, ten folds of them.
func Default(clips []corpus.Clip) Split {
	const maxLOSO = 100
	if CountSpeakers(clips) > maxLOSO {
		return Split{Kind: KFold, Folds: 10}
	}
	return Split{Kind: LOSO}
}

// CountSpeakers counts those outside the test partition.
func CountSpeakers(clips []corpus.Clip) int {
	d := divider{clips: clips}
	_, rest := d.cut(lists.UpTo(len(clips)), inPartition(corpus.Test))
	return len(d.speakers(rest))
}

// Divide returns the folds of the clips outside the test partition, and then one for that partition if it has clips.
func (s Split) Divide(clips []corpus.Clip) (folds []Fold, err error) {
	d := divider{s, clips}
	test, rest := d.cut(lists.UpTo(len(clips)), inPartition(corpus.Test))
	dev, _ := d.cut(rest, inPartition(corpus.Dev))
	switch {
	case s.Kind == Partition && len(dev) > 0:
		folds = []Fold{d.holdOut(corpus.Dev, rest, inPartition(corpus.Dev))}
	case s.Kind == Partition && len(test) == 0:
		return nil, errors.New("--split partition needs dev or test rows (add a partition column, or pass --test CORPUS)")
	case s.Kind == Partition && (s.PartitionsOnly || len(d.speakers(rest)) == 1):
		// No speaker can be held out, so only the test partition is scored.
	case s.Kind == Column:
		folds, err = d.byColumn(rest)
	default:
		folds, err = d.bySpeakers(rest)
	}
	if err != nil {
		return nil, err
	}
	if len(test) > 0 {
		final := d.whole(rest)
		final.Test = test
		folds = append(folds, final)
	}
	return folds, nil
}

// Whole returns the fold that trains on all labelled clips, as the test partition's fold does.
func (s Split) Whole(clips []corpus.Clip) Fold {
	d := divider{s, clips}
	return d.whole(lists.UpTo(len(clips)))
}
