package experiment

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
)

func TestUnlabelledRowsArePredictedButNeitherTrainedOnNorScored(t *testing.T) {
	c := newCohort(5, 8, 1).with("s3", func(_ int, s *subject) { s.label = "" }).with("s4", func(_ int, s *subject) { s.speaker, s.label = "", "?" })
	r := gridOf("select(X,4)", "ridge")
	summary, predictions := headlineOf(t, on(r, c.write(t)))
	assert.Len(t, predictions.Rows, 60)
	assert.Equal(t, 36, summary.Score.Clips)
	labelled := func(p prediction.Row) bool { return p.Label != "" }
	assert.Equal(t, answersOf(predictionsOf(t, on(r, c[:36].write(t))), nil), answersOf(predictions, labelled))
}

func TestWhichPartitionsAreScored(t *testing.T) {
	dir := newCohort(4, 8, 1).in("train", "s0").in("train", "s1").in("dev", "s2").in("test", "s3").write(t)
	for _, c := range []struct {
		split         string
		partitions    []string
		heldOut, test int
	}{{"loso", nil, 36, 0}, {"loso", []string{"Train", "test"}, 36, 0}, {"kfold:2", []string{"train", "dev", "test"}, 48, 0}, {"partition", nil, 12, 12}} {
		r := on(gridOf("X", "ridge"), dir)
		r.Split, r.Partitions = c.split, c.partitions
		heldOut, test := predictionsOf(t, r).Labelled()
		assert.Equal(t, []int{c.heldOut, c.test}, []int{len(heldOut.Rows), len(test.Rows)}, c)
	}
}

func TestASpeakerInTheTestPartitionAndInNoneIsRefused(t *testing.T) {
	c := newCohort(3, 8, 1).in("test", "s2")
	c[35].partition = ""
	for _, split := range []string{"loso", "partition"} {
		r := on(gridOf("X", "ridge"), c.write(t))
		r.Split = split
		_, err := tryRecipe(t, r)
		assert.Regexp(t, "speaker s2 is in (train here, and in test|test here, and in train) at", err)
	}
}

func TestALabelOnlyInTheTestPartitionIsNoClass(t *testing.T) {
	c := newCohort(3, 8, 1).in("test", "s2")
	c[35].label = "new"
	r := on(gridOf("X", "ridge"), c.write(t))
	r.Split = "partition"
	summary, predictions := headlineOf(t, r)
	assert.Equal(t, []string{"0", "1", "2"}, predictions.Classes)
	assert.Equal(t, []string{"new"}, summary.Test.Unknown)
}

func TestRegressionFindsALinearTarget(t *testing.T) {
	c := newCohort(4, 4, 8)
	for i := range c {
		c[i].label = []string{"-1,5", "0", "1,500"}[i%cohortClasses]
	}
	for _, classifier := range []string{"svr(c=tune)", "ridge", "pls"} {
		r := on(gridOf("X", classifier), c.write(t))
		r.Regress = classifier != "svr(c=tune)"
		summary, predictions := headlineOf(t, r)
		assert.Greater(t, summary.Score.Value, 0.9, classifier)
		assert.Equal(t, "1.500", predictions.Rows[2].Label)
	}
}

func TestLabelsThatAreNoPlainNumbersAreRefused(t *testing.T) {
	for labels, want := range map[[2]string]string{
		{"1,234", "2"}:   `"1,234" may be a decimal or thousands`,
		{"1.234", "2,5"}: `"1.234" may be a decimal or thousands`,
		{"1", "1.234,5"}: "needs a plain number",
		{"1", "NaN"}:     "needs a plain number",
		{"1", "1e39"}:    "needs a plain number",
		{"1", "0x1p4"}:   "needs a plain number",
		{"1", "Apple"}:   "needs a plain number",
	} {
		require.ErrorContains(t, dataset.PointDecimals([]corpus.Clip{{Label: labels[0]}, {Label: labels[1]}}), want, labels)
	}
}

func TestAFoldWithOneLabelIsRefused(t *testing.T) {
	c := newCohort(2, 4, 1).with("s0", func(_ int, s *subject) { s.label = "0" })
	_, err := tryRecipe(t, on(gridOf("X", "ridge"), c.write(t)))
	assert.ErrorContains(t, err, "fold s1 have fewer than two different labels")
}
