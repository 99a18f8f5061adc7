package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report/figure"
)

// scorePanels looks into one part's score. The test partition's files start with "test-".
func scorePanels(part Part, rows prediction.Table, listen Listener) []*panel {
	scored := part.Score
	panels := []*panel{agreementPanel(rows)}
	if scored.Metric == score.UAR {
		panels = []*panel{confusionPanel(scored), classPanel(scored)}
	}
	panels = append(append(panels, decisionPanels(part.Decisions)...), speakerPanel(scored))
	for i, by := range scored.ByColumn {
		panels = append(panels, groupPanel(scored, fmt.Sprintf("column%d-%s", i+1, fileSafe(by.Column)), by.Column, by.Groups))
	}
	metrics := &panel{Name: "metrics", Title: "All metrics", Caption: "Pooled over " + scored.Size() + ".", Table: metricsTable(scored)}
	panels = append(panels, mistakePanel(rows, listen), reliabilityPanel(scored), metrics)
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

func confusionPanel(scored *score.Score) *panel {
	chart := figure.Confusion{Classes: scored.Classes, Counts: scored.Confusion}
	return &panel{Name: "confusion", Title: "Confusion matrix", Caption: "Clips, shaded by their share of the true class.",
		Wide: chart.Width() == figure.Full, Table: confusionTable(scored), chart: chart}
}

func chanceReference(scored *score.Score) figure.Reference {
	return figure.Reference{Name: "chance " + formatOf(scored, scored.Chance()), Value: scored.Chance()}
}

func classPanel(scored *score.Score) *panel {
	return &panel{Name: "classes", Title: "By class", Caption: "UAR is the mean of these recalls." + undrawn(scored.ByClass), Table: classTable(scored),
		telling: true, chart: groupChart(scored, scored.ByClass, "Recall %", chanceReference(scored))}
}

func speakerPanel(scored *score.Score) *panel {
	if len(scored.BySpeaker) < 2 || len(scored.BySpeaker) == scored.Clips {
		return nil
	}
	return groupPanel(scored, "speakers", "speaker", scored.BySpeaker)
}

func groupPanel(scored *score.Score, name, column string, groups []score.Group) *panel {
	p := &panel{Name: name, Title: "By " + column, Table: groupTable(scored, column, groups), telling: scored.Regression != nil}
	axis, pooled := headingOf(scored), scored.Value
	p.Caption = "Each UAR is over the classes present in that group, so these need not average to the pooled one."
	// A group whose clips share one label, as a speaker's share an age, has no concordance.
	if scored.Regression != nil {
		axis, pooled, p.Caption = "Mean absolute error", scored.Regression.MeanError, "Smaller is better."
		groups = slices.Clone(groups)
		for i, group := range groups {
			groups[i].Value, groups[i].Interval = group.Regression.MeanError, nil
		}
	}
	p.Caption += undrawn(groups)
	p.chart = groupChart(scored, groups, axis, figure.Reference{Name: "pooled " + formatOf(scored, pooled), Value: pooled})
	return p
}

// fewestDrawn is how many clips a score needs to be drawn. That of fewer is often 0 or 100, and means little.
const fewestDrawn = 5

func tiny(group score.Group) bool { return group.Clips < fewestDrawn }

func undrawn(groups []score.Group) string {
	if !slices.ContainsFunc(groups, tiny) {
		return ""
	}
	return fmt.Sprintf(" Those of fewer than %d clips are only in the table.", fewestDrawn)
}

func groupItem(scored *score.Score, group score.Group) figure.Item {
	return figure.Item{Name: DisplayName(group.Name), Value: group.Value, Text: formatOf(scored, group.Value), Interval: group.Interval}
}

// groupChart gives each group a line of its own or, if there are too many to name, a dot in order of its value.
func groupChart(scored *score.Score, groups []score.Group, axis string, reference figure.Reference) figure.Chart {
	const mostNamed, mostDots = 30, 500
	items := lists.Map(slices.DeleteFunc(slices.Clone(groups), tiny), func(group score.Group) figure.Item { return groupItem(scored, group) })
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
