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

func TestTheIntervalResamplesSpeakersNotClips(t *testing.T) {
	alike, _ := withErrors(5, 5, 5, 5).Score(nil)
	apart, _ := withErrors(0, 10, 0, 10).Score(nil)
	alone, _ := withErrors(5).Score(nil)
	assert.Equal(t, "50.0 to 50.0", alike.Range())
	assert.Equal(t, "0.0 to 100.0", apart.Range())
	assert.Nil(t, alone.Interval)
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
