package results

import (
	"maps"
	"slices"

	"soundbite/internal/lists"
	"soundbite/stats"
)

// The metrics that a Score's Value can hold.
const (
	// UAR is the unweighted average recall of a classification, in percent.
	UAR = "UAR"
	// Concordance is that of a regression. Its squared correlation would be a poor headline: with
	// speakers left out, predicting the training mean correlates strongly, and negatively.
	Concordance = "concordance"
)

// resamplingSeed is fixed so that the same predictions always get the same interval and p-value.
const resamplingSeed = 1

// Score says how good some predictions are, pooled over their labelled rows.
type Score struct {
	Metric string `json:"metric"`
	// Value is the figure to maximise.
	Value float64 `json:"value"`
	// Interval is Value's, from resampling speakers. It is nil if there is only one.
	Interval *stats.Interval `json:"interval,omitempty"`
	Clips    int             `json:"clips"`
	// Accuracy is in percent.
	Accuracy float64 `json:"accuracy,omitempty"`
	// Classes are the system's, followed by Unknown.
	Classes []string `json:"classes,omitempty"`
	// Unknown lists the labels that the system was not trained on. Each has a recall of 0.
	Unknown []string `json:"unknown_classes,omitempty"`
	// Confusion counts clips by true class (row) and predicted class (column).
	Confusion  [][]int           `json:"confusion,omitempty"`
	Regression *stats.Regression `json:"regression,omitempty"`
	// ByClass holds the recall of each class that has clips.
	ByClass   []Group     `json:"by_class,omitempty"`
	BySpeaker []Group     `json:"by_speaker"`
	ByColumn  []Breakdown `json:"by_column,omitempty"`
}

// Group is the score of a part of the rows. Its UAR is over the classes present in that part.
type Group struct {
	Name       string            `json:"name"`
	Clips      int               `json:"clips"`
	Value      float64           `json:"value"`
	Regression *stats.Regression `json:"regression,omitempty"`
}

// Breakdown scores each value of a manifest's column.
type Breakdown struct {
	Column string  `json:"column"`
	Groups []Group `json:"groups"`
}

// Score scores the held-out speakers' rows and the test partition's, also by each column named.
// A part without labelled rows has a nil score.
func (p Predictions) Score(by []string) (heldOut, test *Score) {
	heldOutRows, testRows := p.Labelled()
	return heldOutRows.score(by), testRows.score(by)
}

func (p Predictions) score(by []string) *Score {
	if len(p.Rows) == 0 {
		return nil
	}
	m := newMetric(p)
	whole := m.group("", p)
	score := &Score{Metric: Concordance, Value: whole.Value, Clips: whole.Clips, Regression: whole.Regression}
	if len(m.classes) > 0 {
		score.countClasses(m, p)
	}
	var sums []stats.Sums
	names, speakers := p.groupBy(bySpeaker)
	for _, name := range names {
		score.BySpeaker = append(score.BySpeaker, m.group(name, speakers[name]))
		sums = append(sums, m.sums(speakers[name]))
	}
	if len(sums) > 1 {
		score.Interval = new(stats.Bootstrap(sums, m.value, resamplingSeed))
	}
	for _, column := range by {
		score.ByColumn = append(score.ByColumn, m.breakdown(column, p))
	}
	return score
}

func (s *Score) countClasses(m metric, p Predictions) {
	truth, predicted := m.indices(p)
	s.Metric, s.Classes = UAR, m.classes
	s.Unknown = append(s.Unknown, m.classes[len(p.Classes):]...)
	s.Confusion = stats.Confusion(truth, predicted, len(m.classes))
	correct := 0
	for class, row := range s.Confusion {
		correct += row[class]
		if clips := lists.Sum(row); clips > 0 {
			s.ByClass = append(s.ByClass, Group{Name: m.classes[class], Clips: clips, Value: percent(row[class], clips)})
		}
	}
	s.Accuracy = percent(correct, s.Clips)
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

// metric scores any part of one set of labelled rows, in the same terms.
type metric struct {
	classes []string // none in a regression
	index   map[string]int
	origin  float64
}

func newMetric(p Predictions) metric {
	if len(p.Classes) == 0 {
		return metric{origin: number(p.Rows[0].Label)}
	}
	unknown := map[string]bool{}
	for _, row := range p.Rows {
		unknown[row.Label], unknown[row.Predicted] = true, true
	}
	for _, class := range p.Classes {
		delete(unknown, class)
	}
	m := metric{classes: slices.Concat(p.Classes, slices.Sorted(maps.Keys(unknown))), index: map[string]int{}}
	for i, class := range m.classes {
		m.index[class] = i
	}
	return m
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

func (m metric) value(sums stats.Sums) float64 {
	if len(m.classes) == 0 {
		return sums.Concordance()
	}
	return 100 * sums.UAR()
}

func (m metric) group(name string, p Predictions) Group {
	if len(m.classes) == 0 {
		fit := stats.Regress(p.Numbers())
		return Group{Name: name, Clips: len(p.Rows), Value: fit.Concordance, Regression: &fit}
	}
	return Group{Name: name, Clips: len(p.Rows), Value: m.value(m.sums(p))}
}

func (m metric) breakdown(column string, p Predictions) Breakdown {
	breakdown := Breakdown{Column: column}
	names, groups := p.groupBy(func(row Prediction) string { return row.column(column) })
	for _, name := range names {
		breakdown.Groups = append(breakdown.Groups, m.group(name, groups[name]))
	}
	return breakdown
}
