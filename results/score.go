package results

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/plumbing/lists"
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

// Score says how good some predictions are, pooled over their labelled rows.
type Score struct {
	Metric string `json:"metric"`
	// Value is the figure to maximise.
	Value float64 `json:"value"`
	// Interval is Value's, from the differences between speakers. It is nil if there is only one.
	Interval *stats.Interval `json:"interval,omitempty"`
	Clips    int             `json:"clips"`
	// Unanswered counts the clips without a prediction. Each is wrong or, in a regression, takes the mean prediction.
	Unanswered int `json:"unanswered,omitempty"`
	// Accuracy is in percent.
	Accuracy float64 `json:"accuracy,omitempty"`
	// Classes are the system's, followed by Unknown.
	Classes []string `json:"classes,omitempty"`
	// Unknown lists the labels that the system was not trained on. Each has a recall of 0.
	Unknown []string `json:"unknown_classes,omitempty"`
	// Confined lists the classes whose clips were all held out together, so that each has a recall of 0 too.
	Confined []string `json:"confined_classes,omitempty"`
	// Absent lists the system's classes that no scored clip has.
	Absent []string `json:"absent_classes,omitempty"`
	// Shared is the score on the classes that are neither Unknown nor Absent, if any class is.
	Shared *Group `json:"shared_classes,omitempty"`
	// Confusion counts clips by true class (row) and predicted class (column).
	Confusion  [][]int           `json:"confusion,omitempty"`
	Regression *stats.Regression `json:"regression,omitempty"`
	// Calibration is nil unless the scores are probabilities.
	Calibration *stats.Calibration `json:"calibration,omitempty"`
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
	Interval   *stats.Interval   `json:"interval,omitempty"`
	Regression *stats.Regression `json:"regression,omitempty"`
}

// Breakdown scores each value of a manifest's column, or each range of a column of many numbers.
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
	p, unanswered := p.answered()
	m := newMetric(p)
	whole := m.group("", p)
	score := &Score{Metric: Concordance, Value: whole.Value, Interval: whole.Interval, Clips: whole.Clips, Unanswered: unanswered,
		Regression: whole.Regression, BySpeaker: m.groups(p.groupBy(bySpeaker))}
	if len(m.classes) > 0 {
		score.countClasses(m, p)
	}
	for _, column := range by {
		groups := binned(p.cells(column))
		score.ByColumn = append(score.ByColumn, Breakdown{column, m.groups(inOrder(groups), p.split(groups))})
	}
	return score
}

// Named returns the score's main figures under a name.
func (s *Score) Named(name string) Group {
	return Group{Name: name, Clips: s.Clips, Value: s.Value, Interval: s.Interval, Regression: s.Regression}
}

// answered counts the rows without a prediction and, in a regression, gives them the mean of the others.
func (p Predictions) answered() (filled Predictions, unanswered int) {
	given := p.where(func(row Prediction) bool { return row.Predicted != "" })
	if unanswered = len(p.Rows) - len(given.Rows); unanswered == 0 || len(p.Classes) > 0 {
		return p, unanswered
	}
	_, predicted := given.Numbers()
	mean := digits(floats.Sum(predicted)/float64(max(1, len(predicted))), 'g', -1)
	p.Rows = slices.Clone(p.Rows)
	for i, row := range p.Rows {
		p.Rows[i].Predicted = cmp.Or(row.Predicted, mean)
	}
	return p, unanswered
}

func (s *Score) countClasses(m metric, p Predictions) {
	truth, predicted := m.indices(p)
	s.Metric, s.Classes = UAR, m.classes
	s.Unknown, s.Confined = append(s.Unknown, m.classes[len(p.Classes):]...), p.confinedClasses()
	s.Confusion = stats.Confusion(truth, predicted, len(m.classes))
	s.Accuracy = percent(len(p.where(Prediction.right).Rows), s.Clips)
	s.Calibration = p.calibration()
	var shared []string
	_, byClass := p.groupBy(byLabel)
	for i, class := range m.classes {
		own, present := byClass[class]
		if present {
			s.ByClass = append(s.ByClass, m.group(class, own))
		}
		if known := i < len(p.Classes); known && present {
			shared = append(shared, class)
		} else if known {
			s.Absent = append(s.Absent, class)
		}
	}
	if 1 < len(shared) && len(shared) < len(m.classes) {
		s.Shared = new(m.group(strings.Join(shared, ", "), p.among(shared)))
	}
}

func (p Predictions) calibration() *stats.Calibration {
	var right []bool
	var confidence []float64
	for _, row := range p.Rows {
		if row.Predicted == "" {
			continue
		}
		if len(row.Scores) == 0 || floats.Min(row.Scores) < 0 || math.Abs(floats.Sum(row.Scores)-1) > 1e-3 {
			return nil
		}
		likeliest := floats.MaxIdx(row.Scores)
		right, confidence = append(right, p.Classes[likeliest] == row.Label), append(confidence, min(1, row.Scores[likeliest]))
	}
	if right == nil {
		return nil
	}
	return new(stats.Reliability(right, confidence))
}

// among keeps the rows of some classes and, where there are scores, predicts the likeliest of those classes.
func (p Predictions) among(classes []string) Predictions {
	kept := p.where(func(row Prediction) bool { return slices.Contains(classes, row.Label) })
	columns := lists.Map(classes, func(class string) int { return slices.Index(p.Classes, class) })
	for i, row := range kept.Rows {
		if len(row.Scores) > 0 && row.Predicted != "" && !slices.Contains(classes, row.Predicted) {
			kept.Rows[i].Predicted = classes[floats.MaxIdx(lists.Pick(row.Scores, columns))]
		}
	}
	return kept
}
