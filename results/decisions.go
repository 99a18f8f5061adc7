package results

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/stats"
)

// DecisionsFile holds one row for each unit.
const DecisionsFile = "decisions.csv"

// Rule says how predictions of clips become decisions.
type Rule struct {
	// Unit is the column each of whose values gets one decision. Without it, each clip gets one.
	Unit string `json:"unit,omitempty"`
	// Positive is, of two classes, the one to detect. Without it, the likeliest class is decided on.
	Positive string `json:"positive,omitempty"`
	// Wanted is the sensitivity that the threshold is chosen for, or 0 for the best balanced accuracy.
	Wanted float64 `json:"wanted_sensitivity,omitempty"`
}

// Decisions says how good a rule's decisions are. Its own figures are fractions.
type Decisions struct {
	Rule
	// Score counts each unit as one clip.
	Score *Score `json:"score"`
	// Diagnosis is nil unless there are units of the positive class and of the other.
	*Diagnosis
	// Units holds the decisions. It is not stored.
	Units Predictions `json:"-"`
}

// Diagnosis is how well the positive class is told from the other.
type Diagnosis struct {
	AUC                 float64         `json:"auc"`
	AUCInterval         *stats.Interval `json:"auc_interval,omitempty"`
	AveragePrecision    float64         `json:"average_precision"`
	Sensitivity         float64         `json:"sensitivity"`
	SensitivityInterval *stats.Interval `json:"sensitivity_interval,omitempty"`
	Specificity         float64         `json:"specificity"`
	SpecificityInterval *stats.Interval `json:"specificity_interval,omitempty"`
	// Thresholds holds the one that each fold chose.
	Thresholds map[string]float64 `json:"thresholds"`
	// Curve is not stored.
	Curve stats.Curve `json:"-"`
}

// Decide returns a row for each unit, with the unit's name as File and the mean of its clips' scores, or numbers.
// The positive class is decided on if its score reaches the threshold of the unit's fold.
func (r Rule) Decide(p Predictions, threshold func(fold string) float64) Predictions {
	units := Predictions{Classes: p.Classes}
	names, clips := p.groupBy(func(row Prediction) string {
		// The test partition may use a name for another unit.
		return r.UnitOf(row) + "\x00" + strconv.FormatBool(row.Fold == TestFold)
	})
	for _, name := range names {
		first := clips[name].Rows[0]
		unit := Prediction{File: r.UnitOf(first), Speaker: first.Speaker, Fold: first.Fold}
		if labels := clips[name].labels(); len(labels) == 1 {
			unit.Label = labels[0]
		}
		heard := clips[name].where(func(row Prediction) bool { return row.Predicted != "" })
		switch {
		case len(heard.Rows) == 0:
		case len(p.Classes) == 0:
			_, numbers := heard.Numbers()
			unit.Predicted = strconv.FormatFloat(floats.Sum(numbers)/float64(len(numbers)), 'g', -1, 32)
		default:
			unit.Scores = heard.meanScores()
			unit.Predicted = r.Class(p.Classes, unit.Scores, threshold(unit.Fold))
		}
		units.Rows = append(units.Rows, unit)
	}
	return units
}

// UnitOf names a row's unit. A clip whose cell is empty is a unit of its own.
func (r Rule) UnitOf(row Prediction) string {
	if r.Unit == "" {
		return row.Clip()
	}
	if table.SameName(r.Unit, "speaker") { // which --group may have taken from other columns
		return cmp.Or(row.Speaker, row.Clip())
	}
	return cmp.Or(row.column(r.Unit), row.Clip())
}

// meanScores rounds as the file does, so that the file gives the same ranks.
func (p Predictions) meanScores() []float64 {
	sums := make([]float64, len(p.Classes))
	for _, row := range p.Rows {
		floats.Add(sums, row.Scores)
	}
	return lists.Map(sums, func(sum float64) float64 { return float64(float32(sum / float64(len(p.Rows)))) })
}

// Class returns the class that some scores decide for.
func (r Rule) Class(classes []string, scores []float64, threshold float64) string {
	positive := slices.Index(classes, r.Positive)
	switch {
	case positive < 0:
		return classes[floats.MaxIdx(scores)]
	case scores[positive] >= threshold:
		return r.Positive
	}
	return classes[1-positive]
}

// Threshold is chosen on the units of held-out predictions. It is one half if they lack a class.
func (r Rule) Threshold(heldOut Predictions) float64 {
	const even = 0.5
	positive, scores, _ := r.cases(r.Decide(heldOut, func(string) float64 { return even }))
	if positive == nil {
		return even
	}
	return stats.Threshold(positive, scores, r.Wanted)
}

// cases returns nothing unless both classes are among the units.
func (r Rule) cases(units Predictions) (positive []bool, scores []float64, speakers []string) {
	column := slices.Index(units.Classes, r.Positive)
	for _, unit := range units.Rows {
		if column >= 0 && slices.Contains(units.Classes, unit.Label) && unit.Predicted != "" {
			positive, scores, speakers = append(positive, unit.Label == r.Positive), append(scores, unit.Scores[column]), append(speakers, unit.Speaker)
		}
	}
	if !slices.Contains(positive, true) || !slices.Contains(positive, false) {
		return nil, nil, nil
	}
	return positive, scores, speakers
}

// Score scores labelled units, which were decided at each fold's threshold. It returns nil if there are none.
func (r Rule) Score(units Predictions, thresholds map[string]float64) *Decisions {
	if len(units.Rows) == 0 {
		return nil
	}
	d := &Decisions{Rule: r, Score: units.score(nil), Units: units}
	positive, scores, speakers := r.cases(units)
	if positive == nil {
		return d
	}
	d.Diagnosis = &Diagnosis{Curve: stats.NewCurve(positive, scores), Thresholds: map[string]float64{}}
	d.AveragePrecision = d.Curve.AveragePrecision()
	d.AUC, d.AUCInterval = stats.AUC(positive, scores, speakers)
	for _, unit := range units.Rows {
		d.Thresholds[unit.Fold] = thresholds[unit.Fold]
	}
	for _, class := range d.Score.ByClass[:2] {
		recall, interval := &d.Specificity, &d.SpecificityInterval
		if class.Name == r.Positive {
			recall, interval = &d.Sensitivity, &d.SensitivityInterval
		}
		if *recall = class.Value / 100; class.Interval != nil {
			*interval = new(class.Interval.Times(0.01))
		}
	}
	return d
}

// WriteDecisions writes what Rule.Decide returned: unit, label, predicted and the scores.
func (p Predictions) WriteDecisions(w io.Writer) error {
	names := p.scoreNames()
	return table.Write(w, append([]string{"unit", "label", "predicted"}, names...), lists.Map(p.Rows, func(unit Prediction) []string {
		return append([]string{unit.File, unit.Label, unit.Predicted}, unit.scoreTexts(len(names))...)
	}))
}

// Title says what was decided on.
func (d *Decisions) Title() string {
	return fmt.Sprintf("One decision for each %s, %d in all", cmp.Or(d.Unit, "clip"), d.Score.Clips)
}

// Table lists the figures of the decisions.
func (d *Decisions) Table() Table {
	s := d.Score
	t := Table{Header: []string{d.Title(), "Value", "95% interval"}, TextColumns: 1, Rows: [][]string{{s.Heading(), s.Format(s.Value), s.Range()}}}
	if s.Regression != nil {
		t.Rows = append(t.Rows, []string{"Mean absolute error", significant(s.Regression.MeanError), ""})
	} else {
		t.Rows = append(t.Rows, []string{"Accuracy %", s.Format(s.Accuracy), ""}, []string{"Accuracy of the majority class %", s.Format(s.Majority()), ""})
	}
	if d.Diagnosis != nil {
		for _, class := range s.ByClass[:2] {
			name := map[bool]string{true: "Sensitivity %", false: "Specificity %"}[class.Name == d.Positive]
			t.Rows = append(t.Rows, []string{wording.Remarked(name, class.Name), s.Format(class.Value), s.span(class.Interval)})
		}
		t.Rows = append(t.Rows, []string{"AUC", fixed(d.AUC, 3), d.AUCRange()}, []string{"Average precision", fixed(d.AveragePrecision, 3), ""})
	}
	return t.withoutEmptyColumns()
}

// AUCRange writes the AUC's interval, or nothing if there is none.
func (d *Diagnosis) AUCRange() string { return new(Score).span(d.AUCInterval) }

// Method says how the threshold was chosen, or is empty if there is none.
func (d *Decisions) Method() string {
	if d.Diagnosis == nil {
		return ""
	}
	aim := "the best balanced accuracy"
	if d.Wanted > 0 {
		aim = fmt.Sprintf("a sensitivity of %.4g%%", 100*d.Wanted)
	}
	thresholds := slices.Sorted(maps.Values(d.Thresholds))
	ends := slices.Compact([]string{fixed(thresholds[0], 2), fixed(thresholds[len(thresholds)-1], 2)})
	return fmt.Sprintf("The threshold on the score of %s (%s) was chosen for %s, on each fold's training speakers.",
		d.Positive, strings.Join(ends, " to "), aim)
}

// CurveTable lists the points of the ROC curve and of that of precision and recall.
func (d *Diagnosis) CurveTable() Table {
	return Table{Header: []string{"Threshold", "Sensitivity", "Specificity", "Precision"}, Rows: lists.Map(d.Curve, func(cut stats.Cut) []string {
		return []string{significant(cut.Threshold), fixed(cut.Sensitivity, 4), fixed(cut.Specificity, 4), fixed(cut.Precision, 4)}
	})}
}
