package results

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"soundbite/stats"
)

// Comparison tests every pair of some runs on the same clips.
type Comparison struct {
	// Parts holds the held-out speakers and the test partition, where every run has labels for them.
	Parts []ComparedPart
	Notes []string
}

// ComparedPart is the comparison on one kind of rows.
type ComparedPart struct {
	Name  string
	Runs  []ComparedRun
	Pairs []Pair
}

// ComparedRun is one run's score.
type ComparedRun struct {
	Dir string
	// Mark is empty unless the run is adapted.
	Mark  string
	Score *Score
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
	// Z takes UAR for a proportion of independent clips. KS compares the speakers' scores unpaired.
	Z, KS stats.Test
}

// contender is a run with its labelled rows: the held-out speakers', then the test partition's.
type contender struct {
	dir, mark string
	parts     [2]Predictions
}

// Compare reads the folders of runs, or of members of a sweep, and tests every pair. It refuses
// runs that were scored on different clips, labels or speakers.
func Compare(dirs ...string) (*Comparison, error) {
	if len(dirs) < 2 {
		return nil, errors.New("a comparison needs the folders of at least two runs")
	}
	contenders := make([]contender, len(dirs))
	for i, dir := range dirs {
		var err error
		if contenders[i], err = readContender(dir); err != nil {
			return nil, err
		}
	}
	comparison := &Comparison{}
	for part, name := range []string{heldOutName, testName} {
		lacks := func(c contender) bool { return len(c.parts[part].Rows) == 0 }
		if i := slices.IndexFunc(contenders, lacks); i >= 0 {
			if slices.ContainsFunc(contenders, func(c contender) bool { return !lacks(c) }) {
				comparison.Notes = append(comparison.Notes, dirs[i]+" has no score on the "+name+", so no run is compared there.")
			}
			continue
		}
		compared, err := comparePart(name, contenders, part)
		if err != nil {
			return nil, err
		}
		comparison.Parts = append(comparison.Parts, compared)
	}
	if len(comparison.Parts) == 0 {
		return nil, errors.New("these runs share no labelled clips (compare runs on one corpus, with one --split)")
	}
	return comparison, nil
}

func readContender(dir string) (contender, error) {
	run, err := runOf(dir)
	if err != nil {
		return contender{}, err
	}
	if run.Targets != nil {
		return contender{}, fmt.Errorf("%s has several targets (name a folder in its %s/)", dir, TargetsDir)
	}
	p, err := ReadPredictions(filepath.Join(dir, PredictionsFile))
	if err != nil {
		return contender{}, err
	}
	c := contender{dir: dir, mark: run.Mark()}
	c.parts[0], c.parts[1] = p.Labelled()
	return c, nil
}

func comparePart(name string, contenders []contender, part int) (ComparedPart, error) {
	compared, first := ComparedPart{Name: name}, contenders[0]
	for _, c := range contenders {
		if err := sameClips(first.parts[part], c.parts[part]); err != nil {
			return compared, fmt.Errorf("%s and %s cannot be compared on the %s: %w (run both on one corpus, with the same --where, --map, --group and partitions)",
				first.dir, c.dir, name, err)
		}
		compared.Runs = append(compared.Runs, ComparedRun{c.dir, c.mark, c.parts[part].score(nil)})
	}
	var p []float64
	for a, one := range compared.Runs {
		for b := a + 1; b < len(compared.Runs); b++ {
			pair := testPair(one.Score, compared.Runs[b].Score)
			pair.P = swapTest(contenders[a].parts[part], contenders[b].parts[part])
			pair.A, pair.B = a, b
			compared.Pairs, p = append(compared.Pairs, pair), append(p, pair.P)
		}
	}
	for i, corrected := range stats.Holm(p) {
		compared.Pairs[i].Corrected = corrected
	}
	return compared, nil
}

func sameClips(first, second Predictions) error {
	if (len(first.Classes) == 0) != (len(second.Classes) == 0) {
		return errors.New("one predicts classes and the other numbers")
	}
	type identity struct {
		segment
		speaker, label string
	}
	identify := func(row Prediction) identity { return identity{row.segment(), row.Speaker, row.Label} }
	surplus := map[identity]int{}
	for _, row := range first.Rows {
		surplus[identify(row)]++
	}
	for _, row := range second.Rows {
		surplus[identify(row)]--
	}
	for _, row := range slices.Concat(first.Rows, second.Rows) {
		if surplus[identify(row)] != 0 {
			return fmt.Errorf("only one has %s, as %s by speaker %s", row.Clip(), row.Label, DisplayName(row.Speaker))
		}
	}
	return nil
}

// swapTest returns the p-value of the difference between two runs' pooled scores, or NaN for one speaker.
func swapTest(a, b Predictions) float64 {
	a, _ = a.answered()
	b, _ = b.answered()
	m := newMetric(Predictions{Classes: a.Classes, Rows: slices.Concat(a.Rows, b.Rows)})
	ours, theirs := m.speakerSums(a), m.speakerSums(b)
	if len(ours) < 2 {
		return math.NaN()
	}
	return stats.SwapTest(ours, theirs, m.value)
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
		if merits[i] = math.Round(speaker.Value*grain) / grain; speaker.Regression != nil {
			merits[i] = -speaker.Regression.MeanError
		}
	}
	return merits
}
