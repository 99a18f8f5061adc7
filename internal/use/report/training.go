package report

import (
	"cmp"
	"strconv"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
)

// predictivePanel lists the features that follow a numeric target most closely.
func predictivePanel(run *record.Run) layout.Panel {
	const shown = 15
	if len(run.Predictive) == 0 {
		return layout.Panel{}
	}
	t := layout.NewTable("Feature", "R²")
	chart := figure.Ranking{Width: figure.Full, Axis: "R² with the label", Bars: true}
	for i, feature := range run.Predictive {
		t.Add(layout.Text(feature.Feature), shares.number(feature.R2))
		if i < shown {
			chart.Items = append(chart.Items, shares.item(score.Group{Name: feature.Feature, Value: feature.R2}))
		}
	}
	return layout.Panel{
		Name: "predictive-features", Title: "The most predictive features", Table: t, Chart: chart, Printed: true, Wide: true,
		Caption: "Each feature on its own. This describes the corpus; it is not a held-out score.",
	}
}

func lossPanel(system record.System) layout.Panel {
	const mostCurves, mostEpochs = 30, 200
	chart := figure.Plot{XAxis: "Epoch", YAxis: "Mean training loss"}
	for _, losses := range system.Losses {
		var curve []figure.Point
		for epoch, loss := range losses {
			curve = append(curve, figure.Point{X: float64(epoch + 1), Y: loss})
		}
		if len(curve) > 1 {
			chart.Curves = append(chart.Curves, thin(curve, mostEpochs))
		}
	}
	if chart.Curves == nil {
		return layout.Panel{}
	}
	caption := "One curve a fold."
	if len(chart.Curves) > mostCurves {
		caption = "One curve for each of " + strconv.Itoa(mostCurves) + " evenly spaced folds."
	}
	chart.Curves = thin(chart.Curves, mostCurves)
	return layout.Panel{Name: "training", Title: "Training curves", Caption: caption, Chart: chart}
}

func seedPanel(system record.System) layout.Panel {
	if spreadOf(system) == "" {
		return layout.Panel{}
	}
	m := metricOf(system.Main())
	t := layout.NewTable("Repeat", m.heading())
	chart := figure.Ranking{Width: figure.Half, Axis: m.heading()}
	for i, value := range system.Seeds {
		chart.Items = append(chart.Items, m.item(score.Group{Name: "repeat " + strconv.Itoa(i+1), Value: value}))
		t.Add(layout.Count(i+1), m.number(value))
	}
	return layout.Panel{
		Name: "seeds", Title: "Spread over seeds", Table: t, Chart: chart,
		Caption: "The same run with other seeds: " + spreadOf(system) + ", mean and standard deviation.",
	}
}

func choicePanel(run *record.Run) layout.Panel {
	titles := map[string]string{}
	for _, system := range run.Systems {
		titles[system.Name] = systemTitle(system)
	}
	var choices []string
	for _, choice := range run.Headline.Choices {
		if len(run.Systems) > 1 || choice.Setting != "" {
			choices = append(choices, wording.Remarked(cmp.Or(titles[choice.System], choice.System), choice.Setting))
		}
	}
	t := layout.NewTable("Choice", "Folds")
	order, folds := tally(choices)
	for _, choice := range order {
		t.Add(layout.Text(choice), layout.Count(folds[choice]))
	}
	return layout.Panel{
		Name: "choices", Title: "What the folds chose", Table: t,
		Caption: "Each fold chose without the " + run.HeldOut().Plural() + " that it is scored on.",
	}
}
