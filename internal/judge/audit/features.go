package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"soundbite/internal/format/table"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/stats"
)

// FeatureTests holds a test of each feature against the labels.
type FeatureTests struct {
	// Classes is empty if the labels are measurements.
	Classes []string
	Clips   int
	// Features come with the strongest evidence first.
	Features []FeatureTest
}

// FeatureTest is Welch's t for two classes, the F of a one-way ANOVA for more, or Pearson's r for
// measurements. Its figures are NaN for a constant feature.
type FeatureTest struct {
	Feature string
	stats.Test
	// Corrected is P after Holm's correction for the number of features.
	Corrected float64
	// R2 is the share of the feature's variance that the labels explain.
	R2 float64
	// Means holds the feature's mean in each class.
	Means []float64
}

// DescribeFeatures tests each named column of values against labels, which has one entry a row.
// Rows with an empty label are left out.
func DescribeFeatures(names []string, values matrix.Dense, labels, speakers []string) (*FeatureTests, error) {
	if len(names) != values.Cols || len(labels) != values.Rows {
		return nil, fmt.Errorf("%d names and %d labels do not fit %d features of %d clips", len(names), len(labels), values.Cols, values.Rows)
	}
	classes := lists.DistinctGiven(labels)
	if len(classes) < 2 {
		return nil, errors.New("testing features needs at least two different labels (check --target and --where)")
	}
	d := newDesign(classes, labels)
	tests := &FeatureTests{Classes: classes, Clips: len(d.rows)}
	if d.targets != nil {
		tests.Classes = nil
	}
	column, p := make([]float64, len(d.rows)), make([]float64, len(names))
	for feature, name := range names {
		for i, row := range d.rows {
			column[i] = float64(values.Data[row*values.Cols+feature])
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

// design lists the labelled rows class by class.
type design struct {
	rows    []int
	sizes   []int
	targets []float64 // nil unless the labels are measurements
}

func newDesign(classes, labels []string) (d design) {
	members := map[string][]int{}
	for row, label := range labels {
		members[label] = append(members[label], row)
	}
	for _, class := range classes {
		d.rows, d.sizes = append(d.rows, members[class]...), append(d.sizes, len(members[class]))
	}
	if table.Measurements(classes) {
		for _, row := range d.rows {
			d.targets = append(d.targets, prediction.Number(labels[row]))
		}
	}
	return d
}

func (d design) test(column []float64) (result FeatureTest) {
	if d.targets != nil {
		test := stats.Pearson(column, d.targets)
		return FeatureTest{Test: test, R2: test.Statistic * test.Statistic}
	}
	groups, rest := make([][]float64, len(d.sizes)), column
	for class, size := range d.sizes {
		groups[class], rest = rest[:size], rest[size:]
		result.Means = append(result.Means, stat.Mean(groups[class], nil))
	}
	result.Test = stats.ANOVA(groups)
	result.R2 = 1 - 1/(1+result.Statistic*float64(len(groups)-1)/float64(len(column)-len(groups)))
	if len(groups) == 2 {
		result.Test = stats.Welch(groups[0], groups[1])
	}
	return result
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
