package audit

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Attribute is something known of each clip that ought not to tell its label.
type Attribute struct {
	Name string
	// Cells holds a text for each row.
	Cells []string
	// Nominal says that the cells are names even if they are numbers.
	Nominal bool
	// Vectors holds some measurements for each row, in place of Cells. It is nil for a row that has none.
	Vectors [][]float32
	// Cut says that the attribute measures audio that is cut away before the model hears it.
	Cut bool
}

// Fold names some rows to learn from and some to predict.
type Fold struct {
	Name        string
	Train, Test []int
}

// Shortcut says how well one attribute alone predicts the labels.
type Shortcut struct {
	Name string `json:"name"`
	// Score is the UAR in percent, or the concordance.
	Score    float64         `json:"score"`
	Interval *stats.Interval `json:"interval,omitempty"`
	// Flagged says that the score is high, and that luck does not explain it, for all the attributes tried.
	Flagged bool `json:"flagged"`
	// Strata holds the model's score among clips that are alike in a flagged attribute.
	Strata []Stratum `json:"strata,omitempty"`
	// Within pools the strata so that the attribute tells nothing. It is nil if no stratum holds different labels.
	Within *Stratum `json:"within_strata,omitempty"`
}

// Stratum is a group's score, with the one that guessing would reach there.
type Stratum struct {
	score.Group
	Chance float64 `json:"chance"`
}

// Shortcuts are sorted from the highest score to the lowest.
type Shortcuts []Shortcut

// FindShortcuts tries each attribute that varies on the folds, whose rows must be labelled. If the rows hold a model's
// predictions, it also scores those within the strata of each attribute that it flags.
func FindShortcuts(p prediction.Table, attributes []Attribute, folds []Fold) (found Shortcuts, like *score.Score) {
	tested := slices.Concat(lists.Map(folds, func(fold Fold) []int { return fold.Test })...)
	model := prediction.Table{Classes: p.Classes, Rows: lists.Pick(p.Rows, tested)}
	if like = score.Pooled(model, nil); like == nil {
		return nil, nil
	}
	modelled := like.Unanswered < like.Clips
	model, _ = score.Answered(model)
	attributes = slices.DeleteFunc(slices.Clone(attributes), func(attribute Attribute) bool { return len(lists.Distinct(lists.Pick(attribute.Cells, tested))) < 2 })
	for _, attribute := range attributes {
		learner, groups := newCellLearner(p, attribute), attribute.Cells
		if !attribute.Nominal {
			groups = score.Binned(attribute.Cells)
		}
		guesses := crossValidate(p, folds, func(f int) func(int) string { return learner.fit(folds[f].Train) })
		group := score.NewMetric(guesses).Group(attribute.Name, guesses)
		shortcut := Shortcut{Name: attribute.Name, Score: group.Value, Interval: group.Interval}
		if gain := gainOf(like, group.Value); gain >= 0.25 || modelled && gain >= max(0.1, gainOf(like, like.Value)/2) {
			// A false alarm costs trust, so the level is strict unless the attribute tells nearly everything. It is shared among the attributes.
			level := 0.01
			if gain >= 0.75 {
				level = score.Significance
			}
			shortcut.Flagged = goesWith(model, lists.Pick(groups, tested), level/float64(len(attributes)))
		}
		if shortcut.Flagged && modelled {
			shortcut.stratify(model, learner.strata(tested))
		}
		found = append(found, shortcut)
	}
	slices.SortStableFunc(found, func(a, b Shortcut) int { return cmp.Compare(b.Score, a.Score) })
	return found, like
}

// crossValidate returns the folds' test rows, with what a predictor fitted for each fold says of them.
func crossValidate(p prediction.Table, folds []Fold, fit func(fold int) func(row int) string) prediction.Table {
	predicted := prediction.Table{Classes: p.Classes}
	for f, fold := range folds {
		predict := fit(f)
		for _, i := range fold.Test {
			row := p.Rows[i]
			row.Fold, row.Predicted, row.Scores = fold.Name, predict(i), nil
			predicted.Rows = append(predicted.Rows, row)
		}
	}
	return predicted
}

// gainOf is how much of the way from chance to perfect a value goes. In a large corpus even a harmless attribute is
// above chance, so a flag asks for some gain too.
func gainOf(s *score.Score, value float64) float64 {
	if s.Metric != score.UAR {
		return value
	}
	return (value - s.Chance()) / (100 - s.Chance())
}

// goesWith tests at a level whether the labels depend on each row's group. Unlike a score from folds, this
// needs no allowance for training.
func goesWith(p prediction.Table, groups []string, level float64) bool {
	m, names := score.NewMetric(p), lists.Distinct(groups)
	numbered := lists.Map(groups, func(name string) int { return sort.SearchStrings(names, name) })
	strength := func(labels []float64) float64 { return stats.Association(numbered, labels, len(m.Classes)) }
	labels, _ := m.Scorer(p)
	return stats.AboveChance(strength(labels), stats.Shuffles(labels, recordings(p), max(shuffles, int(5/level)), strength)) < level
}

func (s *Shortcut) stratify(model prediction.Table, names []string) {
	m, groups := score.NewMetric(model), model.Split(names)
	var mixed []prediction.Table
	for _, name := range score.InOrder(names) {
		stratum := Stratum{Group: m.Group(name, groups[name])}
		labels := groups[name].Distinct(prediction.ByLabel)
		if len(m.Classes) > 0 {
			stratum.Chance = score.Percent(1, len(labels))
		}
		if s.Strata = append(s.Strata, stratum); len(labels) > 1 {
			mixed = append(mixed, groups[name])
		}
	}
	switch {
	case mixed == nil:
	case len(m.Classes) == 0:
		s.Within = centredWithin(m, mixed)
	default:
		s.Within = matchedWithin(m, mixed)
	}
}

// centredWithin takes each stratum's mean away from its labels, and from its predictions.
func centredWithin(m score.Metric, strata []prediction.Table) *Stratum {
	var centred prediction.Table
	for _, stratum := range strata {
		truth, predicted := stratum.Numbers()
		meanTruth, meanPredicted := stat.Mean(truth, nil), stat.Mean(predicted, nil)
		for i, row := range stratum.Rows {
			row.Label, row.Predicted = prediction.NumberText(truth[i]-meanTruth), prediction.NumberText(predicted[i]-meanPredicted)
			centred.Rows = append(centred.Rows, row)
		}
	}
	return &Stratum{Group: score.NewMetric(centred).Group("", centred)}
}

// matchedWithin takes the classes of the stratum that has most, and the strata that have all of those. In each,
// every class weighs as much as the rarest.
func matchedWithin(m score.Metric, strata []prediction.Table) *Stratum {
	classes := slices.MaxFunc(strata, func(a, b prediction.Table) int {
		return cmp.Or(len(a.Distinct(prediction.ByLabel))-len(b.Distinct(prediction.ByLabel)), len(a.Rows)-len(b.Rows))
	}).Distinct(prediction.ByLabel)
	within, sums := &Stratum{Chance: score.Percent(1, len(classes))}, map[string]stats.Sums{}
	for _, stratum := range strata {
		own, byClass := stratum.GroupBy(prediction.ByLabel)
		if !slices.Equal(own, classes) {
			continue
		}
		within.Clips += len(stratum.Rows)
		rarest := slices.Min(lists.Map(classes, func(class string) int { return len(byClass[class].Rows) }))
		for _, row := range stratum.Rows {
			if sums[row.Speaker] == nil {
				sums[row.Speaker] = make(stats.Sums, 2*len(m.Classes))
			}
			floats.AddScaled(sums[row.Speaker], float64(rarest)/float64(len(byClass[row.Label].Rows)), m.Sums(prediction.Table{Rows: []prediction.Row{row}}))
		}
	}
	speakers := lists.Map(slices.Sorted(maps.Keys(sums)), func(speaker string) stats.Sums { return sums[speaker] })
	if within.Value = m.Value(stats.Total(speakers)); len(speakers) > 1 {
		within.Interval = new(stats.UARInterval(speakers).Times(100))
	}
	return within
}

// Flagged returns the shortcuts that are.
func (s Shortcuts) Flagged() Shortcuts {
	return slices.DeleteFunc(slices.Clone(s), func(shortcut Shortcut) bool { return !shortcut.Flagged })
}
