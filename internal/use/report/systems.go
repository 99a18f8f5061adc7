package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/judge/record"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
)

func systemPanels(run *record.Run) []*panel {
	if run.Headline.Main() == nil {
		return nil
	}
	headline := &panel{Name: "headline", Title: "Headline", Wide: true, Table: headlineTable(run),
		Caption: "Intervals come from the differences between speakers."}
	// A member's test score must not be ranked among the others' held-out scores.
	members := slices.DeleteFunc(slices.Clone(run.Systems), func(s record.System) bool {
		return s.Main() == nil || s.Score == nil && run.Headline.Score != nil
	})
	if len(members) < 2 {
		return []*panel{headline}
	}
	return []*panel{headline, layerPanel(run, members), sweepPanel(run, members)}
}

func systemItem(name string, system record.System) figure.Item {
	return groupItem(system.Main(), system.Main().Named(name))
}

func headlineReference(run *record.Run) figure.Reference {
	scored := run.Headline.Main()
	return figure.Reference{Name: "headline " + formatOf(scored, scored.Value), Value: scored.Value}
}

func byFallingValue(a, b figure.Item) int { return cmp.Compare(b.Value, a.Value) }

func sweepPanel(run *record.Run, members []record.System) *panel {
	const shown = 15
	var items []figure.Item
	for _, system := range members {
		item := systemItem(systemTitle(system), system)
		if item.Flagged = system.Name == run.Optimistic; item.Flagged {
			item.Name = wording.Remarked(item.Name, "best, optimistic")
		}
		items = append(items, item)
	}
	slices.SortStableFunc(items, byFallingValue)
	title := "Every system"
	if len(items) > shown {
		title, items = fmt.Sprintf("The best %d of %d systems", shown, len(items)), items[:shown]
	}
	return &panel{Name: "systems", Title: title, Wide: true, Table: sweepTable(run),
		Caption: "Picking the top of this list would be optimistic: it owes part of its lead to luck. Quote the headline.",
		chart:   figure.Ranking{Width: figure.Full, Axis: headingOf(run.Headline.Main()), Items: items, Reference: headlineReference(run)}}
}

// layerPanel draws a line through the single taps of each encoder, pooling and classifier.
func layerPanel(run *record.Run, members []record.System) *panel {
	members = slices.DeleteFunc(slices.Clone(members), func(s record.System) bool { return s.Tap == "" })
	slices.SortStableFunc(members, func(a, b record.System) int { return compareTaps(a.Tap, b.Tap) })
	chart := figure.Profile{Axis: headingOf(run.Headline.Main()), Reference: headlineReference(run)}
	for _, system := range members {
		encoder, _ := splitTap(system.Tap)
		name := systemTitle(record.System{Features: encoder, Pool: system.Pool, Classifier: system.Classifier})
		line := slices.IndexFunc(chart.Series, func(series figure.Series) bool { return series.Name == name })
		if line < 0 {
			line, chart.Series = len(chart.Series), append(chart.Series, figure.Series{Name: name})
		}
		chart.Series[line].Items = append(chart.Series[line].Items, systemItem(system.Tap, system))
		chart.Steps = lists.AppendNew(chart.Steps, system.Tap)
	}
	if len(chart.Steps) < 2 {
		return nil
	}
	caption := "Each tap on its own, with its 95% interval."
	if len(chart.Series) > figure.MostSeries {
		caption += fmt.Sprintf(" These are the %d of %d lines that reach highest.", figure.MostSeries, len(chart.Series))
		slices.SortStableFunc(chart.Series, func(a, b figure.Series) int {
			return byFallingValue(slices.MinFunc(a.Items, byFallingValue), slices.MinFunc(b.Items, byFallingValue))
		})
		chart.Series = chart.Series[:figure.MostSeries]
	}
	return &panel{Name: "layers", Title: "By layer", Caption: caption, Wide: true, chart: chart}
}

// splitTap turns "w2v:block3" into "w2v" and 3. A tap without a number, such as scores, is deepest.
func splitTap(tap string) (encoder string, depth int) {
	if before, _, found := strings.Cut(tap, ":"); found {
		encoder = before
	}
	depth, err := strconv.Atoi(tap[len(strings.TrimRight(tap, "0123456789")):])
	if err != nil {
		depth = math.MaxInt
	}
	return encoder, depth
}

func compareTaps(a, b string) int {
	encoderA, depthA := splitTap(a)
	encoderB, depthB := splitTap(b)
	return cmp.Or(cmp.Compare(encoderA, encoderB), cmp.Compare(depthA, depthB), cmp.Compare(a, b))
}
