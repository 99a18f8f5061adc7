package report

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
)

func TestHeadlineIsPooledAndASpeakerIsScoredOnItsOwnClasses(t *testing.T) {
	scored, test := score.Of(rowsOf([]string{"a", "b"}, "p a a", "p a a", "p a a", "q a b", "q b b", "q b a"), nil)
	assert.Nil(t, test)
	assert.InDelta(t, (75+50)/2.0, scored.Value, 1e-9)
	assert.Equal(t, []score.Group{{Name: "p", Clips: 3, Value: 100}, {Name: "q", Clips: 3, Value: 25}}, scored.BySpeaker)
	assert.Equal(t, [][]int{{3, 1}, {1, 1}}, scored.Confusion)
}

func TestRowOrderDoesNotChangeAScore(t *testing.T) {
	p := withErrors(0, 3, 5, 1, 7)
	want, _ := score.Of(p, []string{"label"})
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(p.Rows), func(i, j int) { p.Rows[i], p.Rows[j] = p.Rows[j], p.Rows[i] })
	got, _ := score.Of(p, []string{"label"})
	assert.Equal(t, want, got)
}

func TestTheIntervalGoesBySpeakersNotClips(t *testing.T) {
	alike, _ := score.Of(withErrors(5, 5, 5, 5), nil)
	apart, _ := score.Of(withErrors(0, 10, 0, 10), nil)
	perfect, _ := score.Of(withErrors(0, 0, 0, 0), nil)
	alone, _ := score.Of(withErrors(5), nil)
	assert.Equal(t, "33.8 to 66.2", rangeOf(alike), "the binomial interval of 20 in 40")
	assert.Equal(t, "6.8 to 93.2", rangeOf(apart), "that of 2 in 4")
	assert.Equal(t, "39.8 to 100.0", rangeOf(perfect), "that of 4 in 4")
	assert.Nil(t, alone.Interval)
}

func TestAClassThatOneSpeakerHoldsIsNamedAndCapsTheInterval(t *testing.T) {
	scored, _ := score.Of(rowsOf([]string{"a", "b", "c"}, "p a a", "p b b", "q a a", "q b b", "r a a", "r b b", "r c a"), nil)
	assert.InDelta(t, 200.0/3, scored.Interval.High, 1e-9)
	assert.Less(t, scored.Interval.Low, 50.0)
	assert.Contains(t, printed(scored), "has c. A class cannot be learnt while all its clips are held out, so the UAR cannot pass 66.7%")
}

func TestClassesOfOneSideAreNamedWithTheScoreOnTheSharedOnes(t *testing.T) {
	p := rowsOf([]string{"a", "b", "trained"}, "test a trained", "test b b", "test new a")
	p.Rows[0].Scores, p.Rows[1].Scores, p.Rows[2].Scores = []float64{2, 1, 3}, []float64{1, 2, 0}, []float64{2, 1, 0}
	_, scored := score.Of(p, nil)
	assert.InDelta(t, 100.0/3, scored.Value, 1e-9)
	assert.Contains(t, printed(scored), "No scored clip is labelled trained")
	assert.Contains(t, printed(scored), "both sides have (a, b): UAR 100.0%, 2 clips")
}

func TestAClipWithoutAPredictionIsWrongAndSurvivesTheFile(t *testing.T) {
	p := rowsOf([]string{"a", "b"}, "p a a", "p b b")
	p.Rows[0].Predicted, p.Rows[0].Note, p.Rows[1].Scores = "", "no signal", []float64{0, 1}
	read, err := prediction.Parse("p.csv", []byte(written(t, p.WriteCSV)))
	require.NoError(t, err)
	scored, _ := score.Of(read, nil)
	assert.Equal(t, "no signal", read.Rows[0].Note)
	assert.Equal(t, []string{"a", "b"}, scored.Classes)
	assert.InDelta(t, 50, scored.Value, 0)
	assert.Contains(t, printed(scored), "no prediction for 1 clip")

	numbers := rowsOf(nil, "p 1 1", "p 2 2", "p 3 3")
	numbers.Rows[0].Predicted = ""
	scored, _ = score.Of(numbers, nil)
	assert.InDelta(t, 0.5, scored.Regression.MeanError, 1e-12)
}

func TestManyNumbersAreBinned(t *testing.T) {
	groups := score.Binned([]string{"100", "9", "", "1", "1", "1", "1", "20", "30", "40", "50", "60", "70"})
	assert.Equal(t, []string{"", "1", "9 to 30", "40 to 60", "70 to 100"}, score.InOrder(groups))
	assert.Equal(t, []string{"70 to 100", "9 to 30", "", "1"}, groups[:4])
}

func TestZeroHasNoSign(t *testing.T) {
	assert.Equal(t, []string{"0.000", "-0.001"}, []string{fixed(-0.0004, 3), fixed(-0.0006, 3)})
}

func TestTestRowsAreScoredApartAndUnlabelledRowsNever(t *testing.T) {
	p := rowsOf([]string{"a", "b"}, "p a a", "p b b", "test a b", "test new a", "test a a")
	p.Rows[4].Label = ""
	scored, test := score.Of(p, nil)
	assert.InDelta(t, 100, scored.Value, 0)
	assert.Equal(t, 2, test.Clips)
	assert.Equal(t, []string{"new"}, test.Unknown)
	assert.Contains(t, printed(test), "not trained on new")
}

func TestScoreByAColumn(t *testing.T) {
	p := rowsOf([]string{"a", "b"}, "p a a", "p b a", "q a a", "q b b")
	for i, kind := range []string{"read", "read", "", ""} {
		p.Rows[i].Columns = map[string]string{"kind": kind}
	}
	scored, _ := score.Of(p, []string{"Kind"})
	assert.Equal(t, [][]string{{"(none)", "2", "100.0"}, {"read", "2", "50.0"}}, groupTable(scored, "kind", scored.ByColumn[0].Groups).Rows)
}

func TestAnOffsetLowersConcordanceButNotR2(t *testing.T) {
	scored, _ := score.Of(rowsOf(nil, "p 1 3", "p 2 4", "q 3 5"), nil)
	require.Equal(t, score.Concordance, scored.Metric)
	assert.InDelta(t, 1, scored.Regression.R2, 1e-12)
	assert.InDelta(t, 0.25, scored.Value, 1e-12)
}

func TestLabelsCannotCommandTheTerminal(t *testing.T) {
	scored, _ := score.Of(rowsOf([]string{"\x1b[2Ja", "苹果"}, "p \x1b[2Ja 苹果", "p 苹果 苹果"), nil)
	assert.NotContains(t, printed(scored), "\x1b")
	assert.Contains(t, printed(scored), "\n苹果                  0     1\n")
}
