package score

import (
	"soundbite/internal/format/table"
	"soundbite/internal/model/prediction"
	"soundbite/stats"
)

// Decisions says how good a rule's decisions are. Its own figures are fractions.
type Decisions struct {
	prediction.Rule
	// Score counts each unit as one clip.
	Score *Score `json:"score"`
	// Diagnosis is nil unless there are units of the positive class and of the other.
	*Diagnosis
	// Units holds the decisions. It is not stored.
	Units prediction.Table `json:"-"`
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

// OfDecisions scores labelled units, which were decided at each fold's threshold. It returns nil if there are none.
func OfDecisions(r prediction.Rule, units prediction.Table, thresholds map[string]float64) *Decisions {
	if len(units.Rows) == 0 {
		return nil
	}
	d := &Decisions{Rule: r, Score: Pooled(units, nil), Units: units}
	if table.SameName(r.Unit, "speaker") {
		d.Score.HeldOut = "" // Each row's File is then its speaker, which makes no recording of it.
	}
	positive, scores, speakers := r.Cases(units)
	if positive == nil {
		return d
	}
	d.Diagnosis = &Diagnosis{Curve: stats.NewCurve(positive, scores), Thresholds: map[string]float64{}}
	d.AveragePrecision = d.Curve.AveragePrecision()
	d.AUC, d.AUCInterval = stats.AUC(positive, scores, speakers, CrossValidated(units))
	for _, unit := range units.Rows {
		d.Thresholds[unit.Fold] = thresholds[unit.Fold]
	}
	for _, class := range d.Score.ByClass[:2] {
		recall, interval := &d.Specificity, &d.SpecificityInterval
		if class.Name == r.Positive {
			recall, interval = &d.Sensitivity, &d.SensitivityInterval
		}
		*recall = class.Value / 100
		if class.Interval != nil {
			*interval = new(class.Interval.Times(0.01))
		}
	}
	return d
}
