package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/stats"
)

// Cue is something known of each clip that ought not to tell its label.
type Cue struct {
	Name string
	// Cells holds a text for each row.
	Cells []string
	// Nominal says that the cells are names even if they are numbers.
	Nominal bool
}

// Fold names some rows to learn from and some to predict.
type Fold struct {
	Name        string
	Train, Test []int
}

// Shortcut says how well one cue alone predicts the labels.
type Shortcut struct {
	Name string `json:"name"`
	// Score is the UAR in percent, or the concordance.
	Score    float64         `json:"score"`
	Interval *stats.Interval `json:"interval,omitempty"`
	// Flagged says that the score is high, and that luck does not explain it, for all the cues tried.
	Flagged bool `json:"flagged"`
	// Strata holds the model's score among clips that are alike in a flagged cue.
	Strata []Stratum `json:"strata,omitempty"`
	// Within pools the strata so that the cue tells nothing. It is nil if no stratum holds different labels.
	Within *Stratum `json:"within_strata,omitempty"`
}

// Stratum is a group's score, with the one that guessing would reach there.
type Stratum struct {
	Group
	Chance float64 `json:"chance"`
}

// Shortcuts are sorted from the highest score to the lowest.
type Shortcuts []Shortcut

// Shortcuts tries each cue that varies on the folds, whose rows must be labelled. If the rows hold a model's
// predictions, it also scores those within the strata of each cue that it flags.
func (p Predictions) Shortcuts(cues []Cue, folds []Fold) (found Shortcuts, like *Score) {
	tested := slices.Concat(lists.Map(folds, func(fold Fold) []int { return fold.Test })...)
	model := Predictions{Classes: p.Classes, Rows: lists.Pick(p.Rows, tested)}
	if like = model.score(nil); like == nil {
		return nil, nil
	}
	modelled := like.Unanswered < like.Clips
	model, _ = model.answered()
	cues = slices.DeleteFunc(slices.Clone(cues), func(cue Cue) bool { return len(lists.Distinct(lists.Pick(cue.Cells, tested))) < 2 })
	for _, cue := range cues {
		learner, groups := newCueLearner(p, cue), cue.Cells
		if !cue.Nominal {
			groups = binned(cue.Cells)
		}
		guesses := p.crossValidate(folds, func(f int) func(int) string { return learner.fit(folds[f].Train) })
		group := newMetric(guesses).group(cue.Name, guesses)
		shortcut := Shortcut{Name: cue.Name, Score: group.Value, Interval: group.Interval}
		if gain := like.gain(group.Value); gain >= 0.25 || modelled && gain >= max(0.1, like.gain(like.Value)/2) {
			// A false alarm costs trust, so the level is strict unless the cue tells nearly everything. It is shared among the cues.
			level := 0.01
			if gain >= 0.75 {
				level = significanceLevel
			}
			shortcut.Flagged = model.goesWith(lists.Pick(groups, tested), level/float64(len(cues)))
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
func (p Predictions) crossValidate(folds []Fold, fit func(fold int) func(row int) string) Predictions {
	predicted := Predictions{Classes: p.Classes}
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

// gain is how much of the way from chance to perfect a value goes. In a large corpus even a harmless cue is
// above chance, so a flag asks for some gain too.
func (s *Score) gain(value float64) float64 {
	if s.Metric != UAR {
		return value
	}
	return (value - s.Chance()) / (100 - s.Chance())
}

// goesWith tests at a level whether the labels depend on each row's group. Unlike a score from folds, this
// needs no allowance for training.
func (p Predictions) goesWith(groups []string, level float64) bool {
	m, names := newMetric(p), lists.Distinct(groups)
	numbered := lists.Map(groups, func(name string) int { return sort.SearchStrings(names, name) })
	strength := func(labels []float64) float64 { return stats.Association(numbered, labels, len(m.classes)) }
	labels, _ := m.scorer(p)
	return stats.AboveChance(strength(labels), stats.Shuffles(labels, p.recordings(), max(shuffles, int(5/level)), strength)) < level
}

func (s *Shortcut) stratify(model Predictions, names []string) {
	m, groups := newMetric(model), model.split(names)
	var mixed []Predictions
	for _, name := range inOrder(names) {
		stratum := Stratum{Group: m.group(name, groups[name])}
		labels := groups[name].distinct(byLabel)
		if len(m.classes) > 0 {
			stratum.Chance = percent(1, len(labels))
		}
		if s.Strata = append(s.Strata, stratum); len(labels) > 1 {
			mixed = append(mixed, groups[name])
		}
	}
	switch {
	case mixed == nil:
	case len(m.classes) == 0:
		s.Within = m.centredWithin(mixed)
	default:
		s.Within = m.matchedWithin(mixed)
	}
}

// centredWithin takes each stratum's mean away from its labels, and from its predictions.
func (m metric) centredWithin(strata []Predictions) *Stratum {
	var centred Predictions
	for _, stratum := range strata {
		truth, predicted := stratum.Numbers()
		meanTruth, meanPredicted := stat.Mean(truth, nil), stat.Mean(predicted, nil)
		for i, row := range stratum.Rows {
			row.Label, row.Predicted = digits(truth[i]-meanTruth, 'g', -1), digits(predicted[i]-meanPredicted, 'g', -1)
			centred.Rows = append(centred.Rows, row)
		}
	}
	return &Stratum{Group: newMetric(centred).group("", centred)}
}

// matchedWithin takes the classes of the stratum that has most, and the strata that have all of those. In each,
// every class weighs as much as the rarest.
func (m metric) matchedWithin(strata []Predictions) *Stratum {
	classes := slices.MaxFunc(strata, func(a, b Predictions) int {
		return cmp.Or(len(a.distinct(byLabel))-len(b.distinct(byLabel)), len(a.Rows)-len(b.Rows))
	}).distinct(byLabel)
	within, sums := &Stratum{Chance: percent(1, len(classes))}, map[string]stats.Sums{}
	for _, stratum := range strata {
		own, byClass := stratum.groupBy(byLabel)
		if !slices.Equal(own, classes) {
			continue
		}
		within.Clips += len(stratum.Rows)
		rarest := slices.Min(lists.Map(classes, func(class string) int { return len(byClass[class].Rows) }))
		for _, row := range stratum.Rows {
			if sums[row.Speaker] == nil {
				sums[row.Speaker] = make(stats.Sums, 2*len(m.classes))
			}
			floats.AddScaled(sums[row.Speaker], float64(rarest)/float64(len(byClass[row.Label].Rows)), m.sums(Predictions{Rows: []Prediction{row}}))
		}
	}
	speakers := lists.Map(slices.Sorted(maps.Keys(sums)), func(speaker string) stats.Sums { return sums[speaker] })
	if within.Value = m.value(stats.Total(speakers)); len(speakers) > 1 {
		within.Interval = new(stats.UARInterval(speakers).Times(100))
	}
	return within
}

// Flagged returns the shortcuts that are.
func (s Shortcuts) Flagged() Shortcuts {
	return slices.DeleteFunc(slices.Clone(s), func(shortcut Shortcut) bool { return !shortcut.Flagged })
}

// Finding says what the shortcut reaches, in the terms of a score on the same clips.
func (s Shortcut) Finding(like *Score) string {
	return fmt.Sprintf("%s alone gives %s, where chance is %s.", s.Name, like.phrase(Group{Value: s.Score, Interval: s.Interval}), like.Format(like.Chance()))
}

// Remainder says what is left of the model's score among clips that are alike in the shortcut.
func (s Shortcut) Remainder(like *Score) string {
	if s.Within == nil {
		return fmt.Sprintf("Clips that are alike in %s never differ in label, so this corpus cannot show that the model hears anything else.", s.Name)
	}
	verdict := "nothing is shown to be left"
	if s.Within.Interval != nil && s.Within.Interval.Low > s.Within.Chance {
		verdict = "this shortcut does not explain all of it"
	}
	return fmt.Sprintf("Among clips that are alike in %s, the model has %s against chance %s: %s.",
		s.Name, like.phrase(s.Within.Group), like.Format(s.Within.Chance), verdict)
}

// Table lists every cue that was tried.
func (s Shortcuts) Table(like *Score) Table {
	t := Table{Header: []string{"Predicted from this alone", "Shortcut", like.Heading(), "95% interval"}, TextColumns: 2}
	for _, shortcut := range s {
		t.Rows = append(t.Rows, []string{shortcut.Name, yesOrNo(shortcut.Flagged), like.Format(shortcut.Score), like.span(shortcut.Interval)})
	}
	return t.withoutEmptyColumns()
}

// StrataTable gives the model's score in each stratum that holds different labels, and in all together.
func (s Shortcut) StrataTable(like *Score) Table {
	t := Table{Header: []string{s.Name, "Clips", "Model's " + like.Heading(), "95% interval", "Chance"}, TextColumns: 1}
	add := func(name string, stratum Stratum) {
		row := []string{name, strconv.Itoa(stratum.Clips), like.Format(stratum.Value), like.span(stratum.Interval), like.Format(stratum.Chance)}
		if stratum.Chance == 100 {
			row = []string{wording.Remarked(name, "one class"), row[1], "", "", ""}
		}
		t.Rows = append(t.Rows, row)
	}
	for _, stratum := range s.Strata {
		add(DisplayName(stratum.Name), stratum)
	}
	if s.Within != nil {
		add("Pooled within these", *s.Within)
	}
	return t.withoutEmptyColumns()
}
