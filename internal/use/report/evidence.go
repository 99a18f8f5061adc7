package report

import (
	"fmt"

	"soundbite/internal/use/report/figure"
	"soundbite/results"
)

// shortcutPanels gives the strata of the strongest shortcuts, and then every cue that was tried.
func shortcutPanels(run *results.Run) (panels []*panel) {
	const mostStratified, mostDrawn = 3, 15
	score := run.Headline.Main()
	if score == nil || len(run.Shortcuts) == 0 {
		return nil
	}
	var items []figure.Item
	for i, shortcut := range run.Shortcuts {
		item := groupItem(score, results.Group{Name: shortcut.Name, Value: shortcut.Score, Interval: shortcut.Interval})
		item.Flagged = shortcut.Flagged
		if items = append(items, item); shortcut.Flagged && len(panels) < mostStratified {
			panels = append(panels, &panel{Name: fmt.Sprintf("strata%d-%s", i+1, fileSafe(shortcut.Name)), Title: "The model, within each " + shortcut.Name,
				Caption: shortcut.Remainder(score), Table: shortcut.StrataTable(score)})
		}
	}
	caption := "How well each predicts the label on the same folds, without the audio's content."
	if panels == nil {
		caption += " None is a shortcut."
	}
	return append([]*panel{{Name: "shortcuts", Title: "Other ways to the label", Caption: caption, Table: run.Shortcuts.Table(score),
		chart: figure.Ranking{Width: figure.Half, Axis: score.Heading(), Items: items[:min(mostDrawn, len(items))], Reference: chanceReference(score)}}}, panels...)
}

func covariatePanel(run *results.Run) *panel {
	score := run.Headline.Main()
	if score == nil || run.Covariates == nil {
		return nil
	}
	return &panel{Name: "covariates", Title: "Covariates", Caption: run.Covariates.Verdict(score), Table: run.Covariates.Table(score),
		chart: groupChart(score, run.Covariates.Groups(score), score.Heading(), chanceReference(score))}
}

func stressPanel(run *results.Run) *panel {
	score := run.Headline.Main()
	if score == nil || len(run.Stress) == 0 {
		return nil
	}
	return &panel{Name: "stress", Title: "Under degradation", Caption: "The held-out clips, degraded in each way.", Table: run.StressTable(), telling: true,
		chart: groupChart(score, run.Stress, score.Heading(), headlineReference(run))}
}

func decisionPanels(d *results.Decisions) []*panel {
	const mostPoints = 500
	if d == nil {
		return nil
	}
	panels := []*panel{{Name: "decisions", Title: d.Title(), Caption: d.Method(), Wide: d.Diagnosis != nil, Table: d.Table()}}
	if d.Diagnosis == nil || len(d.Curve) == 0 {
		return panels
	}
	roc, precision := []figure.Point{{}}, []figure.Point{{Y: d.Curve[0].Precision}}
	for _, cut := range thin(d.Curve, mostPoints) {
		roc = append(roc, figure.Point{X: 1 - cut.Specificity, Y: cut.Sensitivity})
		precision = append(precision, figure.Point{X: precision[len(precision)-1].X, Y: cut.Precision}, figure.Point{X: cut.Sensitivity, Y: cut.Precision})
	}
	return append(panels,
		&panel{Name: "roc", Title: "ROC curve", Caption: fmt.Sprintf("AUC %.3f. The dot is the decisions made; chance is the diagonal.", d.AUC), Table: d.CurveTable(),
			chart: figure.Plot{XAxis: "1 - specificity", YAxis: "Sensitivity", Curves: [][]figure.Point{roc}, Shares: true, Diagonal: true,
				Cloud: []figure.Point{{X: 1 - d.Specificity, Y: d.Sensitivity}}}},
		&panel{Name: "precision-recall", Title: "Precision and recall of " + d.Positive, Caption: fmt.Sprintf("Average precision %.3f.", d.AveragePrecision),
			chart: figure.Plot{XAxis: "Recall", YAxis: "Precision", Curves: [][]figure.Point{precision}, Shares: true,
				Reference: figure.Reference{Name: "chance", Value: d.Curve[len(d.Curve)-1].Precision}}})
}

func reliabilityPanel(score *results.Score) *panel {
	if score.Calibration == nil {
		return nil
	}
	var points []figure.Point
	for _, bin := range score.Calibration.Bins {
		if bin.Clips >= fewestDrawn {
			points = append(points, figure.Point{X: bin.Confidence, Y: bin.Accuracy})
		}
	}
	if points == nil {
		return nil
	}
	return &panel{Name: "reliability", Title: "Reliability of the probabilities", Table: score.CalibrationTable(),
		Caption: fmt.Sprintf("Expected calibration error %.3f. Points below the line claim too much.", score.Calibration.Error),
		chart: figure.Plot{XAxis: "Probability of the predicted class", YAxis: "Share that is right", Curves: [][]figure.Point{points}, Cloud: points,
			Shares: true, Diagonal: true}}
}
