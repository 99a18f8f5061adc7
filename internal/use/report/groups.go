package report

import (
	"cmp"
	"fmt"
	"slices"

	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
	"soundbite/stats"
)

// groupTable scores speakers, or the values of a column.
func groupTable(m metric, heading string, groups []score.Group) layout.Table {
	t := layout.NewTable(heading, "Clips", m.heading(), intervalHeading, "R²", "Mean absolute error")
	for _, group := range groups {
		var r2, meanError layout.Cell
		if fit := group.Regression; fit != nil {
			r2, meanError = layout.Fixed(fit.R2, 3), layout.Significant(fit.MeanError, 4)
		}
		t.Add(layout.Text(displayName(group.Name)), layout.Count(group.Clips),
			m.number(group.Value), m.interval(group.Interval), r2, meanError)
	}
	return t
}

func groupPanel(s *score.Score, name, column string, groups []score.Group) layout.Panel {
	m := metricOf(s)
	p := layout.Panel{Name: name, Title: "By " + column, Table: groupTable(m, column, groups)}
	axis, pooled := m.heading(), s.Value
	p.Caption = "Each UAR is over the classes present in that group, so these need not average to the pooled one."
	// A group whose clips share one label, as a speaker's share an age, has no concordance.
	if s.Regression != nil {
		axis, pooled = "Mean absolute error", s.Regression.MeanError
		p.Caption, p.Telling = "Smaller is better.", true
		groups = lists.Map(groups, func(group score.Group) score.Group {
			group.Value, group.Interval = cmp.Or(group.Regression, &stats.Regression{}).MeanError, nil
			return group
		})
	}
	p.Caption += undrawn(groups)
	p.Chart = groupChart(m, groups, axis, m.reference("pooled", pooled))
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

// groupChart gives each group a line of its own or, if there are too many to name, a dot in order of its value.
func groupChart(m metric, groups []score.Group, axis string, reference figure.Reference) figure.Chart {
	const mostNamed, mostDots = 30, 500
	items := lists.Map(slices.DeleteFunc(slices.Clone(groups), tiny), m.item)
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
	return figure.Plot{
		XAxis: "Rank, from lowest to highest", YAxis: axis, Cloud: thin(cloud, mostDots), Reference: reference,
	}
}

func byFallingValue(a, b figure.Item) int { return cmp.Compare(b.Value, a.Value) }

// tally counts things, and returns them from the commonest to the rarest, ties in their first order.
func tally[T comparable](things []T) (order []T, counts map[T]int) {
	counts = map[T]int{}
	for _, thing := range things {
		counts[thing]++
		if counts[thing] == 1 {
			order = append(order, thing)
		}
	}
	slices.SortStableFunc(order, func(a, b T) int { return cmp.Compare(counts[b], counts[a]) })
	return order, counts
}

// thin keeps at most n evenly spaced items, the first and the last among them.
func thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(n-1)]
	}
	return kept
}
