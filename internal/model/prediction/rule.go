package prediction

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// Rule says how predictions of clips become decisions.
type Rule struct {
	// Unit is the column each of whose values gets one decision. Without it, each clip gets one.
	Unit string `json:"unit,omitempty"`
	// Positive is, of two classes, the one to detect. Without it, the likeliest class is decided on.
	Positive string `json:"positive,omitempty"`
	// Wanted is the sensitivity that the threshold is chosen for, or 0 for the best balanced accuracy.
	Wanted float64 `json:"wanted_sensitivity,omitempty"`
}

// Decide returns a row for each unit, with the unit's name as File and the mean of its clips' scores, or numbers.
// The positive class is decided on if its score reaches the threshold of the unit's fold.
func (r Rule) Decide(p Table, threshold func(fold string) float64) Table {
	units := Table{Classes: p.Classes}
	names, clips := p.GroupBy(func(row Row) string {
		// The test partition may use a name for another unit.
		return r.UnitOf(row) + "\x00" + strconv.FormatBool(row.Fold == TestFold)
	})
	for _, name := range names {
		first := clips[name].Rows[0]
		unit := Row{File: r.UnitOf(first), Speaker: first.Speaker, Fold: first.Fold}
		if labels := clips[name].Labels(); len(labels) == 1 {
			unit.Label = labels[0]
		}
		heard := clips[name].Where(func(row Row) bool { return row.Predicted != "" })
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
func (r Rule) UnitOf(row Row) string {
	if r.Unit == "" {
		return row.Clip()
	}
	if table.SameName(r.Unit, "speaker") { // which --group may have taken from other columns
		return cmp.Or(row.Speaker, row.Clip())
	}
	return cmp.Or(row.Column(r.Unit), row.Clip())
}

// meanScores rounds as the file does, so that the file gives the same ranks.
func (p Table) meanScores() []float64 {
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

// IsBackground reports whether a class has a name that annotators and detectors give to the time between events.
func IsBackground(class string) bool {
	return slices.Contains([]string{"other", "background", "none", "silence", "no signal"}, table.Loose(class))
}

// Threshold is chosen on the units of held-out predictions. It is one half if they lack a class.
func (r Rule) Threshold(heldOut Table) float64 {
	const even = 0.5
	positive, scores, _ := r.Cases(r.Decide(heldOut, func(string) float64 { return even }))
	if positive == nil {
		return even
	}
	return stats.Threshold(positive, scores, r.Wanted)
}

// Cases lists the labelled and answered units. It returns nothing unless both classes are among the units.
func (r Rule) Cases(units Table) (positive []bool, scores []float64, speakers []string) {
	column := slices.Index(units.Classes, r.Positive)
	for _, unit := range units.Rows {
		if column >= 0 && slices.Contains(units.Classes, unit.Label) && unit.Predicted != "" {
			positive = append(positive, unit.Label == r.Positive)
			scores = append(scores, unit.Scores[column])
			speakers = append(speakers, unit.Speaker)
		}
	}
	if !slices.Contains(positive, true) || !slices.Contains(positive, false) {
		return nil, nil, nil
	}
	return positive, scores, speakers
}

// WriteDecisions writes what Rule.Decide returned: unit, label, predicted and the scores.
func (p Table) WriteDecisions(w io.Writer) error {
	names := p.scoreNames()
	header := append([]string{"unit", "label", "predicted"}, names...)
	return table.Write(w, header, lists.Map(p.Rows, func(unit Row) []string {
		return append([]string{unit.File, unit.Label, unit.Predicted}, unit.scoreTexts(len(names))...)
	}))
}
