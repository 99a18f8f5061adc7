package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
)

// unitName is what each decision is about.
func unitName(d *score.Decisions) string { return columnName(cmp.Or(d.Unit, "clip"), d.Score.HeldOut) }

func decisionTitle(d *score.Decisions) string { return "one decision for each " + unitName(d) }

// recallName is what a class's recall is called in a diagnosis.
func recallName(d *score.Decisions, class string) string {
	if class == d.Positive {
		return "Sensitivity"
	}
	return "Specificity"
}

// shares writes fractions, as the concordance is written.
var shares = metric{uar: false}

func decisionFindings(d *score.Decisions) (all []layout.Finding) {
	if d == nil {
		return nil
	}
	by := "by " + unitName(d)
	if d.Unit != "" {
		all = append(all, scoreTile(by, d.Score, wording.Counted(d.Score.Clips, "decision")))
	}
	if d.Diagnosis == nil {
		return all
	}
	all = append(all, layout.Finding{
		Title: "AUC, " + by, Value: shares.number(d.AUC).String(), Details: intervalDetail(shares.interval(d.AUCInterval)),
	})
	m := metricOf(d.Score)
	for _, class := range diagnosed(d) {
		all = append(all, layout.Finding{
			Title: recallName(d, class.Name) + ", " + by, Value: m.number(class.Value).String(), Unit: "%",
			Details: append(intervalDetail(m.interval(class.Interval)),
				fmt.Sprintf("of %d labelled %s", class.Clips, class.Name)),
		})
	}
	return all
}

// diagnosed returns the recalls of the two classes.
func diagnosed(d *score.Decisions) []score.Group {
	return d.Score.ByClass[:min(2, len(d.Score.ByClass))]
}

func decisionPanels(d *score.Decisions) []layout.Panel {
	confusion := confusionPanel(d.Score)
	confusion.Name, confusion.Title = "decision-confusion", "The decisions"
	confusion.Caption = "One for each " + unitName(d) + ", shaded by their share of the true class."
	confusion.Table.Header[0] = "True / decided, by " + unitName(d)

	panels := []layout.Panel{decisionMetricsPanel(d), confusion}
	if d.Diagnosis != nil && len(d.Curve) > 0 {
		panels = append(panels, curvePanels(d)...)
	}
	if d.Unit != "" {
		panels = append(panels, unitPanel(d))
		for i := range panels {
			panels[i].Counts = "each " + unitName(d) + " once"
		}
	}
	return panels
}

func decisionMetricsPanel(d *score.Decisions) layout.Panel {
	s, m := d.Score, metricOf(d.Score)
	title := fmt.Sprintf("%s, %d in all", capitalised(decisionTitle(d)), s.Clips)
	t := layout.NewTable(title, "Value", intervalHeading)
	t.Add(layout.Text(m.heading()), m.number(s.Value), m.interval(s.Interval))
	if s.Regression != nil {
		t.Add(layout.Text("Mean absolute error"), layout.Significant(s.Regression.MeanError, 4))
	} else {
		t.Add(layout.Text("Accuracy %"), m.number(s.Accuracy))
		t.Add(layout.Text("Accuracy of the majority class %"), m.number(s.Majority()))
	}
	var lines []string
	if d.Diagnosis != nil {
		for _, class := range diagnosed(d) {
			name := wording.Remarked(recallName(d, class.Name)+" %", class.Name)
			t.Add(layout.Text(name), m.number(class.Value), m.interval(class.Interval))
		}
		t.Add(layout.Text("AUC"), shares.number(d.AUC), shares.interval(d.AUCInterval))
		t.Add(layout.Text("Average precision"), shares.number(d.AveragePrecision))
		lines = []string{thresholdMethod(d)}
	}
	return layout.Panel{Name: "decisions", Title: "The decisions' scores", Table: t, Lines: lines, Printed: true}
}

func thresholdMethod(d *score.Decisions) string {
	aim := "the best balanced accuracy"
	if d.Wanted > 0 {
		aim = fmt.Sprintf("a sensitivity of %.4g%%", 100*d.Wanted)
	}
	var ends []string
	for _, threshold := range thin(slices.Sorted(maps.Values(d.Thresholds)), 2) {
		ends = lists.AppendNew(ends, wording.Fixed(threshold, 2))
	}
	return fmt.Sprintf("The threshold on the score of %s (%s) was chosen for %s, on each fold's training %s.",
		d.Positive, strings.Join(ends, " to "), aim, d.Score.HeldOut.Plural())
}

func curvePanels(d *score.Decisions) []layout.Panel {
	const mostPoints = 500
	t := layout.NewTable("Threshold", "Sensitivity", "Specificity", "Precision")
	for _, cut := range d.Curve {
		t.Add(layout.Significant(cut.Threshold, 4),
			layout.Fixed(cut.Sensitivity, 4), layout.Fixed(cut.Specificity, 4), layout.Fixed(cut.Precision, 4))
	}
	roc, precision := []figure.Point{{}}, []figure.Point{{Y: d.Curve[0].Precision}}
	for _, cut := range thin(d.Curve, mostPoints) {
		roc = append(roc, figure.Point{X: 1 - cut.Specificity, Y: cut.Sensitivity})
		step := figure.Point{X: precision[len(precision)-1].X, Y: cut.Precision}
		precision = append(precision, step, figure.Point{X: cut.Sensitivity, Y: cut.Precision})
	}
	return []layout.Panel{{
		Name: "roc", Title: "ROC curve", Table: t,
		Caption: fmt.Sprintf("AUC %.3f. The dot is the decisions made; chance is the diagonal.", d.AUC),
		Chart: figure.Plot{
			XAxis: "1 - specificity", YAxis: "Sensitivity", Shares: true, Diagonal: true,
			Curves: [][]figure.Point{roc}, Cloud: []figure.Point{{X: 1 - d.Specificity, Y: d.Sensitivity}},
		},
	}, {
		Name: "precision-recall", Title: "Precision and recall of " + d.Positive,
		Caption: fmt.Sprintf("Average precision %.3f.", d.AveragePrecision),
		Chart: figure.Plot{
			XAxis: "Recall", YAxis: "Precision", Shares: true, Curves: [][]figure.Point{precision},
			Reference: figure.Reference{Name: "chance", Value: d.Curve[len(d.Curve)-1].Precision},
		},
	}}
}

// unitPanel lists the decisions, with the wrong ones first.
func unitPanel(d *score.Decisions) layout.Panel {
	units, positive := d.Units, slices.Index(d.Units.Classes, d.Positive)
	isWrong := func(unit prediction.Row) bool { return !unit.Right() }
	t := layout.NewTable(unitName(d), "Label", "Decision", "Score of "+d.Positive)
	for _, unit := range slices.Concat(units.Where(isWrong).Rows, units.Where(prediction.Row.Right).Rows) {
		cells := []layout.Cell{layout.Text(unit.File), outcome(units, unit.Label), outcome(units, unit.Predicted)}
		if positive >= 0 && unit.Scores != nil {
			cells = append(cells, shares.number(unit.Scores[positive]))
		}
		t.Add(cells...)
	}
	return layout.Panel{
		Name: "units", Title: "Each " + unitName(d), Table: t, Wide: true,
		Caption: "Decided on the mean of its clips' scores. The wrong decisions come first.",
	}
}
