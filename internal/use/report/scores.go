package report

import (
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
)

// scorePanels looks into a score.
func scorePanels(s *score.Score) []layout.Panel {
	panels := []layout.Panel{confusionPanel(s), classPanel(s)}
	if len(s.BySpeaker) > 1 && len(s.BySpeaker) < s.Clips {
		panels = append(panels, groupPanel(s, "speakers", s.HeldOut.Singular(), s.BySpeaker))
	}
	for i, by := range s.ByColumn {
		name := fmt.Sprintf("column%d-%s", i+1, fileSafe(by.Column))
		panel := groupPanel(s, name, columnName(by.Column, s.HeldOut), by.Groups)
		panel.Printed = true
		panels = append(panels, panel)
	}
	return append(panels, reliabilityPanel(s), metricsPanel(s))
}

// scoreNotes says what the labels do to a score.
func scoreNotes(s *score.Score) []string {
	m := metricOf(s)
	notes := slices.Concat(
		listNote(s.Unknown, "The system was not trained on %s: each counts in the UAR with a recall of 0. "+
			"Rename such labels with --map, or leave them out with --where."),
		listNote(s.Absent, "No scored clip is labelled %s, so every such prediction counts as wrong."),
	)
	if shared := s.Shared; shared != nil {
		notes = append(notes, fmt.Sprintf("On the classes that both sides have (%s): %s, %s.",
			shared.Name, m.phrase(shared.Value, shared.Interval), wording.Counted(shared.Clips, "clip")))
	}
	if len(s.Confined) > 0 {
		most := score.Percent(len(s.ByClass)-len(s.Confined)-len(s.Unknown), len(s.ByClass))
		notes = append(notes, fmt.Sprintf("Only one %s, or one fold, has %s. A class cannot be learnt while all its "+
			"clips are held out, so the UAR cannot pass %s%%. Add %s, or merge or leave out the class with --map or --where.",
			s.HeldOut.Singular(), wording.Listed(s.Confined), m.number(most), s.HeldOut.Plural()))
	}
	if s.Unanswered > 0 {
		notes = append(notes, "There is no prediction for "+wording.Counted(s.Unanswered, "clip")+
			", which counts against the score (see the column note).")
	}
	for class, name := range s.Classes {
		if s.PredictedAs(class) == s.Clips && len(s.ByClass) > 1 {
			notes = append(notes, "Every clip is predicted as "+name+".")
		}
	}
	return notes
}

func metricsPanel(s *score.Score) layout.Panel {
	m, t := metricOf(s), layout.NewTable("Metric", "Value")
	add := func(name string, value layout.Number) { t.Add(layout.Text(name), value) }
	add(m.heading(), m.number(s.Value))
	if fit := s.Regression; fit != nil {
		add("Correlation", layout.Fixed(fit.Correlation, 3))
		add("R² (squared correlation)", layout.Fixed(fit.R2, 3))
		add("Coefficient of determination", layout.Fixed(fit.Determination, 3))
		add("Mean absolute error", layout.Significant(fit.MeanError, 4))
		add("Relative absolute error %", layout.Fixed(100*fit.RelativeError, 1))
	} else {
		add("Accuracy %", m.number(s.Accuracy))
		add("Accuracy of the majority class %", m.number(s.Majority()))
		add("Chance UAR %", m.number(s.Chance()))
	}
	if s.Calibration != nil {
		add("Expected calibration error", layout.Fixed(s.Calibration.Error, 3))
	}
	caption := "Pooled over " + s.Size() + "."
	return layout.Panel{Name: "metrics", Title: "All metrics", Caption: caption, Table: t, Printed: true}
}

func confusionPanel(s *score.Score) layout.Panel {
	// In a terminal a wider matrix would wrap. The table of classes still names the commonest confusions.
	const mostPrinted = 20
	p := layout.Panel{
		Name: "confusion", Title: "Confusion matrix", Caption: "Clips, shaded by their share of the true class.",
		Table:   layout.Table{Header: append([]string{"True / predicted"}, s.Classes...), Matrix: true},
		Printed: len(s.Classes) <= mostPrinted,
	}
	for class, counts := range s.Confusion {
		cells := lists.Map(counts, func(count int) layout.Cell { return layout.Count(count) })
		p.Table.Add(append([]layout.Cell{layout.Text(s.Classes[class])}, cells...)...)
	}
	if len(s.Classes) > 0 {
		chart := figure.Confusion{Classes: s.Classes, Counts: s.Confusion}
		p.Chart, p.Wide = chart, chart.Width() == figure.Full
	}
	return p
}

func classPanel(s *score.Score) layout.Panel {
	m := metricOf(s)
	t := layout.NewTable("Class", "Most often taken for", "Clips", "Precision %", "Recall %", intervalHeading)
	for _, group := range s.ByClass {
		class := slices.Index(s.Classes, group.Name)
		precision := score.Percent(s.Confusion[class][class], s.PredictedAs(class))
		t.Add(layout.Text(group.Name), commonestMistakes(s, class), layout.Count(group.Clips),
			m.number(precision), m.number(group.Value), m.interval(group.Interval))
	}
	return layout.Panel{
		Name: "classes", Title: "By class", Caption: "UAR is the mean of these recalls." + undrawn(s.ByClass),
		Table: t, Chart: groupChart(m, s.ByClass, "Recall %", m.reference("chance", s.Chance())),
		Printed: true, Telling: true,
	}
}

// commonestMistakes names the class that another is most often taken for, and any that tie with it.
func commonestMistakes(s *score.Score, class int) layout.Text {
	const mostNamed = 3
	wrong := slices.Clone(s.Confusion[class])
	wrong[class] = 0
	most := slices.Max(wrong)
	var tied []string
	for other, count := range wrong {
		if count == most {
			tied = append(tied, s.Classes[other])
		}
	}
	switch {
	case most == 0:
		return ""
	case len(tied) == 1:
		return layout.Text(fmt.Sprintf("%s (%d)", tied[0], most))
	case len(tied) > mostNamed:
		return layout.Text(fmt.Sprintf("%d classes (%d each)", len(tied), most))
	}
	return layout.Text(fmt.Sprintf("%s (%d each)", strings.Join(tied, ", "), most))
}

func reliabilityPanel(s *score.Score) layout.Panel {
	if s.Calibration == nil {
		return layout.Panel{}
	}
	t := layout.NewTable("Mean probability", "Share that is right", "Clips")
	var points []figure.Point
	for _, bin := range s.Calibration.Bins {
		t.Add(layout.Fixed(bin.Confidence, 3), layout.Fixed(bin.Accuracy, 3), layout.Count(bin.Clips))
		if bin.Clips >= fewestDrawn {
			points = append(points, figure.Point{X: bin.Confidence, Y: bin.Accuracy})
		}
	}
	if points == nil {
		return layout.Panel{}
	}
	return layout.Panel{
		Name: "reliability", Title: "Reliability of the probabilities", Table: t,
		Caption: fmt.Sprintf("Expected calibration error %.3f. Points below the line claim too much.", s.Calibration.Error),
		Chart: figure.Plot{
			XAxis: "Probability of the predicted class", YAxis: "Share that is right", Shares: true, Diagonal: true,
			Curves: [][]figure.Point{points}, Cloud: points,
		},
	}
}
