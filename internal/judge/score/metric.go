package score

import (
	"cmp"
	"maps"
	"slices"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Metric scores any part of one set of labelled rows, in the same terms.
type Metric struct {
	Classes []string // none in a regression
	index   map[string]int
	origin  float64
	// untrained are the classes that the system could not know when it met them.
	untrained      []string
	crossValidated bool
}

// NewMetric takes its classes from the rows, of which there must be one at least.
func NewMetric(p prediction.Table) Metric {
	if len(p.Classes) == 0 {
		return Metric{origin: prediction.Number(p.Rows[0].Label), crossValidated: CrossValidated(p)}
	}
	unknown := map[string]bool{}
	for _, row := range p.Rows {
		unknown[row.Label], unknown[row.Predicted] = true, true
	}
	for _, class := range append([]string{""}, p.Classes...) {
		delete(unknown, class)
	}
	m := Metric{Classes: slices.Concat(p.Classes, slices.Sorted(maps.Keys(unknown))), index: map[string]int{"": -1}}
	for i, class := range m.Classes {
		m.index[class] = i
	}
	m.crossValidated = CrossValidated(p)
	m.untrained = slices.Concat(m.Classes[len(p.Classes):], confinedClasses(p))
	return m
}

// confinedClasses are those that are never right because all their clips were held out together.
// Where the folds are not known, each speaker is taken for one.
func confinedClasses(p prediction.Table) (confined []string) {
	fold := func(row prediction.Row) string { return cmp.Or(row.Fold, row.Speaker) }
	if len(p.Distinct(fold)) < 2 {
		return nil
	}
	_, byClass := p.GroupBy(prediction.ByLabel)
	for _, class := range p.Classes {
		if own := byClass[class]; len(own.Distinct(fold)) == 1 && !slices.ContainsFunc(own.Rows, prediction.Row.Right) {
			confined = append(confined, class)
		}
	}
	return confined
}

func (m Metric) indices(p prediction.Table) (truth, predicted []int) {
	truth, predicted = make([]int, len(p.Rows)), make([]int, len(p.Rows))
	for i, row := range p.Rows {
		truth[i], predicted[i] = m.index[row.Label], m.index[row.Predicted]
	}
	return truth, predicted
}

// Sums returns the sufficient statistics of some rows.
func (m Metric) Sums(p prediction.Table) stats.Sums {
	if len(m.Classes) == 0 {
		truth, predicted := p.Numbers()
		return stats.MomentSums(truth, predicted, m.origin)
	}
	truth, predicted := m.indices(p)
	return stats.RecallSums(truth, predicted, len(m.Classes))
}

// SpeakerSums are in the order of the speakers' names.
func (m Metric) SpeakerSums(p prediction.Table) []stats.Sums {
	names, speakers := p.GroupBy(prediction.BySpeaker)
	return lists.Map(names, func(name string) stats.Sums { return m.Sums(speakers[name]) })
}

// Value is the UAR in percent, or the concordance.
func (m Metric) Value(sums stats.Sums) float64 {
	if len(m.Classes) == 0 {
		return sums.Concordance()
	}
	return 100 * sums.UAR()
}

// interval is nil for a single speaker. An untrained class's recall is 0 for certain, and only scales it.
func (m Metric) interval(p prediction.Table) *stats.Interval {
	trained := p.Where(func(row prediction.Row) bool { return !slices.Contains(m.untrained, row.Label) })
	speakers := m.SpeakerSums(trained)
	switch {
	case len(speakers) < 2:
		return nil
	case len(m.Classes) == 0:
		return new(stats.ConcordanceInterval(speakers, m.crossValidated))
	}
	most := Percent(len(trained.Distinct(prediction.ByLabel)), len(p.Distinct(prediction.ByLabel)))
	return new(stats.UARInterval(speakers, m.crossValidated).Times(most))
}

// Group scores some rows.
func (m Metric) Group(name string, p prediction.Table) Group {
	group := Group{Name: name, Clips: len(p.Rows), Interval: m.interval(p)}
	if len(m.Classes) == 0 {
		group.Regression = new(stats.Regress(p.Numbers()))
		group.Value = group.Regression.Concordance
	} else {
		group.Value = m.Value(m.Sums(p))
	}
	return group
}

// groups scores the rows of each name.
func (m Metric) groups(names []string, rows map[string]prediction.Table) []Group {
	return lists.Map(names, func(name string) Group { return m.Group(name, rows[name]) })
}

// Percent is NaN for none of none.
func Percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

// Numbers returns the rows' labels and predictions, with a class as its index, or -1 for none.
func (m Metric) Numbers(p prediction.Table) (truth, predicted []float64) {
	if len(m.Classes) == 0 {
		return p.Numbers()
	}
	for _, row := range p.Rows {
		truth = append(truth, float64(m.index[row.Label]))
		predicted = append(predicted, float64(m.index[row.Predicted]))
	}
	return truth, predicted
}

// Agreement is the metric, as a fraction, of what Numbers returned. It is quick enough to repeat for each shuffle.
func (m Metric) Agreement(truth, predicted []float64) float64 {
	if len(m.Classes) == 0 {
		return stats.MomentSums(truth, predicted, m.origin).Concordance()
	}
	return stats.RecallSums(truth, predicted, len(m.Classes)).UAR()
}

// chance is the value that guessing would reach on some rows.
func (m Metric) chance(p prediction.Table) float64 {
	if len(m.Classes) == 0 {
		return 0
	}
	return Percent(1, len(p.Labels()))
}
