package audit

import (
	"cmp"
	"slices"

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
	// Vectors holds some measurements for each row, in place of Cells. A row that has none has nil.
	Vectors [][]float32
	// Cut says that the attribute measures audio that is cut away before the model hears it.
	Cut bool
}

// Shortcut says how well one attribute alone predicts the labels.
type Shortcut struct {
	Name string `json:"name"`
	// Score is the UAR in percent, or the concordance.
	Score    float64         `json:"score"`
	Interval *stats.Interval `json:"interval,omitempty"`
	// Flagged says that the score is high, and that luck does not explain it, for all the attributes tried.
	Flagged bool `json:"flagged"`
	// Cut says that the model never hears the attribute. If it is flagged, it is lost evidence and no confound.
	Cut bool `json:"cut,omitempty"`
	// Nearest says that the label was taken from the nearest training clip. Such an attribute has no strata.
	Nearest bool `json:"nearest_clip,omitempty"`
	// Words are the cells of a column of numbers that are none, and count as missing.
	Words []string `json:"not_numbers,omitempty"`
	// Strata holds the model's score among clips that are alike in a flagged attribute.
	Strata []Stratum `json:"strata,omitempty"`
	// Within pools the strata so that the attribute tells nothing. It is nil if no stratum holds different labels.
	Within *Stratum `json:"within_strata,omitempty"`
}

// Shortcuts are sorted from the highest score to the lowest.
type Shortcuts []Shortcut

// Heard returns those that a model could use.
func (s Shortcuts) Heard() Shortcuts {
	return slices.DeleteFunc(slices.Clone(s), func(shortcut Shortcut) bool { return shortcut.Cut })
}

// Cut returns those that measure what is cut from the audio.
func (s Shortcuts) Cut() Shortcuts {
	return slices.DeleteFunc(slices.Clone(s), func(shortcut Shortcut) bool { return !shortcut.Cut })
}

// Flagged returns those that a model could use, and that tell the labels.
func (s Shortcuts) Flagged() Shortcuts {
	return slices.DeleteFunc(s.Heard(), func(shortcut Shortcut) bool { return !shortcut.Flagged })
}

// A learner predicts the labels from one attribute.
type learner interface {
	// guesses returns the folds' test rows, each with the label that its attribute suggests.
	guesses() prediction.Table
	// luck returns the p-value of the attribute's link with the labels, from so many shuffles.
	luck(shuffles int) float64
}

// FindShortcuts tries each attribute that varies on the folds, whose rows must be labelled. If the rows hold a
// model's predictions, it also scores those within the strata of each attribute that it flags. It returns the
// score of those rows too, which gives the metric and its chance level.
func FindShortcuts(p prediction.Table, attributes []Attribute, folds []Fold) (found Shortcuts, like *score.Score) {
	tested := testedRows(folds)
	model := p.Pick(tested)
	like = score.Pooled(model, nil)
	if like == nil {
		return nil, nil
	}
	model, _ = score.Answered(model)
	attributes = slices.DeleteFunc(slices.Clone(attributes), func(a Attribute) bool { return !a.varies(tested) })
	for _, attribute := range attributes {
		var shortcut Shortcut
		if attribute.Vectors != nil {
			shortcut = try(newNearestLearner(p, attribute.Vectors, folds), like, len(attributes))
			shortcut.Nearest = true
		} else {
			cells := newCellLearner(p, attribute, folds)
			shortcut = try(cells, like, len(attributes))
			shortcut.Words = cells.column.Words
			if shortcut.Flagged && !attribute.Cut && isModelled(like) {
				shortcut.Strata, shortcut.Within = stratify(model, cells.strata(tested), cells.measurements(tested))
			}
		}
		shortcut.Name, shortcut.Cut = attribute.Name, attribute.Cut
		found = append(found, shortcut)
	}
	slices.SortStableFunc(found, func(a, b Shortcut) int { return cmp.Compare(b.Score, a.Score) })
	return found, like
}

func (a Attribute) varies(rows []int) bool {
	if a.Vectors == nil {
		return len(lists.Distinct(lists.Pick(a.Cells, rows))) > 1
	}
	given := slices.DeleteFunc(lists.Pick(a.Vectors, rows), func(vector []float32) bool { return len(vector) == 0 })
	return len(slices.CompactFunc(given, slices.Equal)) > 1
}

// isModelled is false in a check of a corpus, where nothing has been predicted.
func isModelled(s *score.Score) bool { return s.Unanswered < s.Clips }

// try scores a learner, and flags it if it tells the labels. The level of the test is shared among all that are tried.
func try(l learner, model *score.Score, tried int) Shortcut {
	guesses := l.guesses()
	group := score.NewMetric(guesses).Group("", guesses)
	shortcut := Shortcut{Score: group.Value, Interval: group.Interval}

	// In a large corpus even a harmless attribute is above chance, so a flag asks for some gain too.
	gain, needed := gainOf(model, group.Value), 0.25
	if isModelled(model) {
		needed = min(needed, max(0.1, gainOf(model, model.Value)/2))
	}
	if !(gain >= needed) {
		return shortcut
	}
	// A false alarm costs trust, so the level is strict unless the attribute tells nearly everything.
	level := 0.01
	if gain >= 0.75 {
		level = score.Significance
	}
	level /= float64(tried)
	shortcut.Flagged = l.luck(max(score.Shuffles, int(5/level))) < level
	return shortcut
}

// gainOf is how much of the way from chance to perfect a value goes. It is NaN if there is only one class.
func gainOf(s *score.Score, value float64) float64 {
	if s.Metric != score.UAR {
		return value
	}
	return (value - s.Chance()) / (100 - s.Chance())
}
