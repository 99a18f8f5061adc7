package split

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

const (
	// Up to maxInnerLOSO training speakers, inner folds leave one out; beyond, there are defaultInnerFolds.
	maxInnerLOSO      = 10
	defaultInnerFolds = 5
	// anonymousFold holds the unlabelled clips that have no speaker, or no value in the Column.
	anonymousFold = "unlabelled"
)

// divider makes a Split's folds of some clips.
type divider struct {
	Split
	clips []corpus.Clip
}

func inPartition(name string) func(corpus.Clip) bool {
	return func(clip corpus.Clip) bool { return clip.Partition == name }
}

func isLabelled(clip corpus.Clip) bool { return clip.Label != "" }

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
	if name == prediction.TestFold { // a speaker or value of that name
		name += " (held out)"
	}
	return d.nest(Fold{Name: name, Train: train, Test: test})
}

func (d divider) nest(fold Fold) Fold {
	fold.Inner = func() []Fold { return d.inner(fold.Train) }
	return fold
}

// whole trains on all labelled rows. A Partition split chooses on dev, if there is one.
func (d divider) whole(rows []int) Fold {
	train, _ := d.cut(rows, isLabelled)
	return Fold{Name: prediction.TestFold, Train: train, Inner: func() []Fold {
		dev := d.holdOut(corpus.Dev, train, inPartition(corpus.Dev))
		if d.Kind == Partition && len(dev.Test) > 0 && len(dev.Train) > 0 {
			return []Fold{dev}
		}
		return d.inner(train)
	}}
}

func (d divider) speakers(rows []int) []string {
	return lists.Distinct(lists.Map(rows, func(row int) string { return d.clips[row].Speaker }))
}

// deal gives the speakers to the folds in turn. A fold of one speaker is named after the speaker.
func (d divider) deal(rows []int, speakers []string, count int) []Fold {
	balancer := d.balancer(rows)
	if balancer != nil && count < len(speakers) {
		balancer.order(speakers, count)
	}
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
		held := func(clip corpus.Clip) bool { return hand[clip.Speaker] == i+1 }
		folds[i] = d.withoutDoubted(d.holdOut(name, rows, held))
	}
	if balancer != nil {
		before := lists.Map(folds, func(fold Fold) int { return len(fold.Train) })
		balancer.balance(folds)
		for i := range folds {
			folds[i].Dropped = before[i] - len(folds[i].Train)
		}
	}
	return lists.Map(folds, d.nest)
}

func isAnonymous(clip corpus.Clip) bool { return clip.Speaker == "" }

func (d divider) bySpeakers(rows []int) ([]Fold, error) {
	anonymous, named := d.cut(rows, isAnonymous)
	speakers := d.speakers(named)
	count := cmp.Or(d.Folds, len(speakers))
	if len(speakers) < max(2, count) {
		return nil, fmt.Errorf("holding out speakers or recordings needs %d of them, and the corpus has %d (is --group the right column?)",
			max(2, count), len(speakers))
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
		if value == "" && isLabelled(clip) {
			return nil, fmt.Errorf("%s: %s has no %s to be held out by (fill in that column)", clip.Origin, clip.File, d.Column)
		}
		if other, seen := ofSpeaker[clip.Speaker]; seen && other != value && !isAnonymous(clip) {
			return nil, fmt.Errorf("%s: speaker %s has both %q and %q in the column %s, and so would be in training and test "+
				"(pass --group %s if that is meant)", clip.Origin, clip.Speaker, other, value, d.Column, d.Column)
		}
		values[value], ofSpeaker[clip.Speaker] = true, value
	}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		held := func(clip corpus.Clip) bool { return clip.Columns[d.Column] == value }
		folds = append(folds, d.holdOut(cmp.Or(value, anonymousFold), rows, held))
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
