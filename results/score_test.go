package results

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHeadlineIsPooledAndASpeakerIsScoredOnItsOwnClasses(t *testing.T) {
	score, test := rowsOf([]string{"a", "b"}, "p a a", "p a a", "p a a", "q a b", "q b b", "q b a").Score(nil)
	assert.Nil(t, test)
	assert.InDelta(t, (75+50)/2.0, score.Value, 1e-9)
	assert.Equal(t, []Group{{Name: "p", Clips: 3, Value: 100}, {Name: "q", Clips: 3, Value: 25}}, score.BySpeaker)
	assert.Equal(t, [][]int{{3, 1}, {1, 1}}, score.Confusion)
}

func TestRowOrderDoesNotChangeAScore(t *testing.T) {
	p := withErrors(0, 3, 5, 1, 7)
	want, _ := p.Score([]string{"label"})
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(p.Rows), func(i, j int) { p.Rows[i], p.Rows[j] = p.Rows[j], p.Rows[i] })
	got, _ := p.Score([]string{"label"})
	assert.Equal(t, want, got)
}

func TestTheIntervalGoesBySpeakersNotClips(t *testing.T) {
	alike, _ := withErrors(5, 5, 5, 5).Score(nil)
	apart, _ := withErrors(0, 10, 0, 10).Score(nil)
	perfect, _ := withErrors(0, 0, 0, 0).Score(nil)
	alone, _ := withErrors(5).Score(nil)
	assert.Equal(t, "33.8 to 66.2", alike.Range(), "the binomial interval of 20 in 40")
	assert.Equal(t, "6.8 to 93.2", apart.Range(), "that of 2 in 4")
	assert.Equal(t, "39.8 to 100.0", perfect.Range(), "that of 4 in 4")
	assert.Nil(t, alone.Interval)
}

func TestAClassThatOneSpeakerHoldsIsNamedAndCapsTheInterval(t *testing.T) {
	score, _ := rowsOf([]string{"a", "b", "c"}, "p a a", "p b b", "q a a", "q b b", "r a a", "r b b", "r c a").Score(nil)
	assert.InDelta(t, 200.0/3, score.Interval.High, 1e-9)
	assert.Less(t, score.Interval.Low, 50.0)
	assert.Contains(t, printed(score), "has c. A class cannot be learnt while all its clips are held out, so the UAR cannot pass 66.7%")
}

func TestClassesOfOneSideAreNamedWithTheScoreOnTheSharedOnes(t *testing.T) {
	p := rowsOf([]string{"a", "b", "trained"}, "test a trained", "test b b", "test new a")
	p.Rows[0].Scores, p.Rows[1].Scores, p.Rows[2].Scores = []float64{2, 1, 3}, []float64{1, 2, 0}, []float64{2, 1, 0}
	_, score := p.Score(nil)
	assert.InDelta(t, 100.0/3, score.Value, 1e-9)
	assert.Contains(t, printed(score), "No scored clip is labelled trained")
	assert.Contains(t, printed(score), "both sides have (a, b): UAR 100.0%, 2 clips")
}

func TestAClipWithoutAPredictionIsWrongAndSurvivesTheFile(t *testing.T) {
	p := rowsOf([]string{"a", "b"}, "p a a", "p b b")
	p.Rows[0].Predicted, p.Rows[0].Note, p.Rows[1].Scores = "", "no signal", []float64{0, 1}
	read, err := parsePredictions("p.csv", []byte(written(t, p.WriteCSV)))
	require.NoError(t, err)
	score, _ := read.Score(nil)
	assert.Equal(t, "no signal", read.Rows[0].Note)
	assert.Equal(t, []string{"a", "b"}, score.Classes)
	assert.InDelta(t, 50, score.Value, 0)
	assert.Contains(t, printed(score), "no prediction for 1 clip")

	numbers := rowsOf(nil, "p 1 1", "p 2 2", "p 3 3")
	numbers.Rows[0].Predicted = ""
	score, _ = numbers.Score(nil)
	assert.InDelta(t, 0.5, score.Regression.MeanError, 1e-12)
}

func TestManyNumbersAreBinned(t *testing.T) {
	groups := binned([]string{"100", "9", "", "1", "1", "1", "1", "20", "30", "40", "50", "60", "70"})
	assert.Equal(t, []string{"", "1", "9 to 30", "40 to 60", "70 to 100"}, inOrder(groups))
	assert.Equal(t, []string{"70 to 100", "9 to 30", "", "1"}, groups[:4])
}

func TestZeroHasNoSign(t *testing.T) {
	assert.Equal(t, []string{"0.000", "-0.001"}, []string{fixed(-0.0004, 3), fixed(-0.0006, 3)})
}

func TestTestRowsAreScoredApartAndUnlabelledRowsNever(t *testing.T) {
	p := rowsOf([]string{"a", "b"}, "p a a", "p b b", "test a b", "test new a", "test a a")
	p.Rows[4].Label = ""
	score, test := p.Score(nil)
	assert.InDelta(t, 100, score.Value, 0)
	assert.Equal(t, 2, test.Clips)
	assert.Equal(t, []string{"new"}, test.Unknown)
	assert.Contains(t, printed(test), "not trained on new")
}

func TestScoreByAColumn(t *testing.T) {
	p := rowsOf([]string{"a", "b"}, "p a a", "p b a", "q a a", "q b b")
	for i, kind := range []string{"read", "read", "", ""} {
		p.Rows[i].Columns = map[string]string{"kind": kind}
	}
	score, _ := p.Score([]string{"Kind"})
	assert.Equal(t, [][]string{{"(none)", "2", "100.0"}, {"read", "2", "50.0"}}, score.GroupTable("kind", score.ByColumn[0].Groups).Rows)
}

func TestAnOffsetLowersConcordanceButNotR2(t *testing.T) {
	score, _ := rowsOf(nil, "p 1 3", "p 2 4", "q 3 5").Score(nil)
	require.Equal(t, Concordance, score.Metric)
	assert.InDelta(t, 1, score.Regression.R2, 1e-12)
	assert.InDelta(t, 0.25, score.Value, 1e-12)
}

func TestLabelsCannotCommandTheTerminal(t *testing.T) {
	score, _ := rowsOf([]string{"\x1b[2Ja", "苹果"}, "p \x1b[2Ja 苹果", "p 苹果 苹果").Score(nil)
	assert.NotContains(t, printed(score), "\x1b")
	assert.Contains(t, printed(score), "\n苹果                  0     1\n")
}
