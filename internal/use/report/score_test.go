package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/prediction/predictiontest"
)

func TestAClassThatOneSpeakerHoldsIsNamedAndCapsTheInterval(t *testing.T) {
	scored, _ := score.Of(predictiontest.Rows([]string{"a", "b", "c"}, "p a a", "p b b", "q a a", "q b b", "r a a", "r b b", "r c a"), nil)
	assert.InDelta(t, 200.0/3, scored.Interval.High, 1e-9)
	assert.Less(t, scored.Interval.Low, 50.0)
	assert.Contains(t, printed(scored), "has c. A class cannot be learnt while all its clips are held out, so the UAR cannot pass 66.7%")
}

func TestClassesOfOneSideAreNamedWithTheScoreOnTheSharedOnes(t *testing.T) {
	p := predictiontest.Rows([]string{"a", "b", "trained"}, "test a trained", "test b b", "test new a")
	p.Rows[0].Scores, p.Rows[1].Scores, p.Rows[2].Scores = []float64{2, 1, 3}, []float64{1, 2, 0}, []float64{2, 1, 0}
	_, scored := score.Of(p, nil)
	assert.InDelta(t, 100.0/3, scored.Value, 1e-9)
	assert.Contains(t, printed(scored), "No scored clip is labelled trained")
	assert.Contains(t, printed(scored), "both sides have (a, b): UAR 100.0%, 2 clips")
}

func TestAClipWithoutAPredictionIsWrongAndSurvivesTheFile(t *testing.T) {
	p := predictiontest.Rows([]string{"a", "b"}, "p a a", "p b b")
	p.Rows[0].Predicted, p.Rows[0].Note, p.Rows[1].Scores = "", "no signal", []float64{0, 1}
	read, err := prediction.Parse("p.csv", []byte(written(t, p.WriteCSV)))
	require.NoError(t, err)
	scored, _ := score.Of(read, nil)
	assert.Equal(t, "no signal", read.Rows[0].Note)
	assert.Equal(t, []string{"a", "b"}, scored.Classes)
	assert.InDelta(t, 50, scored.Value, 0)
	assert.Contains(t, printed(scored), "no prediction for 1 clip")

	numbers := predictiontest.Rows(nil, "p 1 1", "p 2 2", "p 3 3")
	numbers.Rows[0].Predicted = ""
	scored, _ = score.Of(numbers, nil)
	assert.InDelta(t, 0.5, scored.Regression.MeanError, 1e-12)
}

func TestTestRowsAreScoredApartAndUnlabelledRowsNever(t *testing.T) {
	p := predictiontest.Rows([]string{"a", "b"}, "p a a", "p b b", "test a b", "test new a", "test a a")
	p.Rows[4].Label = ""
	scored, test := score.Of(p, nil)
	assert.InDelta(t, 100, scored.Value, 0)
	assert.Equal(t, 2, test.Clips)
	assert.Equal(t, []string{"new"}, test.Unknown)
	assert.Contains(t, printed(test), "not trained on new")
}

func TestScoreByAColumn(t *testing.T) {
	p := predictiontest.Rows([]string{"a", "b"}, "p a a", "p b a", "q a a", "q b b")
	for i, kind := range []string{"read", "read", "", ""} {
		p.Rows[i].Columns = map[string]string{"kind": kind}
	}
	scored, _ := score.Of(p, []string{"Kind"})
	assert.Contains(t, printed(scored), "Kind    Clips  UAR %\n(none)      2  100.0\nread        2   50.0\n")
}

func TestLabelsCannotCommandTheTerminal(t *testing.T) {
	scored, _ := score.Of(predictiontest.Rows([]string{"\x1b[2Ja", "苹果"}, "p \x1b[2Ja 苹果", "p 苹果 苹果"), nil)
	assert.NotContains(t, printed(scored), "\x1b")
	assert.Contains(t, printed(scored), "\n苹果                  0     1\n")
}

func TestClassesThatTieAsTheCommonestMistakeAreAllNamed(t *testing.T) {
	p := predictiontest.Rows([]string{"a", "b", "c"}, "p a b", "p a c", "p b a", "p b a", "p b c", "p c c")
	rows := cellsOf(classPanel(score.Pooled(p, nil)).Table)
	assert.Equal(t, []string{"b, c (1 each)", "a (2)", ""}, []string{rows[0][1], rows[1][1], rows[2][1]})
}
