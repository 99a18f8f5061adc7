package score

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/model/prediction/predictiontest"
	"soundbite/internal/plumbing/lists"
)

func TestHeadlineIsPooledAndASpeakerIsScoredOnItsOwnClasses(t *testing.T) {
	scored, test := Of(predictiontest.Rows([]string{"a", "b"}, "p a a", "p a a", "p a a", "q a b", "q b b", "q b a"), nil)
	assert.Nil(t, test)
	assert.InDelta(t, (75+50)/2.0, scored.Value, 1e-9)
	assert.Equal(t, []Group{{Name: "p", Clips: 3, Value: 100}, {Name: "q", Clips: 3, Value: 25}}, scored.BySpeaker)
	assert.Equal(t, [][]int{{3, 1}, {1, 1}}, scored.Confusion)
}

func TestRowOrderDoesNotChangeAScore(t *testing.T) {
	p := predictiontest.WithErrors(0, 3, 5, 1, 7)
	want, _ := Of(p, []string{"label"})
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(p.Rows), func(i, j int) { p.Rows[i], p.Rows[j] = p.Rows[j], p.Rows[i] })
	got, _ := Of(p, []string{"label"})
	assert.Equal(t, want, got)
}

func TestAnOffsetLowersConcordanceButNotR2(t *testing.T) {
	scored, _ := Of(predictiontest.Rows(nil, "p 1 3", "p 2 4", "q 3 5"), nil)
	require.Equal(t, Concordance, scored.Metric)
	assert.InDelta(t, 1, scored.Regression.R2, 1e-12)
	assert.InDelta(t, 0.25, scored.Value, 1e-12)
}

func TestTheIntervalGoesBySpeakersNotClips(t *testing.T) {
	interval := func(errors ...int) []float64 {
		p := predictiontest.WithErrors(errors...)
		for i := range p.Rows {
			p.Rows[i].Fold = "dev"
		}
		found := Pooled(p, nil).Interval
		return []float64{found.Low, found.High}
	}
	assert.InDeltaSlice(t, []float64{33.8, 66.2}, interval(5, 5, 5, 5), 0.05, "the binomial interval of 20 in 40")
	assert.InDeltaSlice(t, []float64{6.8, 93.2}, interval(0, 10, 0, 10), 0.05, "that of 2 in 4")
	assert.InDeltaSlice(t, []float64{39.8, 100}, interval(0, 0, 0, 0), 0.05, "that of 4 in 4")
	assert.Nil(t, Pooled(predictiontest.WithErrors(5), nil).Interval)

	folds := Pooled(predictiontest.WithErrors(5, 5, 5, 5), nil).Interval
	assert.Less(t, folds.Low, 31.0, "folds that learnt from each other share their luck")
}

func TestFilesAreNotCountedAsSpeakers(t *testing.T) {
	p := predictiontest.Rows([]string{"a", "b"}, "0.wav a a", "corpus/1.wav b b")
	assert.Equal(t, "2 clips of 2 recordings", Pooled(p, nil).Size())
	assert.Equal(t, "20 clips of 2 speakers", Pooled(predictiontest.WithErrors(1, 2), nil).Size())
	assert.Equal(t, []string{"1 block of time", "2 blocks of time"}, []string{Blocks.Counted(1), Blocks.Counted(2)})
}

func TestManyNumbersAreBinnedAndAWordStaysApart(t *testing.T) {
	column := ReadColumn([]string{"100", "9", "", "1", "1", "1", "1", "20", "30", "40", "50", "60", "70", ">89", "n/a"})
	assert.Equal(t, []string{">89"}, column.Words)
	assert.Equal(t, []string{"", ">89", "1", "9 to 30", "40 to 60", "70 to 100"}, InOrder(column.Groups()))
	assert.Equal(t, []string{"70 to 100", "9 to 30", "", "1"}, column.Groups()[:4])

	assert.Nil(t, ReadColumn([]string{"north", "south", "3"}).Numbers)
	assert.Equal(t, []float64{-3, 1234.5, 1.5}, ReadColumn([]string{"−3", "1,234.5", "1,5"}).Numbers)
}

func TestAWordAmongMeasuredLabelsIsRefused(t *testing.T) {
	ages := lists.Map(lists.UpTo(30), strconv.Itoa)
	require.NoError(t, CheckLabels(ages))
	require.ErrorContains(t, CheckLabels(append(ages, ">89")), `">89"`)
	require.NoError(t, CheckLabels([]string{"0.5", "1.5", "placebo"}))
	require.NoError(t, CheckLabels(append(ages[:10], "silence")))
}
