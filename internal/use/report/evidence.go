package report

import (
	"fmt"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/use/report/figure"
)

// shortcutPanels gives the strata of the strongest shortcuts, and then every cue that was tried.
func shortcutPanels(run *record.Run) (panels []*panel) {
	const mostStratified, mostDrawn = 3, 15
	scored := run.Headline.Main()
	if scored == nil || len(run.Shortcuts) == 0 {
		return nil
	}
	var items []figure.Item
	for i, shortcut := range run.Shortcuts {
		item := groupItem(scored, score.Group{Name: shortcut.Name, Value: shortcut.Score, Interval: shortcut.Interval})
		item.Flagged = shortcut.Flagged
		if items = append(items, item); shortcut.Flagged && len(panels) < mostStratified {
			panels = append(panels, &panel{Name: fmt.Sprintf("strata%d-%s", i+1, fileSafe(shortcut.Name)), Title: "The model, within each " + shortcut.Name,
				Caption: remainderOf(shortcut, scored), Table: strataTable(shortcut, scored)})
		}
	}
	caption := "How well each predicts the label on the same folds, without the audio's content."
	if panels == nil {
		caption += " None is a shortcut."
	}
	return append([]*panel{{Name: "shortcuts", Title: "Other ways to the label", Caption: caption, Table: shortcutTable(run.Shortcuts, scored),
		chart: figure.Ranking{Width: figure.Half, Axis: headingOf(scored), Items: items[:min(mostDrawn, len(items))], Reference: chanceReference(scored)}}}, panels...)
}

func covariatePanel(run *record.Run) *panel {
	scored := run.Headline.Main()
	if scored == nil || run.Covariates == nil {
		return nil
	}
	return &panel{Name: "covariates", Title: "Covariates", Caption: covariateVerdict(run.Covariates, scored), Table: covariateTable(run.Covariates, scored),
		chart: groupChart(scored, covariateGroups(run.Covariates, scored), headingOf(scored), chanceReference(scored))}
}

func stressPanel(run *record.Run) *panel {
	scored := run.Headline.Main()
	if scored == nil || len(run.Stress) == 0 {
		return nil
	}
	return &panel{Name: "stress", Title: "Under degradation", Caption: "The held-out clips, degraded in each way.", Table: stressTable(run), telling: true,
		chart: groupChart(scored, run.Stress, headingOf(scored), headlineReference(run))}
}

func decisionPanels(d *score.Decisions) []*panel {
	const mostPoints = 500
	if d == nil {
		return nil
	}
	panels := []*panel{{Name: "decisions", Title: decisionTitle(d), Caption: decisionMethod(d), Wide: d.Diagnosis != nil, Table: decisionTable(d)}}
	if d.Diagnosis == nil || len(d.Curve) == 0 {
		return panels
	}
	roc, precision := []figure.Point{{}}, []figure.Point{{Y: d.Curve[0].Precision}}
	for _, cut := range thin(d.Curve, mostPoints) {
		roc = append(roc, figure.Point{X: 1 - cut.Specificity, Y: cut.Sensitivity})
		precision = append(precision, figure.Point{X: precision[len(precision)-1].X, Y: cut.Precision}, figure.Point{X: cut.Sensitivity, Y: cut.Precision})
	}
	return append(panels,
		&panel{Name: "roc", Title: "ROC curve", Caption: fmt.Sprintf("AUC %.3f. The dot is the decisions made; chance is the diagonal.", d.AUC), Table: curveTable(d.Diagnosis),
			chart: figure.Plot{XAxis: "1 - specificity", YAxis: "Sensitivity", Curves: [][]figure.Point{roc}, Shares: true, Diagonal: true,
				Cloud: []figure.Point{{X: 1 - d.Specificity, Y: d.Sensitivity}}}},
		&panel{Name: "precision-recall", Title: "Precision and recall of " + d.Positive, Caption: fmt.Sprintf("Average precision %.3f.", d.AveragePrecision),
			chart: figure.Plot{XAxis: "Recall", YAxis: "Precision", Curves: [][]figure.Point{precision}, Shares: true,
				Reference: figure.Reference{Name: "chance", Value: d.Curve[len(d.Curve)-1].Precision}}})
}

func reliabilityPanel(scored *score.Score) *panel {
	if scored.Calibration == nil {
		return nil
	}
	var points []figure.Point
	for _, bin := range scored.Calibration.Bins {
		if bin.Clips >= fewestDrawn {
			points = append(points, figure.Point{X: bin.Confidence, Y: bin.Accuracy})
		}
	}
	if points == nil {
		return nil
	}
	return &panel{Name: "reliability", Title: "Reliability of the probabilities", Table: calibrationTable(scored),
		Caption: fmt.Sprintf("Expected calibration error %.3f. Points below the line claim too much.", scored.Calibration.Error),
		chart: figure.Plot{XAxis: "Probability of the predicted class", YAxis: "Share that is right", Curves: [][]figure.Point{points}, Cloud: points,
			Shares: true, Diagonal: true}}
}
