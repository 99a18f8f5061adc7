package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report/figure"
	"soundbite/results"
)

// scorePanels looks into one part's score. The test partition's files start with "test-".
func scorePanels(part results.Part, rows results.Predictions, listen Listener) []*panel {
	score := part.Score
	panels := []*panel{agreementPanel(rows)}
	if score.Metric == results.UAR {
		panels = []*panel{confusionPanel(score), classPanel(score)}
	}
	panels = append(append(panels, decisionPanels(part.Decisions)...), speakerPanel(score))
	for i, by := range score.ByColumn {
		panels = append(panels, groupPanel(score, fmt.Sprintf("column%d-%s", i+1, fileSafe(by.Column)), by.Column, by.Groups))
	}
	metrics := &panel{Name: "metrics", Title: "All metrics", Caption: "Pooled over " + score.Size() + ".", Table: score.MetricsTable()}
	panels = append(panels, mistakePanel(rows, listen), reliabilityPanel(score), metrics)
	for _, p := range panels {
		if p != nil && part.Test {
			p.Name = "test-" + p.Name
		}
	}
	return panels
}

func fileSafe(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, fmt.Sprintf("%.40s", text))
}

func confusionPanel(score *results.Score) *panel {
	chart := figure.Confusion{Classes: score.Classes, Counts: score.Confusion}
	return &panel{Name: "confusion", Title: "Confusion matrix", Caption: "Clips, shaded by their share of the true class.",
		Wide: chart.Width() == figure.Full, Table: score.ConfusionTable(), chart: chart}
}

func chanceReference(score *results.Score) figure.Reference {
	return figure.Reference{Name: "chance " + score.Format(score.Chance()), Value: score.Chance()}
}

func classPanel(score *results.Score) *panel {
	return &panel{Name: "classes", Title: "By class", Caption: "UAR is the mean of these recalls." + undrawn(score.ByClass), Table: score.ClassTable(),
		telling: true, chart: groupChart(score, score.ByClass, "Recall %", chanceReference(score))}
}

func speakerPanel(score *results.Score) *panel {
	if len(score.BySpeaker) < 2 || len(score.BySpeaker) == score.Clips {
		return nil
	}
	return groupPanel(score, "speakers", "speaker", score.BySpeaker)
}

func groupPanel(score *results.Score, name, column string, groups []results.Group) *panel {
	p := &panel{Name: name, Title: "By " + column, Table: score.GroupTable(column, groups), telling: score.Regression != nil}
	axis, pooled := score.Heading(), score.Value
	p.Caption = "Each UAR is over the classes present in that group, so these need not average to the pooled one."
	// A group whose clips share one label, as a speaker's share an age, has no concordance.
	if score.Regression != nil {
		axis, pooled, p.Caption = "Mean absolute error", score.Regression.MeanError, "Smaller is better."
		groups = slices.Clone(groups)
		for i, group := range groups {
			groups[i].Value, groups[i].Interval = group.Regression.MeanError, nil
		}
	}
	p.Caption += undrawn(groups)
	p.chart = groupChart(score, groups, axis, figure.Reference{Name: "pooled " + score.Format(pooled), Value: pooled})
	return p
}

// fewestDrawn is how many clips a score needs to be drawn. That of fewer is often 0 or 100, and means little.
const fewestDrawn = 5

func tiny(group results.Group) bool { return group.Clips < fewestDrawn }

func undrawn(groups []results.Group) string {
	if !slices.ContainsFunc(groups, tiny) {
		return ""
	}
	return fmt.Sprintf(" Those of fewer than %d clips are only in the table.", fewestDrawn)
}

func groupItem(score *results.Score, group results.Group) figure.Item {
	return figure.Item{Name: results.DisplayName(group.Name), Value: group.Value, Text: score.Format(group.Value), Interval: group.Interval}
}

// groupChart gives each group a line of its own or, if there are too many to name, a dot in order of its value.
func groupChart(score *results.Score, groups []results.Group, axis string, reference figure.Reference) figure.Chart {
	const mostNamed, mostDots = 30, 500
	items := lists.Map(slices.DeleteFunc(slices.Clone(groups), tiny), func(group results.Group) figure.Item { return groupItem(score, group) })
	if len(items) == 0 {
		return nil
	}
	if len(items) <= mostNamed {
		bars := !slices.ContainsFunc(items, func(item figure.Item) bool { return item.Interval != nil })
		return figure.Ranking{Width: figure.Half, Axis: axis, Items: items, Bars: bars, Reference: reference}
	}
	slices.SortFunc(items, byFallingValue)
	var cloud []figure.Point
	for rank, item := range slices.Backward(items) {
		cloud = append(cloud, figure.Point{X: float64(len(items) - rank), Y: item.Value})
	}
	return figure.Plot{XAxis: "Rank, from lowest to highest", YAxis: axis, Cloud: thin(cloud, mostDots), Reference: reference}
}
