package score

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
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

// Significance is the level below which a p-value counts as a finding.
const Significance = 0.05

// Score says how good some predictions are, pooled over their labelled rows.
type Score struct {
	Metric string `json:"metric"`
	// Value is the figure to maximise.
	Value float64 `json:"value"`
	// Interval is Value's, from the differences between speakers. It is nil if there is only one.
	Interval *stats.Interval `json:"interval,omitempty"`
	Clips    int             `json:"clips"`
	// HeldOut says what BySpeaker lists.
	HeldOut HeldOut `json:"held_out,omitempty"`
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

// Of scores the held-out speakers' rows and the test partition's, also by each column named.
// A part without labelled rows has a nil score.
func Of(p prediction.Table, by []string) (heldOut, test *Score) {
	heldOutRows, testRows := p.Labelled()
	return Pooled(heldOutRows, by), Pooled(testRows, by)
}

// Pooled scores rows that all have labels, whatever their folds. It is nil if there are none.
func Pooled(p prediction.Table, by []string) *Score {
	if len(p.Rows) == 0 {
		return nil
	}
	p, unanswered := Answered(p)
	m := NewMetric(p)
	whole := m.Group("", p)
	score := &Score{
		Metric: Concordance, Value: whole.Value, Interval: whole.Interval, Regression: whole.Regression,
		Clips: whole.Clips, Unanswered: unanswered,
		HeldOut: HeldOutOf(p.Rows), BySpeaker: m.groups(p.GroupBy(prediction.BySpeaker)),
	}
	if len(m.Classes) > 0 {
		score.countClasses(m, p)
	}
	for _, column := range by {
		groups := ReadColumn(p.Cells(column)).Groups()
		score.ByColumn = append(score.ByColumn, Breakdown{column, m.groups(InOrder(groups), p.Split(groups))})
	}
	return score
}

// Named returns the score's main figures under a name.
func (s *Score) Named(name string) Group {
	return Group{Name: name, Clips: s.Clips, Value: s.Value, Interval: s.Interval, Regression: s.Regression}
}

// Answered counts the rows without a prediction and, in a regression, gives them the mean of the others.
func Answered(p prediction.Table) (filled prediction.Table, unanswered int) {
	given := p.Where(func(row prediction.Row) bool { return row.Predicted != "" })
	unanswered = len(p.Rows) - len(given.Rows)
	if unanswered == 0 || len(p.Classes) > 0 {
		return p, unanswered
	}
	_, predicted := given.Numbers()
	mean := prediction.NumberText(floats.Sum(predicted) / float64(max(1, len(predicted))))
	p.Rows = slices.Clone(p.Rows)
	for i, row := range p.Rows {
		p.Rows[i].Predicted = cmp.Or(row.Predicted, mean)
	}
	return p, unanswered
}

func (s *Score) countClasses(m Metric, p prediction.Table) {
	truth, predicted := m.indices(p)
	s.Metric, s.Classes = UAR, m.Classes
	s.Unknown, s.Confined = append(s.Unknown, m.Classes[len(p.Classes):]...), confinedClasses(p)
	s.Confusion = stats.Confusion(truth, predicted, len(m.Classes))
	s.Accuracy = Percent(len(p.Where(prediction.Row.Right).Rows), s.Clips)
	s.Calibration = calibration(p)
	var shared []string
	_, byClass := p.GroupBy(prediction.ByLabel)
	for i, class := range m.Classes {
		own, present := byClass[class]
		if present {
			s.ByClass = append(s.ByClass, m.Group(class, own))
		}
		if known := i < len(p.Classes); known && present {
			shared = append(shared, class)
		} else if known {
			s.Absent = append(s.Absent, class)
		}
	}
	if 1 < len(shared) && len(shared) < len(m.Classes) {
		s.Shared = new(m.Group(strings.Join(shared, ", "), among(p, shared)))
	}
}

func calibration(p prediction.Table) *stats.Calibration {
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
		right = append(right, p.Classes[likeliest] == row.Label)
		confidence = append(confidence, min(1, row.Scores[likeliest]))
	}
	if right == nil {
		return nil
	}
	return new(stats.Reliability(right, confidence))
}

// among keeps the rows of some classes and, where there are scores, predicts the likeliest of those classes.
func among(p prediction.Table, classes []string) prediction.Table {
	kept := p.Where(func(row prediction.Row) bool { return slices.Contains(classes, row.Label) })
	columns := lists.Map(classes, func(class string) int { return slices.Index(p.Classes, class) })
	for i, row := range kept.Rows {
		if len(row.Scores) > 0 && row.Predicted != "" && !slices.Contains(classes, row.Predicted) {
			kept.Rows[i].Predicted = classes[floats.MaxIdx(lists.Pick(row.Scores, columns))]
		}
	}
	return kept
}

// Size says how many clips and speakers were scored.
func (s *Score) Size() string {
	if len(s.BySpeaker) == 1 && s.BySpeaker[0].Name == "" {
		return wording.Counted(s.Clips, "clip") + " without speaker ids"
	}
	return wording.Counted(s.Clips, "clip") + " of " + s.HeldOut.Counted(len(s.BySpeaker))
}

// PredictedAs counts the clips that were predicted as one of the Classes.
func (s *Score) PredictedAs(class int) (clips int) {
	for _, row := range s.Confusion {
		clips += row[class]
	}
	return clips
}

// Chance is the value that guessing would reach.
func (s *Score) Chance() float64 {
	if len(s.ByClass) == 0 {
		return 0
	}
	return Percent(1, len(s.ByClass))
}

// Majority is the accuracy of always predicting the commonest class, in percent.
func (s *Score) Majority() (accuracy float64) {
	for _, class := range s.ByClass {
		accuracy = max(accuracy, Percent(class.Clips, s.Clips))
	}
	return accuracy
}
