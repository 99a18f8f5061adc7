package report

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/prediction/predictiontest"
	"soundbite/stats"
)

func TestCompareTestsEachPairBySpeaker(t *testing.T) {
	weak := predictiontest.WithErrors(1, 2, 3, 4, 5, 6, 7, 8)
	slices.Reverse(weak.Rows)
	dirs := []string{saveRun(t, "weak", "", weak), saveRun(t, "strong", "cluster", predictiontest.WithErrors(0, 1, 2, 3, 4, 5, 6, 7)), saveRun(t, "same", "", weak)}
	comparison, err := record.Compare(dirs...)
	require.NoError(t, err)

	pair := comparison.Parts[0].Pairs[0]
	assert.InDelta(t, -10, pair.Difference, 1e-9)
	assert.Equal(t, []int{0, 8}, []int{pair.Better, pair.Worse})
	assert.InDelta(t, 2.0/256, pair.P, 1e-12)
	assert.InDelta(t, 3*pair.P, pair.Corrected, 1e-12)
	assert.InDelta(t, stats.ZTest(0.55, 80, 0.65, 80).P, pair.Z.P, 1e-12)
	assert.InDelta(t, 1.0/8, pair.KS.Statistic, 1e-12)
	assert.InDelta(t, 1, comparison.Parts[0].Pairs[1].Corrected, 0)
	assert.Contains(t, printed(comparison), dirs[1]+" (speaker-adapted by cluster) is better than "+dirs[0]+" (corrected p 0.0234)")
	assert.Contains(t, printed(comparison), "did not have the same information")
}

func TestCompareRefusesRunsOnDifferentClips(t *testing.T) {
	base := saveRun(t, "base", "", predictiontest.WithErrors(1, 2))
	for want, change := range map[string]func(*prediction.Table){
		"only one has 19.wav":             func(p *prediction.Table) { p.Rows = p.Rows[:19] },
		"only one has 3.wav":              func(p *prediction.Table) { p.Rows[3].End = 2 },
		"only one has 0.wav, as a":        func(p *prediction.Table) { p.Rows[0].Label = "b" },
		"0.wav, as a by speaker s0":       func(p *prediction.Table) { p.Rows[0].Speaker = "s1" },
		"one predicts classes":            func(p *prediction.Table) { *p = predictiontest.Rows(nil, "p 1 1.5") },
		"these runs share no labelled cl": func(p *prediction.Table) { *p = predictiontest.Rows(p.Classes, "test a a") },
	} {
		p := predictiontest.WithErrors(1, 2)
		change(&p)
		_, err := record.Compare(base, saveRun(t, "other", "", p))
		assert.ErrorContains(t, err, want)
	}
	_, err := record.Compare(base)
	require.ErrorContains(t, err, "at least two")
	_, err = record.Compare(base, t.TempDir())
	require.ErrorContains(t, err, "name the --out folder")
}

func TestCompareTakesAMemberOfASweepWithItsMark(t *testing.T) {
	sweep := saveRun(t, "sweep", "speaker", predictiontest.WithErrors(1, 2))
	member := filepath.Dir(save(t, filepath.Join(sweep, record.SystemsDir, "block1", record.PredictionsFile), written(t, predictiontest.WithErrors(5, 5).WriteCSV)))
	comparison, err := record.Compare(sweep, member)
	require.NoError(t, err)
	assert.Equal(t, "speaker-adapted", mark(comparison.Parts[0].Runs[1].Advantages))
	assert.InDelta(t, 35, comparison.Parts[0].Pairs[0].Difference, 1e-9)
	assert.Contains(t, printed(comparison), "needs at least 6 speakers")
}

func TestCompareRegressionsByEachSpeakersError(t *testing.T) {
	near, far := predictiontest.Rows(nil, "p 20 20.5", "q 30 30.5", "test 1 1.5"), predictiontest.Rows(nil, "p 20 25.5", "q 30 24.5")
	comparison, err := record.Compare(saveRun(t, "near", "", near), saveRun(t, "far", "", far))
	require.NoError(t, err)
	require.Len(t, comparison.Parts, 1)
	assert.Equal(t, 2, comparison.Parts[0].Pairs[0].Better)
	assert.True(t, math.IsNaN(comparison.Parts[0].Pairs[0].Z.P))
	assert.NotContains(t, printed(comparison), "NaN")
	assert.Contains(t, printed(comparison), "far has no score on the test partition")
}

// A constant predictor is better on most speakers, since most are healthy, and still has the lower UAR.
func TestCompareTestsThePooledScore(t *testing.T) {
	var constant, useful []string
	for speaker := range 60 {
		for clip := range 10 {
			label, predicted := "well", "well"
			if speaker%6 == 0 {
				label = "ill"
			}
			if (clip < 7) == (label == "ill") {
				predicted = "ill"
			}
			constant = append(constant, fmt.Sprint(speaker, " ", label, " well"))
			useful = append(useful, fmt.Sprint(speaker, " ", label, " ", predicted))
		}
	}
	classes := []string{"ill", "well"}
	tables := []prediction.Table{predictiontest.Rows(classes, constant...), predictiontest.Rows(classes, useful...)}
	dirs := []string{saveRun(t, "constant", "", tables[0]), saveRun(t, "useful", "", tables[1])}
	comparison, err := record.Compare(dirs...)
	require.NoError(t, err)
	pair := comparison.Parts[0].Pairs[0]
	assert.Equal(t, []int{50, 10}, []int{pair.Better, pair.Worse})
	assert.InDelta(t, -20, pair.Difference, 1e-9)
	assert.Greater(t, pair.P, 0.08)
	for i := range tables[0].Rows {
		tables[0].Rows[i].Fold, tables[1].Rows[i].Fold = "dev", "dev"
	}
	// In one fold, the swapped difference has a deviation of 11.3 points.
	assert.InDelta(t, 0.08, score.DifferenceP(tables[0], tables[1]), 0.015)
	assert.NotContains(t, printed(comparison), "is better than")
}

// Predicting the mean has the smaller error on every speaker here, and no concordance.
func TestCompareTestsARegressionsConcordance(t *testing.T) {
	var flat, bold []string
	for speaker := range 12 {
		for _, sign := range []float64{-1, 1} {
			flat, bold = append(flat, fmt.Sprint(speaker, sign, 0.5)), append(bold, fmt.Sprint(speaker, sign, 2.5*sign))
		}
	}
	dirs := []string{saveRun(t, "flat", "", predictiontest.Rows(nil, flat...)), saveRun(t, "bold", "", predictiontest.Rows(nil, bold...))}
	comparison, err := record.Compare(dirs...)
	require.NoError(t, err)
	assert.Contains(t, printed(comparison), dirs[1]+" is better than "+dirs[0])
}
