package audit

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/stats"
)

// FeatureTests holds a test of each feature against the labels.
type FeatureTests struct {
	// Classes is empty if the labels are measurements.
	Classes []string
	Clips   int
	// Observations counts the speakers, or the recordings, each of which the tests count once. HeldOut says which.
	Observations int
	HeldOut      score.HeldOut
	// Repeated says that some of those have several labels.
	Repeated bool
	// Untested lists the classes that a repeated test leaves out, because only one speaker has them.
	Untested []string
	// Features come with the strongest evidence first.
	Features []FeatureTest
}

// FeatureTest is a t for two classes, an F for more, or Pearson's r for measurements. Its figures are NaN for a
// constant feature.
type FeatureTest struct {
	Feature string
	stats.Test
	// Corrected is P after Holm's correction for the number of features.
	Corrected float64
	// R2 is the share of the feature's variance over clips that the labels explain.
	R2 float64
	// Means holds the feature's mean in each class.
	Means []float64
}

// DescribeFeatures tests each named column of values against the labels of the clips, which are its rows. Clips
// without a label are left out. A speaker counts once; where there are not two, a recording does.
func DescribeFeatures(names []string, values matrix.Dense, clips []corpus.Clip) (*FeatureTests, error) {
	if len(names) != values.Cols || len(clips) != values.Rows {
		return nil, fmt.Errorf("%d names and %d clips do not fit %d features of %d clips",
			len(names), len(clips), values.Cols, values.Rows)
	}
	rows := slices.DeleteFunc(lists.UpTo(len(clips)), func(row int) bool { return clips[row].Label == "" })
	d, err := newDesign(lists.Pick(clips, rows))
	if err != nil {
		return nil, err
	}
	tests := &FeatureTests{
		Classes: d.classes, Clips: len(rows),
		Observations: len(d.speakers), HeldOut: d.heldOut, Repeated: d.repeated, Untested: d.untested(),
	}
	column, p := make([]float64, len(rows)), make([]float64, len(names))
	for feature, name := range names {
		for i, row := range rows {
			column[i] = float64(values.Row(row)[feature])
		}
		test := d.test(column)
		test.Feature, p[feature] = name, test.P
		tests.Features = append(tests.Features, test)
	}
	for i, corrected := range stats.Holm(p) {
		tests.Features[i].Corrected = corrected
	}
	// Negated, so that NaN sorts last. R² orders the p-values that are too small to tell apart.
	slices.SortStableFunc(tests.Features, func(a, b FeatureTest) int {
		return cmp.Or(cmp.Compare(-b.P, -a.P), cmp.Compare(b.R2, a.R2))
	})
	return tests, nil
}

// WriteCSV writes every feature's test and class means.
func (f *FeatureTests) WriteCSV(w io.Writer) error {
	statistic := f.Statistic()
	header := []string{"feature", statistic, "r2", "p", "corrected_p"}
	for _, class := range f.Classes {
		header = append(header, "mean_"+class)
	}
	rows := make([][]string, len(f.Features))
	for i, test := range f.Features {
		rows[i] = []string{table.SpreadsheetSafe(test.Feature)}
		for _, value := range append([]float64{test.Statistic, test.R2, test.P, test.Corrected}, test.Means...) {
			rows[i] = append(rows[i], csvNumber(value))
		}
	}
	return table.Write(w, header, rows)
}

// csvNumber leaves an undefined figure empty.
func csvNumber(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'g', 7, 64)
}

// Statistic is the symbol of each test's statistic.
func (f *FeatureTests) Statistic() string {
	switch len(f.Classes) {
	case 0:
		return "r"
	case 2:
		return "t"
	}
	return "F"
}
