package report

import (
	"fmt"
	"slices"

	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/layout"
)

func comparisonDocument(c *score.Comparison) layout.Document {
	var d layout.Document
	heldOut := c.Parts[0].Runs[0].Score.HeldOut
	for _, part := range c.Parts {
		first := part.Runs[0].Score
		d.Sections = append(d.Sections, layout.Section{
			Title: "On the " + partName(part.Test, first.HeldOut) + ", " + first.Size(), Announced: true,
			Panels: []layout.Panel{
				{Table: comparedTable(part), Printed: true},
				{Table: pairTable(part), Lines: verdicts(part), Printed: true},
			},
		})
	}
	for _, gap := range c.Gaps {
		d.Notes = append(d.Notes, gap.Run+" has no score on the "+partName(gap.Test, heldOut)+
			", so no run is compared there.")
	}
	if heldOut == score.Blocks {
		d.Alerts = []layout.Alert{sameSession}
	}
	d.Findings = []layout.Finding{
		{Sentence: "Quote the corrected p: a test of A - B that swaps " + heldOut.Plural() +
			" between the runs, with Holm's correction for the number of pairs."},
		{Sentence: "The z-test takes clips for independent, so its p is raised to that test's where it would be lower. " +
			"Neither it nor the unpaired Kolmogorov-Smirnov test has Holm's correction."},
	}
	return d
}

func comparedTitle(run score.ComparedRun) string {
	return wording.Remarked(run.Name, mark(run.Advantages))
}

func comparedTable(part score.ComparedPart) layout.Table {
	m := metricOf(part.Runs[0].Score)
	t := layout.NewTable("Run", m.heading(), intervalHeading)
	for _, run := range part.Runs {
		t.Add(layout.Text(comparedTitle(run)), m.number(run.Score.Value), m.interval(run.Score.Interval))
	}
	return t
}

func pairTable(part score.ComparedPart) layout.Table {
	first := part.Runs[0].Score
	wins := capitalised(first.HeldOut.Plural()) + " A:B"
	t := layout.NewTable("A", "B", "A - B", wins, "p", "Corrected p", "z", "z-test p", "KS D", "KS p")
	for _, pair := range part.Pairs {
		t.Add(
			layout.Text(comparedTitle(part.Runs[pair.A])), layout.Text(comparedTitle(part.Runs[pair.B])),
			metricOf(first).number(pair.Difference).Signed(), layout.Text(fmt.Sprintf("%d:%d", pair.Better, pair.Worse)),
			pValue(pair.P), pValue(pair.Corrected),
			layout.Fixed(pair.Z.Statistic, 2), pValue(pair.Z.P), layout.Fixed(pair.KS.Statistic, 2), pValue(pair.KS.P),
		)
	}
	return t
}

func verdicts(part score.ComparedPart) (all []string) {
	// With fewer speakers, even a run that wins on all of them is not significantly better.
	const fewestSpeakers = 6
	for _, pair := range part.Pairs {
		winner, loser := part.Runs[pair.A], part.Runs[pair.B]
		if pair.Difference < 0 {
			winner, loser = loser, winner
		}
		if pair.Corrected < score.Significance {
			all = append(all, fmt.Sprintf("%s is better than %s (corrected p %s).",
				comparedTitle(winner), comparedTitle(loser), pValue(pair.Corrected)))
		}
	}
	first := part.Runs[0]
	heldOut := first.Score.HeldOut
	switch {
	case len(first.Score.BySpeaker) < fewestSpeakers:
		all = append(all, fmt.Sprintf("A test by %s needs at least %s to show any difference.",
			heldOut.Singular(), heldOut.Counted(fewestSpeakers)))
	case all == nil:
		all = append(all, fmt.Sprintf("No difference is significant at %g.", score.Significance))
	}
	adaptedOtherwise := func(run score.ComparedRun) bool { return run.Advantages.Adapted != first.Advantages.Adapted }
	if slices.ContainsFunc(part.Runs, adaptedOtherwise) {
		all = append(all, "An adapted run uses each "+heldOut.Singular()+"'s other clips, "+
			"so these runs did not have the same information.")
	}
	return all
}
