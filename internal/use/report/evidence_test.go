package report

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/prediction/predictiontest"
	"soundbite/internal/plumbing/lists"
)

// study has 200 speakers of one clip each, ill and well by turns, in five folds. fill completes each row.
func cohort(fill func(random *rand.Rand, row *prediction.Row, ill float64)) (prediction.Table, []audit.Fold) {
	random, p, folds := rand.New(rand.NewPCG(1, 0)), prediction.Table{Classes: []string{"ill", "well"}}, make([]audit.Fold, 5)
	for i := range 200 {
		name := strconv.Itoa(i)
		row := prediction.Row{File: name, Speaker: name, Fold: strconv.Itoa(i % 5), Label: p.Classes[i%2], Columns: map[string]string{}}
		fill(random, &row, float64(1-i%2))
		p.Rows = append(p.Rows, row)
		for f := range folds {
			if folds[f].Name = strconv.Itoa(f); f == i%5 {
				folds[f].Test = append(folds[f].Test, i)
			} else {
				folds[f].Train = append(folds[f].Train, i)
			}
		}
	}
	return p, folds
}

// says predicts ill for a positive score.
func says(p *prediction.Row, scored float64) {
	p.Scores, p.Predicted = []float64{0.5 + scored/20, 0.5 - scored/20}, "well"
	if scored > 0 {
		p.Predicted = "ill"
	}
}

func attributesOf(p prediction.Table, columns ...string) []audit.Attribute {
	return lists.Map(columns, func(column string) audit.Attribute { return audit.Attribute{Name: column, Cells: p.Cells(column)} })
}

func TestChanceGoesBySpeakersWhereEachHasOneLabel(t *testing.T) {
	var lines []string
	for range 50 {
		lines = append(lines, "p a a", "q a a", "r b b", "s b b")
	}
	few, _ := audit.AboveChance(predictiontest.Rows([]string{"a", "b"}, lines...))
	assert.InDelta(t, 2.0/6, few.P, 0.05, "200 right clips are four right speakers")
	assert.False(t, few.Above)

	mixed, _ := audit.AboveChance(predictiontest.WithErrors(1, 0, 2, 1))
	assert.Less(t, mixed.P, 0.01)
	assert.True(t, mixed.Above)
}

func TestAShortcutIsFoundAndItsStrataTellWhatIsLeft(t *testing.T) {
	for verdict, heard := range map[string]float64{"nothing is shown to be left": 0, "this shortcut does not explain all of it": 2} {
		p, folds := cohort(func(random *rand.Rand, row *prediction.Row, ill float64) {
			site := ill
			if random.Float64() < 0.2 {
				site = 1 - site
			}
			row.Columns["site"], row.Columns["age"], row.Columns["same"] = fmt.Sprint("site", site), fmt.Sprint(random.IntN(60)), "x"
			says(row, site-0.5+heard*(ill-0.5))
		})
		found, like := audit.FindShortcuts(p, attributesOf(p, "age", "site", "same"), folds)
		require.Len(t, found, 2)
		require.Len(t, found.Flagged(), 1)
		assert.Equal(t, "site", found[0].Name)
		assert.InDelta(t, 80, found[0].Score, 6)
		assert.InDelta(t, 50+25*heard, found[0].Within.Value, 1e-9)
		assert.Contains(t, remainder(found[0], like), verdict)
	}
}

func TestAMeasurementThatSeparatesTheClassesLeavesNoStratum(t *testing.T) {
	p, folds := cohort(func(random *rand.Rand, row *prediction.Row, ill float64) {
		// The ill lie on both sides of the well.
		row.Columns["duration"] = fmt.Sprint(2 + 0.5*ill*float64(2*random.IntN(2)-1) + 0.1*random.Float64())
		says(row, ill-0.5)
	})
	found, like := audit.FindShortcuts(p, attributesOf(p, "duration"), folds)
	assert.InDelta(t, 100, found[0].Score, 1e-9)
	assert.Len(t, found[0].Strata, 3)
	assert.Contains(t, remainder(found[0], like), "cannot show")
}

func TestAShortcutToANumber(t *testing.T) {
	p, folds := cohort(func(random *rand.Rand, row *prediction.Row, site float64) {
		row.Columns["site"] = fmt.Sprint(site)
		row.Label, row.Predicted = fmt.Sprint(3*site+random.NormFloat64()), fmt.Sprint(3*site+random.NormFloat64())
	})
	p.Classes = nil
	found, like := audit.FindShortcuts(p, attributesOf(p, "site"), folds)
	assert.Greater(t, like.Value, 0.6)
	require.True(t, found[0].Flagged)
	assert.InDelta(t, 0, found[0].Within.Value, 0.15)
}

func TestManyHarmlessColumnsRaiseNoFlag(t *testing.T) {
	columns := lists.Map(lists.UpTo(40), strconv.Itoa)
	p, folds := cohort(func(random *rand.Rand, row *prediction.Row, _ float64) {
		for i, column := range columns {
			row.Columns[column] = strconv.Itoa(random.IntN(2 + i))
		}
		says(row, random.NormFloat64())
	})
	found, _ := audit.FindShortcuts(p, attributesOf(p, columns...), folds)
	assert.Len(t, found, 40)
	assert.Empty(t, found.Flagged())
}

func TestAudioAddsToCovariatesOnlyWhatTheyLack(t *testing.T) {
	for verdict, heard := range map[string]float64{"no gain is shown": 0, "the audio adds to them": 3} {
		p, folds := cohort(func(random *rand.Rand, row *prediction.Row, ill float64) {
			age := ill + random.NormFloat64()
			row.Columns["age"], row.Columns["sex"] = fmt.Sprint(50+10*age), []string{"f", "m", ""}[random.IntN(3)]
			says(row, age-0.5+heard*(ill-0.5))
		})
		p.Rows[0].Columns["age"] = ""
		c := audit.WeighCovariates(p, []string{"age", "sex"}, folds, everyRow(p))
		scored, _ := score.Of(p, nil)
		assert.InDelta(t, 69, c.Alone.Value, 6)
		assert.Contains(t, covariateVerdict(c, scored), verdict)
	}
}

func TestAUnitIsDecidedOnItsMeanScoreAtItsFoldsThreshold(t *testing.T) {
	p := predictiontest.Rows([]string{"ill", "well"}, "p ill well", "p ill ill", "p ill ill", "q well well", "r well well")
	for i, ill := range []float64{0.125, 0.625, 0, 0.25, 0.375} {
		p.Rows[i].Scores = []float64{ill, 1 - ill}
	}
	p.Rows[2].Predicted, p.Rows[2].Scores = "", nil
	rule, thresholds := prediction.Rule{Unit: "speaker", Positive: "ill"}, map[string]float64{"p": 0.3, "q": 0.2, "r": 0.4}
	units := rule.Decide(p, func(fold string) float64 { return thresholds[fold] })
	assert.Equal(t, "unit,label,predicted,score_ill,score_well\np,ill,ill,0.375,0.625\nq,well,ill,0.25,0.75\nr,well,well,0.375,0.625\n",
		written(t, units.WriteDecisions))
	d := score.OfDecisions(rule, units, thresholds)
	assert.Equal(t, []float64{0.75, 1, 0.5}, []float64{d.AUC, d.Sensitivity, d.Specificity})
	assert.InDelta(t, 0.3125, rule.Threshold(p), 1e-12)
}

func everyRow(p prediction.Table) func(int) map[int]prediction.Row {
	return func(int) map[int]prediction.Row { return maps.Collect(slices.All(p.Rows)) }
}

// audited is a run of some predictions, with their shortcuts.
func audited(p prediction.Table, folds []audit.Fold, attributes ...audit.Attribute) *record.Run {
	run := &record.Run{}
	run.Shortcuts, run.Headline.Score = audit.FindShortcuts(p, attributes, folds)
	return run
}

func TestOneWordLeavesAColumnOfNumbersItsScore(t *testing.T) {
	p, folds := cohort(func(random *rand.Rand, row *prediction.Row, ill float64) {
		row.Columns["age"] = fmt.Sprintf("%.1f", 40+30*ill+5*random.NormFloat64())
		says(row, random.NormFloat64())
	})
	p.Rows[0].Columns["age"], p.Rows[1].Columns["age"] = ">89", "unknown"
	run := audited(p, folds, attributesOf(p, "age")...)
	run.Covariates = audit.WeighCovariates(p, []string{"age"}, folds, everyRow(p))
	assert.Greater(t, run.Covariates.Alone.Value, 97.0)
	require.Len(t, run.Shortcuts.Flagged(), 1)
	assert.Greater(t, run.Shortcuts[0].Score, 97.0)
	assert.Equal(t, 1, strings.Count(printed(run), `The column age holds numbers, so ">89", "unknown" counts as missing`))
}

// With a speaker held out, a column that tells nothing predicts the other class.
func TestACovariateBelowChanceIsNoBaseline(t *testing.T) {
	p, _ := cohort(func(random *rand.Rand, row *prediction.Row, _ float64) {
		row.Fold = row.Speaker
		says(row, random.NormFloat64())
	})
	var folds []audit.Fold
	for i, row := range p.Rows {
		row.Columns["age"] = strconv.Itoa(i / 2) // Each patient has a control of the same age.
		folds = append(folds, audit.Fold{Name: row.Fold, Test: []int{i}, Train: slices.Delete(lists.UpTo(200), i, i+1)})
	}
	c := audit.WeighCovariates(p, []string{"age"}, folds, everyRow(p))
	require.Greater(t, c.WithAudio.Value-c.Alone.Value, 20.0)
	assert.InDelta(t, c.WithAudio.Value-50, c.Added, 1e-9)
	assert.Greater(t, c.P, 0.05)
	assert.Regexp(t, "chance is the baseline.*no gain is shown", covariateVerdict(c, score.Pooled(p, nil)))
}

func TestABackgroundThatGoesWithTheLabelIsAShortcut(t *testing.T) {
	background := audit.Attribute{Name: "background"}
	p, folds := cohort(func(random *rand.Rand, row *prediction.Row, ill float64) {
		// Each class was recorded in three rooms, and no single band tells it.
		vector := lists.Map(make([]float32, 40), func(float32) float32 { return float32(random.NormFloat64()) })
		vector[2*random.IntN(3)+int(ill)] += 15
		background.Vectors = append(background.Vectors, vector)
		says(row, ill-0.5)
	})
	background.Vectors[0] = nil
	run := audited(p, folds, background)
	assert.Greater(t, run.Shortcuts[0].Score, 98.0)
	assert.Regexp(t, "Shortcut: background alone gives UAR .* may be recognising the recording", printed(run))
}

func TestPausesThatTellTheLabelAreLostEvidenceAndNoShortcut(t *testing.T) {
	for want, effect := range map[string]float64{
		`Cutting pauses removes evidence.\n.* pauses alone gives UAR 9\d.* --whole-clips keeps them`: 4,
		`are not shown to tell the labels: pauses alone gives UAR [45]\d`:                            0,
	} {
		p, folds := cohort(func(random *rand.Rand, row *prediction.Row, ill float64) {
			row.Columns["pauses"] = fmt.Sprint(effect*ill + random.NormFloat64())
			says(row, random.NormFloat64())
		})
		run := audited(p, folds, audit.Attribute{Name: "pauses", Cells: p.Cells("pauses"), Cut: true})
		assert.Regexp(t, want, printed(run))
		assert.NotContains(t, printed(run), "Shortcut")
		assert.Len(t, ShortcutWarnings(run.Shortcuts, run.Headline.Score), int(effect/4))
	}
}
