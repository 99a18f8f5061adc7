package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/judge/audit"
	"soundbite/internal/testenv"
	"soundbite/matrix"
	"soundbite/stats"
)

func describe(t *testing.T, labels ...string) *audit.FeatureTests {
	values := matrix.Dense{Rows: 7, Cols: 3, Data: []float32{5, 3, 1, 5, 1, 7, 5, 4, 2, 5, 1, 9, 5, 5, 3, 5, 9, 12, 0, 0, 1000}}
	tests, err := audit.DescribeFeatures([]string{"flat", "noise", "=signal"}, values, separately(append(labels, "")...))
	require.NoError(t, err)
	assert.Equal(t, 6, tests.Clips)
	assert.Equal(t, []string{"=signal", "flat"}, []string{tests.Features[0].Feature, tests.Features[2].Feature})
	assert.InDelta(t, 2*tests.Features[0].P, tests.Features[0].Corrected, 1e-12, "a constant is not counted")
	assert.NotContains(t, printed(tests), "NaN")
	return tests
}

func TestTheLabelsChooseTheTest(t *testing.T) {
	signal := []float64{1, 7, 2, 9, 3, 12}
	two := describe(t, "a", "b", "a", "b", "a", "b")
	assert.Equal(t, stats.Welch([]float64{1, 2, 3}, []float64{7, 9, 12}), two.Features[0].Test)
	r := stats.Correlation(signal, []float64{0, 1, 0, 1, 0, 1})
	assert.InDelta(t, r*r, two.Features[0].R2, 1e-12)
	assert.Contains(t, printed(two), "Welch's t-test of a against b")
	lines := strings.Split(written(t, two.WriteCSV), "\n")
	assert.Equal(t, []string{"feature,t,r2,p,corrected_p,mean_a,mean_b", "'=signal", "flat,,,,,5,5"}, []string{lines[0], lines[1][:8], lines[3]})

	three := describe(t, "1", "2", "1", "2", "1", "3")
	assert.Equal(t, stats.ANOVA([][]float64{{1, 2, 3}, {7, 9}, {12}}), three.Features[0].Test)

	numbers := describe(t, "0.5", "3", "1", "4", "2", "7")
	assert.Empty(t, numbers.Classes)
	assert.InDelta(t, stats.Pearson(signal, []float64{0.5, 3, 1, 4, 2, 7}).P, numbers.Features[0].P, 1e-12)
}

func TestNoiseHasNoSignificantFeature(t *testing.T) {
	const clips, width = 70, 5000
	labels := make([]string, clips)
	for i := range labels {
		labels[i] = strconv.Itoa(i % 7)
	}
	tests, err := audit.DescribeFeatures(make([]string, width), testenv.NoiseMatrix(1, clips, width), separately(labels...))
	require.NoError(t, err)
	assert.Less(t, tests.Features[0].P, 0.01)
	assert.Contains(t, printed(tests), "0 of 5000 features")
}

func TestOneLabelCannotBeTested(t *testing.T) {
	_, err := audit.DescribeFeatures([]string{"x"}, matrix.New(2, 1), separately("a", "a"))
	assert.ErrorContains(t, err, "two different labels")
}

// separately gives each label a speaker of its own.
func separately(labels ...string) (clips []corpus.Clip) {
	for i, label := range labels {
		clips = append(clips, corpus.Clip{File: fmt.Sprint(i, ".wav"), Speaker: strconv.Itoa(i), Label: label})
	}
	return clips
}

func TestRepeatingASpeakersClipsAddsNoEvidence(t *testing.T) {
	values := []float32{1, 7, 2, 9, 3, 12}
	clips := separately("a", "b", "a", "b", "a", "b")
	test := func(copies int) *audit.FeatureTests {
		features := matrix.Dense{Rows: 6 * copies, Cols: 1, Data: slices.Repeat(values, copies)}
		tests, err := audit.DescribeFeatures([]string{"x"}, features, slices.Repeat(clips, copies))
		require.NoError(t, err)
		return tests
	}
	assert.InDelta(t, test(1).Features[0].P, test(20).Features[0].P, 1e-12)

	for i := range clips {
		clips[i].Speaker = strconv.Itoa(i / 2)
	}
	assert.InDelta(t, test(1).Features[0].P, test(20).Features[0].P, 1e-12)
	assert.Contains(t, printed(test(20)), "Paired t-test of a against b, on 120 clips of 3 speakers")

	for i := range clips {
		clips[i].Speaker = ""
	}
	assert.Contains(t, printed(test(20)), "Welch's t-test of a against b, on 120 clips of 6 recordings")
}
