package audit

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"soundbite/corpus"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/stats"
)

// Each test makes a claim on many synthetic corpora of which it is false. -v prints how often it was made.

var rounds = flag.Int("rounds", 100, "the synthetic corpora of each kind on which a claim is tried")

// falseAlarms fails if a claim is made more often than a rate of 5% explains, at odds of 1 in 100.
func falseAlarms(t *testing.T, name string, claim func(sample) bool) {
	t.Helper()
	for _, p := range populations {
		t.Run(name+", "+p.name, func(t *testing.T) {
			random, alarms := rand.New(rand.NewPCG(1, 0)), 0.0
			for range *rounds {
				if claim(p.draw(random)) {
					alarms++
				}
			}
			t.Logf("%s, %s: %.1f%% false alarms", name, p.name, 100*alarms/float64(*rounds))
			asMany := distuv.Binomial{N: float64(*rounds), P: score.Significance}.Survival(alarms - 1)
			assert.Greater(t, asMany, 0.01, "%g false alarms in %d", alarms, *rounds)
		})
	}
}

func TestNoiseIsSeldomAboveChance(t *testing.T) {
	for _, width := range []int{1, 10} {
		falseAlarms(t, fmt.Sprint(width, " features"), func(s sample) bool {
			chance, _ := AboveChance(s.predictions(s.features(width, 0)))
			return chance.Above
		})
	}
}

func TestAnIntervalSeldomMissesTheScoreOnNewSpeakers(t *testing.T) {
	type world struct {
		sample   sample
		features [][]float64
	}
	for _, effect := range []float64{0, 0.3} {
		worlds := map[string]world{}
		falseAlarms(t, fmt.Sprint("effect ", effect), func(s sample) bool {
			if _, drawn := worlds[s.name]; !drawn {
				many := s.population
				many.speakers, many.folds = 1800/many.clips, 1
				others := many.draw(s.random)
				worlds[s.name] = world{others, others.features(10, effect)}
			}
			features := s.features(10, effect)
			interval := score.Pooled(s.predictions(features), nil).Interval

			others, predict := worlds[s.name], s.fit(features, s.folds[0].Train)
			table := others.sample.table
			for i, row := range table.Rows {
				table.Rows[i] = predict(others.features, row, i)
			}
			metric := score.NewMetric(table)
			truth := metric.Value(metric.Sums(table))
			return truth < interval.Low || truth > interval.High
		})
	}
}

func TestEqualSystemsSeldomDiffer(t *testing.T) {
	for _, effect := range []float64{0, 0.3} {
		falseAlarms(t, fmt.Sprint("effect ", effect), func(s sample) bool {
			return score.DifferenceP(s.predictions(s.features(10, effect)), s.predictions(s.features(10, effect))) < 0.05
		})
	}
}

func TestThePapersTestsSeldomTellEqualSystemsApart(t *testing.T) {
	for name, test := range map[string]func(score.Pair) stats.Test{
		"z": func(pair score.Pair) stats.Test { return pair.Z }, "KS": func(pair score.Pair) stats.Test { return pair.KS },
	} {
		falseAlarms(t, name, func(s sample) bool {
			run := func() score.Contender { return score.Contender{Predictions: s.predictions(s.features(10, 0))} }
			comparison, err := score.Compare([]score.Contender{run(), run()})
			require.NoError(t, err)
			return test(comparison.Parts[0].Pairs[0]).P < 0.05
		})
	}
}

func TestNoiseSeldomAddsToACovariate(t *testing.T) {
	for _, effect := range []float64{0, 0.5} {
		falseAlarms(t, fmt.Sprint("effect ", effect), func(s sample) bool {
			for i, cell := range texts(s.feature(effect)) {
				s.table.Rows[i].Columns["known"] = cell
			}
			noise := s.features(10, 0)
			return WeighCovariates(s.predictions(noise), []string{"known"}, s.folds, s.inner(noise)).Adds()
		})
	}
}

func TestHarmlessAttributesAreSeldomFlagged(t *testing.T) {
	flagged := func(s sample, attributes ...Attribute) bool {
		found, _ := FindShortcuts(s.predictions(s.features(1, 0)), attributes, s.folds)
		return len(found.Flagged()) > 0
	}
	falseAlarms(t, "cells", func(s sample) bool {
		site := lists.Map(s.feature(0), math.Round)
		return flagged(s, Attribute{Cells: texts(s.feature(0))}, Attribute{Cells: texts(site), Nominal: true})
	})
	falseAlarms(t, "vectors", func(s sample) bool { return flagged(s, Attribute{Vectors: vectors(s.features(40, 0))}) })
}

func TestAModelOfTheConfoundAloneSeldomHasAnythingLeft(t *testing.T) {
	for name, step := range map[string]float64{"measured": 0.001, "named": 2} {
		falseAlarms(t, name, func(s sample) bool {
			if !s.mixed {
				s.speakers, s.population.folds = 4*s.speakers, 5
			} else {
				s.clips *= 4
			}
			s = s.draw(s.random)
			confound := lists.Map(s.feature(1.5), func(value float64) float64 { return step * math.Round(value/step) })
			heard := s.feature(0)
			floats.AddScaled(heard, 4, confound)
			model := s.predictions([][]float64{heard})
			learner := newCellLearner(model, Attribute{Cells: texts(confound), Nominal: step > 1}, s.folds)
			rows := lists.UpTo(len(model.Rows))
			_, within := stratify(model, learner.strata(rows), learner.measurements(rows))
			return within != nil && within.AboveChance()
		})
	}
}

func TestNoiseSeldomHasASignificantFeature(t *testing.T) {
	for name, shape := range map[string]func(float64) float64{"normal": func(x float64) float64 { return x }, "skewed": math.Exp} {
		falseAlarms(t, name, func(s sample) bool {
			const width = 100
			features := lists.Map(s.features(width, 0), func(values []float64) []float64 { return lists.Map(values, shape) })
			values := matrix.Dense{Rows: len(s.labels), Cols: width, Data: slices.Concat(vectors(features)...)}
			clips := lists.Map(s.table.Rows, func(row prediction.Row) corpus.Clip {
				return corpus.Clip{File: row.File, Speaker: row.Speaker, Label: row.Label}
			})
			tests, err := DescribeFeatures(make([]string, width), values, clips)
			require.NoError(t, err)
			return tests.Features[0].Corrected < 0.05
		})
	}
}

func TestTheIntervalOfNoisesAUCSeldomMissesOneHalf(t *testing.T) {
	falseAlarms(t, "AUC", func(s sample) bool {
		s.classes = 2
		s = s.draw(s.random)
		p := s.predictions(s.features(10, 0))
		for _, row := range p.Rows {
			row.Scores[0] -= row.Scores[1]
		}
		rule := prediction.Rule{Positive: "a"}
		interval := score.OfDecisions(rule, rule.Decide(p, func(string) float64 { return 0 }), nil).AUCInterval
		return interval.Low > 0.5 || interval.High < 0.5
	})
}
