package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"soundbite/internal/judge/record"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
)

// systemTitle describes a system as the command line does.
func systemTitle(s record.System) string {
	parts := slices.DeleteFunc([]string{s.Features, s.Pool, s.Classifier}, func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, " / "), s.Name)
}

// memberTitle marks the member of a sweep that scores best.
func memberTitle(run *record.Run, s record.System) string {
	if s.Name == run.Optimistic && s.Name != "" {
		return wording.Remarked(systemTitle(s), "best, optimistic")
	}
	return systemTitle(s)
}

// spreadOf describes a system's metric over its seeds, or is empty if there is only one.
func spreadOf(s record.System) string {
	if len(s.Seeds) < 2 || s.Main() == nil {
		return ""
	}
	m := metricOf(s.Main())
	mean, deviation := stat.MeanStdDev(s.Seeds, nil)
	return fmt.Sprintf("%s ± %s", m.number(mean), m.number(deviation))
}

func systemPanels(run *record.Run) []layout.Panel {
	if run.Headline.Main() == nil {
		return nil
	}
	// A member's test score must not be ranked among the others' held-out scores.
	members := slices.DeleteFunc(slices.Clone(run.Systems), func(s record.System) bool {
		return s.Main() == nil || s.Score == nil && run.Headline.Score != nil
	})
	if len(members) < 2 {
		return countingClips(run, headlinePanel(run))
	}
	return countingClips(run, headlinePanel(run), layerPanel(run, members), sweepPanel(run, members))
}

// systemHeadings are those of systemCells.
func systemHeadings(m metric) []string {
	return []string{m.heading(), intervalHeading, "Over seeds", "R²", "Test " + m.heading(), "Test " + intervalHeading}
}

func systemCells(m metric, s record.System) []layout.Cell {
	cells := make([]layout.Cell, len(systemHeadings(m)))
	cells[2] = layout.Text(spreadOf(s))
	if s.Score != nil {
		cells[0], cells[1] = m.number(s.Score.Value), m.interval(s.Score.Interval)
	}
	if s.Score != nil && s.Score.Regression != nil {
		cells[3] = layout.Fixed(s.Score.Regression.R2, 3)
	}
	if s.Test != nil {
		cells[4], cells[5] = m.number(s.Test.Value), m.interval(s.Test.Interval)
	}
	return cells
}

// headlinePanel holds the figures to quote.
func headlinePanel(run *record.Run) layout.Panel {
	m := metricOf(run.Headline.Main())
	t := layout.NewTable(append([]string{"System"}, systemHeadings(m)...)...)
	t.Add(append([]layout.Cell{layout.Text(headlineTitle(run))}, systemCells(m, run.Headline)...)...)
	if best := run.Best(); best != nil {
		t.Add(append([]layout.Cell{layout.Text(memberTitle(run, *best))}, systemCells(m, *best)...)...)
	}
	caption := "Intervals come from the differences between " + run.HeldOut().Plural() + "."
	return layout.Panel{Name: "headline", Title: "Headline", Caption: caption, Table: t, Wide: true}
}

func headlineTitle(run *record.Run) string {
	if len(run.Systems) < 2 {
		return systemTitle(run.Headline)
	}
	return fmt.Sprintf("the best of %d systems, chosen without the %s that it is scored on",
		len(run.Systems), run.HeldOut().Plural())
}

// sweepPanel scores each member of a sweep, and counts the folds that chose it.
func sweepPanel(run *record.Run, members []record.System) layout.Panel {
	const shown = 15
	headline := run.Headline.Main()
	m := metricOf(headline)
	_, chosen := tally(lists.Map(run.Headline.Choices, func(choice record.Choice) string { return choice.System }))
	t := layout.NewTable(append([]string{"System", "Chosen in folds"}, systemHeadings(m)...)...)
	for _, system := range run.Systems {
		first := []layout.Cell{layout.Text(memberTitle(run, system)), layout.Count(chosen[system.Name])}
		t.Add(append(first, systemCells(m, system)...)...)
	}
	items := lists.Map(members, func(system record.System) figure.Item {
		item := m.item(system.Main().Named(memberTitle(run, system)))
		item.Flagged = system.Name == run.Optimistic
		return item
	})
	slices.SortStableFunc(items, byFallingValue)
	title := "Every system"
	if len(items) > shown {
		title, items = fmt.Sprintf("The best %d of %d systems", shown, len(items)), items[:shown]
	}
	return layout.Panel{
		Name: "systems", Title: title, Table: t, Printed: true, Wide: true,
		Caption: "Picking the top of this list would be optimistic: it owes part of its lead to luck. Quote the headline.",
		Chart: figure.Ranking{
			Width: figure.Full, Axis: m.heading(), Items: items, Reference: m.reference("headline", headline.Value),
		},
	}
}

// layerPanel draws a line through the single taps of each encoder, pooling and classifier.
func layerPanel(run *record.Run, members []record.System) layout.Panel {
	members = slices.DeleteFunc(slices.Clone(members), func(s record.System) bool { return s.Tap == "" })
	slices.SortStableFunc(members, func(a, b record.System) int { return compareTaps(a.Tap, b.Tap) })
	m := metricOf(run.Headline.Main())
	chart := figure.Profile{Axis: m.heading(), Reference: m.reference("headline", run.Headline.Main().Value)}
	for _, system := range members {
		encoder, _ := splitTap(system.Tap)
		name := systemTitle(record.System{Features: encoder, Pool: system.Pool, Classifier: system.Classifier})
		line := slices.IndexFunc(chart.Series, func(series figure.Series) bool { return series.Name == name })
		if line < 0 {
			line, chart.Series = len(chart.Series), append(chart.Series, figure.Series{Name: name})
		}
		chart.Series[line].Items = append(chart.Series[line].Items, m.item(system.Main().Named(system.Tap)))
		chart.Steps = lists.AppendNew(chart.Steps, system.Tap)
	}
	if len(chart.Steps) < 2 {
		return layout.Panel{}
	}
	caption := "Each tap on its own, with its 95% interval."
	if len(chart.Series) > figure.MostSeries {
		caption += fmt.Sprintf(" These are the %d of %d lines that reach highest.", figure.MostSeries, len(chart.Series))
		slices.SortStableFunc(chart.Series, func(a, b figure.Series) int {
			return byFallingValue(slices.MinFunc(a.Items, byFallingValue), slices.MinFunc(b.Items, byFallingValue))
		})
		chart.Series = chart.Series[:figure.MostSeries]
	}
	return layout.Panel{Name: "layers", Title: "By layer", Caption: caption, Wide: true, Chart: chart}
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
