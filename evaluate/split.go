// Package evaluate divides a corpus by speaker, and selects among settings and systems inside each fold,
// so that no choice sees the speakers that it is scored on.
package evaluate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"soundbite/corpus"
	"soundbite/results"
)

// The kinds of Split.
const (
	LOSO      = "loso"
	KFold     = "kfold"
	Column    = "column"
	Partition = "partition"
)

const (
	// Up to maxInnerLOSO training speakers, inner folds leave one out; beyond, there are defaultInnerFolds.
	maxInnerLOSO      = 10
	defaultInnerFolds = 5
	// anonymousFold holds the unlabelled clips that have no speaker.
	anonymousFold = "unlabelled"
)

// Split says how to hold speakers out.
type Split struct {
	Kind string
	// Folds is KFold's count, and Column the column whose values are left out in turn.
	Folds  int
	Column string
	// InnerFolds overrides the number of folds on which settings are chosen.
	InnerFolds int
}

// ParseSplit reads loso, kfold:N, column:NAME or partition.
func ParseSplit(text string) (Split, error) {
	kind, argument, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	folds, _ := strconv.Atoi(argument)
	switch {
	case (kind == LOSO || kind == Partition) && argument == "":
		return Split{Kind: kind}, nil
	case kind == KFold && folds >= 2:
		return Split{Kind: kind, Folds: folds}, nil
	case kind == Column && argument != "":
		return Split{Kind: kind, Column: argument}, nil
	}
	return Split{}, fmt.Errorf("unknown split %q (use loso, kfold:N with N of 2 or more, column:NAME or partition)", text)
}

// Fold is a training set and the rows that it predicts. Rows index the clips, in rising order.
type Fold struct {
	Name        string
	Train, Test []int
	// Inner are the folds within Train on which settings are chosen. They depend on Train alone.
	Inner []Fold
}

// Divide returns the folds of the clips outside the test partition, and then one for that partition if it has clips.
func (s Split) Divide(clips []corpus.Clip) (folds []Fold, err error) {
	d := divider{s, clips}
	test, rest := d.cut(d.all(), inPartition(corpus.Test))
	dev, _ := d.cut(rest, inPartition(corpus.Dev))
	switch {
	case s.Kind == Partition && len(dev) > 0:
		folds = []Fold{d.holdOut(corpus.Dev, rest, inPartition(corpus.Dev))}
	case s.Kind == Partition && len(test) == 0:
		return nil, errors.New("--split partition needs dev or test rows (add a partition column, or pass --test CORPUS)")
	case s.Kind == Column:
		folds, err = d.byColumn(rest)
	default:
		folds, err = d.bySpeakers(rest)
	}
	for i := range folds {
		folds[i].Inner = d.inner(folds[i].Train)
	}
	if len(test) > 0 {
		final := d.whole(rest)
		final.Test = test
		folds = append(folds, final)
	}
	return folds, err
}

// Whole returns the fold that trains on all labelled clips, as the test partition's fold does.
func (s Split) Whole(clips []corpus.Clip) Fold {
	d := divider{s, clips}
	return d.whole(d.all())
}

type divider struct {
	Split
	clips []corpus.Clip
}

func inPartition(name string) func(corpus.Clip) bool {
	return func(clip corpus.Clip) bool { return clip.Partition == name }
}

func isLabelled(clip corpus.Clip) bool { return clip.Label != "" }

func (d divider) all() []int {
	rows := make([]int, len(d.clips))
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func (d divider) cut(rows []int, test func(corpus.Clip) bool) (passed, failed []int) {
	for _, row := range rows {
		if test(d.clips[row]) {
			passed = append(passed, row)
		} else {
			failed = append(failed, row)
		}
	}
	return passed, failed
}

func (d divider) holdOut(name string, rows []int, held func(corpus.Clip) bool) Fold {
	test, rest := d.cut(rows, held)
	train, _ := d.cut(rest, isLabelled)
	if name == results.TestFold {
		name += " (held out)"
	}
	return Fold{Name: name, Train: train, Test: test}
}

func (d divider) whole(rows []int) Fold {
	train, _ := d.cut(rows, isLabelled)
	dev := d.holdOut(corpus.Dev, train, inPartition(corpus.Dev))
	if d.Kind == Partition && len(dev.Test) > 0 && len(dev.Train) > 0 {
		return Fold{Name: results.TestFold, Train: train, Inner: []Fold{dev}}
	}
	return Fold{Name: results.TestFold, Train: train, Inner: d.inner(train)}
}

func (d divider) speakers(rows []int) []string {
	seen := map[string]bool{}
	for _, row := range rows {
		seen[d.clips[row].Speaker] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// deal gives the speakers to the folds in turn. A fold of one speaker is named after the speaker.
func (d divider) deal(rows []int, speakers []string, count int) []Fold {
	hand := map[string]int{}
	for i, speaker := range speakers {
		hand[speaker] = 1 + i%count
	}
	folds := make([]Fold, count)
	for i := range folds {
		name := strconv.Itoa(i + 1)
		if count == len(speakers) {
			name = speakers[i]
		}
		folds[i] = d.holdOut(name, rows, func(clip corpus.Clip) bool { return hand[clip.Speaker] == i+1 })
	}
	return folds
}

func isAnonymous(clip corpus.Clip) bool { return clip.Speaker == "" }

func (d divider) bySpeakers(rows []int) ([]Fold, error) {
	anonymous, named := d.cut(rows, isAnonymous)
	speakers := d.speakers(named)
	count := len(speakers)
	if d.Kind == KFold {
		count = d.Folds
	}
	if len(speakers) < max(2, count) {
		return nil, fmt.Errorf("holding speakers out needs %d of them, and the corpus has %d (is --group the right column?)", max(2, count), len(speakers))
	}
	folds := d.deal(named, speakers, count)
	if len(anonymous) > 0 {
		folds = append(folds, d.holdOut(anonymousFold, rows, isAnonymous))
	}
	return folds, nil
}

func (d divider) byColumn(rows []int) (folds []Fold, err error) {
	values, ofSpeaker := map[string]bool{}, map[string]string{}
	for _, row := range rows {
		clip := d.clips[row]
		value := clip.Columns[d.Column]
		if other, seen := ofSpeaker[clip.Speaker]; seen && other != value && !isAnonymous(clip) {
			return nil, fmt.Errorf("%s: speaker %s has both %q and %q in the column %s, and so would be in training and test "+
				"(pass --group %s if that is meant)", clip.Origin, clip.Speaker, other, value, d.Column, d.Column)
		}
		values[value], ofSpeaker[clip.Speaker] = true, value
	}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		folds = append(folds, d.holdOut(value, rows, func(clip corpus.Clip) bool { return clip.Columns[d.Column] == value }))
	}
	return folds, nil
}

func (d divider) inner(train []int) []Fold {
	speakers := d.speakers(train)
	count := len(speakers)
	if d.InnerFolds > 0 {
		count = min(count, d.InnerFolds)
	} else if count > maxInnerLOSO {
		count = defaultInnerFolds
	}
	if count < 2 {
		return nil
	}
	return d.deal(train, speakers, count)
}
