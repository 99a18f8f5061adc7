package evaluate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// The kinds of Split.
const (
	LOSO      = "loso"
	KFold     = "kfold"
	Column    = "column"
	Partition = "partition"
)

// Split says how to hold speakers out.
type Split struct {
	Kind string
	// Folds is KFold's count, or that of a Partition without dev rows. Column is the column whose values are left out in turn.
	Folds  int
	Column string
	// InnerFolds overrides the number of folds on which settings are chosen.
	InnerFolds int
	// Numeric says that the labels are numbers to regress on, not classes.
	Numeric bool
}

// DefaultSplit names the split for clips of which the user has asked none: loso or, where that would
// train a model for each of very many speakers, ten folds of them.
func DefaultSplit(clips []corpus.Clip) string {
	const maxLOSO = 100
	d := divider{clips: clips}
	if _, rest := d.cut(lists.UpTo(len(clips)), inPartition(corpus.Test)); len(d.speakers(rest)) > maxLOSO {
		return KFold + ":10"
	}
	return LOSO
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
	// Inner returns the folds within Train on which settings are chosen. They depend on Train alone,
	// and are made on demand, as those of all folds together are large.
	Inner func() []Fold
	// Setting, unless nil, has been chosen already, and the inner folds only score and calibrate it.
	Setting *int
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
	case s.Kind == Partition && len(d.speakers(rest)) == 1:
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

// FoldsOfSeveral returns a number of folds that hold out three speakers or more each, if there are six.
func FoldsOfSeveral(clips []corpus.Clip) int {
	d := divider{clips: clips}
	_, rest := d.cut(lists.UpTo(len(clips)), inPartition(corpus.Test))
	return min(max(2, len(d.speakers(rest))/3), 10)
}

// OneSpeakerEach reports whether there are folds beside the test partition's, and none holds out several speakers.
func OneSpeakerEach(folds []Fold, clips []corpus.Clip) bool {
	most := 0
	for _, fold := range folds {
		if fold.Name != prediction.TestFold {
			most = max(most, len(divider{clips: clips}.speakers(fold.Test)))
		}
	}
	return most == 1
}

// Stopping returns the inner fold by which a network knows when to stop. It joins the first inner folds until
// it holds out a tenth of the rows, and holds out none if there is one speaker.
func (f Fold) Stopping() (joined Fold) {
	held, inner := map[int]bool{}, f.Inner()
	for i := 0; i < len(inner)-1 && 10*len(held) < len(f.Train); i++ {
		for _, row := range inner[i].Test {
			held[row] = true
		}
	}
	for _, row := range f.Train {
		if held[row] {
			joined.Test = append(joined.Test, row)
		} else {
			joined.Train = append(joined.Train, row)
		}
	}
	return joined
}
