package score

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Advantages are what a run knew beyond the clip that it predicted. Every figure of such a run is marked.
type Advantages struct {
	// Adapted is "speaker" or "cluster" if held-out speakers' unlabelled clips were used to adapt.
	Adapted string
	// MappedScale says that a regression's targets were given to classes.
	MappedScale bool
	// HeldOut is what the run held out, and so what it adapted to. With Blocks, it has heard every recording.
	HeldOut HeldOut
}

// Contender is a run to compare.
type Contender struct {
	Name        string
	Advantages  Advantages
	Predictions prediction.Table
}

// Comparison tests every pair of some runs on the same clips.
type Comparison struct {
	// Parts holds the held-out speakers and the test partition, where every run has labels for them.
	Parts []ComparedPart
	// Gaps holds the parts that only some runs have.
	Gaps []Gap
}

// Gap names a run that has no labelled rows in a part.
type Gap struct {
	Run  string
	Test bool
}

// ComparedPart is the comparison on the held-out speakers, or on the test partition.
type ComparedPart struct {
	Test  bool
	Runs  []ComparedRun
	Pairs []Pair
}

// ComparedRun is one run's score.
type ComparedRun struct {
	Name       string
	Advantages Advantages
	Score      *Score
}

// Pair tests whether Runs[A] and Runs[B] differ. A p-value is NaN where its test does not apply.
type Pair struct {
	A, B int
	// Difference is A's pooled score less B's.
	Difference float64
	// Better and Worse count the speakers on whom A does better, and worse, than B.
	Better, Worse int
	// P tests Difference by swapping speakers between the runs, and Corrected is Holm's over all pairs.
	P, Corrected float64
	// Z takes UAR for a proportion of independent clips. A speaker's are not, so its p-value is never below P.
	// KS compares the speakers' scores unpaired.
	Z, KS stats.Test
}

// Compare tests every pair of runs. It refuses runs that were scored on different clips, labels or speakers.
func Compare(runs []Contender) (*Comparison, error) {
	comparison := &Comparison{}
	for _, test := range []bool{false, true} {
		var lacking []string
		for _, run := range runs {
			if len(run.rows(test).Rows) == 0 {
				lacking = append(lacking, run.Name)
			}
		}
		switch {
		case len(lacking) == 0:
			part, err := comparePart(runs, test)
			if err != nil {
				return nil, err
			}
			comparison.Parts = append(comparison.Parts, part)
		case len(lacking) < len(runs):
			comparison.Gaps = append(comparison.Gaps, Gap{Run: lacking[0], Test: test})
		}
	}
	if len(comparison.Parts) == 0 {
		return nil, errors.New("these runs share no labelled clips (compare runs on one corpus, with one --split)")
	}
	return comparison, nil
}

// rows returns the labelled rows of the test partition, or else of the held-out speakers.
func (c Contender) rows(test bool) prediction.Table {
	heldOutRows, testRows := c.Predictions.Labelled()
	if test {
		return testRows
	}
	return heldOutRows
}

func comparePart(runs []Contender, test bool) (ComparedPart, error) {
	part := ComparedPart{Test: test}
	rows := lists.Map(runs, func(run Contender) prediction.Table { return run.rows(test) })
	for i, run := range runs {
		scored := Pooled(rows[i], nil)
		scored.HeldOut = cmp.Or(run.Advantages.HeldOut, scored.HeldOut)
		if err := sameClips(rows[0], rows[i], scored.HeldOut); err != nil {
			return part, fmt.Errorf("%s and %s cannot be compared: %w "+
				"(run both on one corpus, with the same --where, --map, --group and partitions)", runs[0].Name, run.Name, err)
		}
		part.Runs = append(part.Runs, ComparedRun{run.Name, run.Advantages, scored})
	}
	for a := range runs {
		for b := a + 1; b < len(runs); b++ {
			pair := testPair(part.Runs[a].Score, part.Runs[b].Score)
			pair.A, pair.B, pair.P = a, b, math.NaN()
			if len(part.Runs[a].Score.BySpeaker) > 1 {
				pair.P = DifferenceP(rows[a], rows[b])
				pair.Z.P = max(pair.Z.P, pair.P)
			}
			part.Pairs = append(part.Pairs, pair)
		}
	}
	for i, corrected := range stats.Holm(lists.Map(part.Pairs, func(pair Pair) float64 { return pair.P })) {
		part.Pairs[i].Corrected = corrected
	}
	return part, nil
}

func sameClips(first, second prediction.Table, heldOut HeldOut) error {
	if (len(first.Classes) == 0) != (len(second.Classes) == 0) {
		return errors.New("one predicts classes and the other numbers")
	}
	type identity struct {
		segment
		speaker, label string
	}
	identify := func(row prediction.Row) identity { return identity{segmentOf(row), row.Speaker, row.Label} }
	surplus := map[identity]int{}
	for _, row := range first.Rows {
		surplus[identify(row)]++
	}
	for _, row := range second.Rows {
		surplus[identify(row)]--
	}
	for _, row := range slices.Concat(first.Rows, second.Rows) {
		if surplus[identify(row)] != 0 {
			return fmt.Errorf("only one has %s, as %s by %s %s",
				row.Clip(), row.Label, heldOut.Singular(), cmp.Or(row.Speaker, "(none)"))
		}
	}
	return nil
}

// DifferenceP returns the p-value of the difference between two systems' pooled scores on the same rows.
//
// Folds can put a useless system far below chance, and to beat that shows nothing. So if either is below chance,
// the other must also be above it.
func DifferenceP(a, b prediction.Table) float64 {
	a, _ = Answered(a)
	b, _ = Answered(b)
	m := NewMetric(prediction.Table{Classes: a.Classes, Rows: slices.Concat(a.Rows, b.Rows)})
	ours, theirs := m.SpeakerSums(a), m.SpeakerSums(b)
	var p float64
	switch {
	case !CrossValidated(a) && !CrossValidated(b):
		p = stats.SwapTest(ours, theirs, m.Value)
	case len(m.Classes) == 0:
		p = stats.CrossValidatedConcordanceTest(ours, theirs)
	default:
		p = stats.CrossValidatedUARTest(ours, theirs)
	}

	better, worse := a, m.Value(stats.Total(theirs))
	if own := m.Value(stats.Total(ours)); own < worse {
		better, worse = b, own
	}
	if worse < m.chance(a) {
		return max(p, ChanceP(better))
	}
	return p
}

func testPair(a, b *Score) Pair {
	none := stats.Test{Statistic: math.NaN(), P: math.NaN()}
	pair := Pair{Difference: a.Value - b.Value, Z: none, KS: none}
	if a.Metric == UAR {
		pair.Z = stats.ZTest(a.Value/100, a.Clips, b.Value/100, b.Clips)
	}
	ours, theirs := a.speakerMerits(), b.speakerMerits()
	for i := range ours {
		if ours[i] > theirs[i] {
			pair.Better++
		} else if ours[i] < theirs[i] {
			pair.Worse++
		}
	}
	if len(ours) > 1 {
		pair.KS = stats.KolmogorovSmirnov(ours, theirs)
	}
	return pair
}

// speakerMerits returns a figure for each speaker of which more is better. In a regression it is
// the negated error, since a speaker whose clips share one label, such as an age, has no concordance.
func (s *Score) speakerMerits() []float64 {
	// Equal UARs that were summed from different recalls must tie.
	const grain = 1 << 30
	merits := make([]float64, len(s.BySpeaker))
	for i, speaker := range s.BySpeaker {
		merits[i] = math.Round(speaker.Value*grain) / grain
		if speaker.Regression != nil {
			merits[i] = -speaker.Regression.MeanError
		}
	}
	return merits
}
