package report

import (
	"cmp"
	"strconv"

	"soundbite/internal/judge/record"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
)

func predictivePanel(run *record.Run) *panel {
	const shown = 15
	t := predictiveTable(run)
	if len(t.Rows) == 0 {
		return nil
	}
	chart := figure.Ranking{Width: figure.Full, Axis: "R² with the label", Bars: true}
	for i, feature := range run.Predictive[:min(shown, len(t.Rows))] {
		chart.Items = append(chart.Items, figure.Item{Name: feature.Feature, Value: feature.R2, Text: t.Rows[i][1]})
	}
	return &panel{Name: "predictive-features", Title: "The most predictive features", Wide: true, Table: t, chart: chart,
		Caption: "Each feature on its own. This describes the corpus; it is not a held-out score."}
}

func lossPanel(system record.System) *panel {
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
		return nil
	}
	caption := "One curve a fold."
	if len(chart.Curves) > mostCurves {
		caption = "One curve for each of " + strconv.Itoa(mostCurves) + " evenly spaced folds."
	}
	chart.Curves = thin(chart.Curves, mostCurves)
	return &panel{Name: "training", Title: "Training curves", Caption: caption, chart: chart}
}

func seedPanel(system record.System) *panel {
	if spreadOf(system) == "" {
		return nil
	}
	scored := system.Main()
	t := grid{Header: []string{"Repeat", headingOf(scored)}, TextColumns: 1}
	chart := figure.Ranking{Width: figure.Half, Axis: headingOf(scored)}
	for i, value := range system.Seeds {
		item := figure.Item{Name: "repeat " + strconv.Itoa(i+1), Value: value, Text: formatOf(scored, value)}
		chart.Items, t.Rows = append(chart.Items, item), append(t.Rows, []string{strconv.Itoa(i + 1), item.Text})
	}
	return &panel{Name: "seeds", Title: "Spread over seeds", Table: t, chart: chart,
		Caption: "The same run with other seeds: " + spreadOf(system) + ", mean and standard deviation."}
}

func choicePanel(run *record.Run) *panel {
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
	t := grid{Header: []string{"Choice", "Folds"}, TextColumns: 1}
	order, folds := tally(choices)
	for _, choice := range order {
		t.Rows = append(t.Rows, []string{choice, strconv.Itoa(folds[choice])})
	}
	return &panel{Name: "choices", Title: "What the folds chose", Table: t,
		Caption: "Each fold chose without the speakers that it is scored on."}
}
