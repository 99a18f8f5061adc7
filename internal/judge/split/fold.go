package split

import (
	"slices"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// Fold is a training set and the rows that it predicts. Rows index the clips, in rising order.
type Fold struct {
	Name        string
	Train, Test []int
	// Dropped counts the clips that are left out of Train, so that all folds have one mix of labels.
	Dropped int
	// Doubted counts those that are left out as they might come from a recording in Test.
	Doubted int
	// Inner returns the folds within Train on which settings are chosen. They depend on Train alone,
	// and are made on demand, as those of all folds together are large.
	Inner func() []Fold
}

// Watching divides the training rows for a stage that is too costly to repeat in each inner fold. It learns
// from some, and only watches those that the first inner folds hold out, which are a tenth or more. Those folds
// can then judge it. With one speaker, nothing is watched.
func (f Fold) Watching() (learnt, watched []int) {
	held := map[int]bool{}
	for _, inner := range f.Inner() {
		if 10*len(held) >= len(f.Train) || len(held)+len(inner.Test) == len(f.Train) {
			break
		}
		for _, row := range inner.Test {
			held[row] = true
		}
	}
	return lists.Where(f.Train, func(row int) bool { return !held[row] }), lists.Where(f.Train, func(row int) bool { return held[row] })
}

// Stretches stands in for inner folds where there is one speaker to calibrate on. Rows of one recording
// are neighbours, and so mostly stay together.
func (f Fold) Stretches() (folds []Fold) {
	rows, count := f.Train, min(len(f.Train), defaultInnerFolds)
	for i := range count {
		first, end := i*len(rows)/count, (i+1)*len(rows)/count
		folds = append(folds, Fold{Train: slices.Concat(rows[:first], rows[end:]), Test: rows[first:end]})
	}
	return folds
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
