package results

import (
	"cmp"
	"maps"
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// metric scores any part of one set of labelled rows, in the same terms.
type metric struct {
	classes []string // none in a regression
	index   map[string]int
	origin  float64
	// untrained are the classes that the system could not know when it met them.
	untrained []string
}

func newMetric(p Predictions) metric {
	if len(p.Classes) == 0 {
		return metric{origin: number(p.Rows[0].Label)}
	}
	unknown := map[string]bool{}
	for _, row := range p.Rows {
		unknown[row.Label], unknown[row.Predicted] = true, true
	}
	for _, class := range append([]string{""}, p.Classes...) {
		delete(unknown, class)
	}
	m := metric{classes: slices.Concat(p.Classes, slices.Sorted(maps.Keys(unknown))), index: map[string]int{"": -1}}
	for i, class := range m.classes {
		m.index[class] = i
	}
	m.untrained = slices.Concat(m.classes[len(p.Classes):], p.confinedClasses())
	return m
}

// confinedClasses are those that are never right because all their clips were held out together.
// Where the folds are not known, each speaker is taken for one.
func (p Predictions) confinedClasses() (confined []string) {
	fold := func(row Prediction) string { return cmp.Or(row.Fold, row.Speaker) }
	if len(p.distinct(fold)) < 2 {
		return nil
	}
	_, byClass := p.groupBy(byLabel)
	for _, class := range p.Classes {
		if own := byClass[class]; len(own.distinct(fold)) == 1 && !slices.ContainsFunc(own.Rows, Prediction.right) {
			confined = append(confined, class)
		}
	}
	return confined
}

func (m metric) indices(p Predictions) (truth, predicted []int) {
	truth, predicted = make([]int, len(p.Rows)), make([]int, len(p.Rows))
	for i, row := range p.Rows {
		truth[i], predicted[i] = m.index[row.Label], m.index[row.Predicted]
	}
	return truth, predicted
}

func (m metric) sums(p Predictions) stats.Sums {
	if len(m.classes) == 0 {
		truth, predicted := p.Numbers()
		return stats.MomentSums(truth, predicted, m.origin)
	}
	truth, predicted := m.indices(p)
	return stats.RecallSums(truth, predicted, len(m.classes))
}

// speakerSums are in the order of the speakers' names.
func (m metric) speakerSums(p Predictions) []stats.Sums {
	names, speakers := p.groupBy(bySpeaker)
	return lists.Map(names, func(name string) stats.Sums { return m.sums(speakers[name]) })
}

func (m metric) value(sums stats.Sums) float64 {
	if len(m.classes) == 0 {
		return sums.Concordance()
	}
	return 100 * sums.UAR()
}

// interval is nil for a single speaker. An untrained class's recall is 0 for certain, and only scales it.
func (m metric) interval(p Predictions) *stats.Interval {
	trained := p.where(func(row Prediction) bool { return !slices.Contains(m.untrained, row.Label) })
	speakers := m.speakerSums(trained)
	switch {
	case len(speakers) < 2:
		return nil
	case len(m.classes) == 0:
		return new(stats.ConcordanceInterval(speakers))
	}
	return new(stats.UARInterval(speakers).Times(percent(len(trained.distinct(byLabel)), len(p.distinct(byLabel)))))
}

func (m metric) group(name string, p Predictions) Group {
	group := Group{Name: name, Clips: len(p.Rows), Interval: m.interval(p)}
	if len(m.classes) == 0 {
		group.Regression = new(stats.Regress(p.Numbers()))
		group.Value = group.Regression.Concordance
	} else {
		group.Value = m.value(m.sums(p))
	}
	return group
}

// groups scores the rows of each name.
func (m metric) groups(names []string, rows map[string]Predictions) []Group {
	return lists.Map(names, func(name string) Group { return m.group(name, rows[name]) })
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
