package report

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
)

// complete is a run with every kind of finding, in which each speaker has one of two classes.
func complete() study {
	p, folds := cohort(func(random *rand.Rand, row *prediction.Row, ill float64) {
		number, _ := strconv.Atoi(row.File)
		row.Speaker = fmt.Sprint("p", number%40)
		row.Columns["age"] = fmt.Sprint(50 + 10*ill + 10*random.NormFloat64())
		row.Columns["site"] = strconv.Itoa(random.IntN(3))
		says(row, ill-0.5+random.NormFloat64())
	})
	s := studyOf(p).swept(2)
	s.run.Shortcuts, _ = audit.FindShortcuts(p, attributesOf(p, "site"), folds)
	s.run.AboveChance, _ = audit.AboveChance(p)
	s.run.Covariates = audit.WeighCovariates(p, []string{"age"}, folds, everyRow(p))
	rule := prediction.Rule{Unit: "speaker", Positive: "ill"}
	s.run.Decisions = score.OfDecisions(rule, rule.Decide(p, func(string) float64 { return 0.5 }), nil)
	s.run.Stress = []score.Group{{Name: "room", Clips: 200, Value: s.run.Headline.Score.Value + 2}}
	s.run.Mixtures = []score.Group{{Name: "ill over well", Clips: 800, Value: 61}}
	return s
}

func TestTheFirstScreenHoldsEveryFinding(t *testing.T) {
	contents := files(t, complete())
	header, _, _ := strings.Cut(contents[File], "</header>")
	for _, want := range []string{
		"Shortcuts flagged", "Does the audio add to age?", "UAR, by speaker", "Sensitivity, by speaker", "of 20 labelled ill",
		"UAR is the unweighted average recall", "each speaker is held out in turn (loso)",
	} {
		assert.Contains(t, header, want)
	}
	assert.Contains(t, contents["tables/stress.csv"], ",+2.0,heard across an echoing office")
	assert.Contains(t, contents["tables/mixtures.csv"], "ill over well,800,61.0")
	assert.Equal(t, 41, strings.Count(contents["tables/units.csv"], "\n"))
	assert.Contains(t, contents["figures/confusion.svg"], "counts clips")
	assert.Contains(t, contents["figures/decision-confusion.svg"], "counts each speaker once")
}

func TestNoOutputCallsRecordingsSpeakers(t *testing.T) {
	// The names of files, and so the page's links and ids, stay as they are.
	names := regexp.MustCompile(`/speakers\.|"speakers"|#[\w-]+`)
	for _, heldOut := range []score.HeldOut{score.Recordings, score.Blocks} {
		s := complete()
		s.run.Notes = nil
		s.run.HoldOut(heldOut)
		outputs := files(t, s)
		outputs["terminal"] = printed(&s.run)

		dir := saveRun(t, "run", "", s.predictions)
		require.NoError(t, s.run.Write(dir))
		comparison, err := record.Compare(dir, dir)
		require.NoError(t, err)
		outputs["compare"] = strings.ReplaceAll(printed(comparison), dir, "run")

		for name, text := range outputs {
			assert.False(t, strings.Contains(strings.ToLower(names.ReplaceAllString(text, "")), "speaker"), name)
		}
		assert.Contains(t, outputs["terminal"], "200 clips of 40 "+heldOut.Plural())
		for _, name := range []string{"terminal", "compare", File} {
			warned := strings.Contains(outputs[name], "says nothing about other people or other recordings")
			assert.Equal(t, heldOut == score.Blocks, warned, name)
		}
	}
}
