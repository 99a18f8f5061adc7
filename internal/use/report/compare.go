package report

import (
	"fmt"
	"io"
	"slices"

	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
)

// With fewer speakers, even a run that wins on all of them is not significantly better.
const fewestSpeakers = 6

// PrintComparison writes the comparison for a terminal, with a verdict on each part.
func PrintComparison(w io.Writer, c *score.Comparison) {
	for _, part := range c.Parts {
		printLines(w, "On the "+partName(part.Test)+", "+part.Runs[0].Score.Size()+":")
		runTable(part).print(w)
		pairTable(part).print(w)
		printLines(w, "")
		printLines(w, append(verdictsOf(part), "")...)
	}
	printLines(w, "Quote the corrected p: a test of A - B that swaps speakers between the runs, with Holm's correction for the number of pairs.",
		"The z-test (which takes clips for independent) and the unpaired Kolmogorov-Smirnov test are not corrected.")
	for _, gap := range c.Gaps {
		printNotes(w, []string{gap.Run + " has no score on the " + partName(gap.Test) + ", so no run is compared there."})
	}
}

func runTitle(r score.ComparedRun) string { return wording.Remarked(r.Name, mark(r.Advantages)) }

func runTable(p score.ComparedPart) grid {
	t := grid{Header: []string{"Run", headingOf(p.Runs[0].Score), "95% interval"}, TextColumns: 1}
	for _, run := range p.Runs {
		t.Rows = append(t.Rows, append([]string{runTitle(run)}, valueCells(run.Score)...))
	}
	return t.withoutEmptyColumns()
}

func pairTable(p score.ComparedPart) grid {
	t := grid{Header: []string{"A", "B", "A - B", "Speakers A:B", "p", "Corrected p", "z", "z-test p", "KS D", "KS p"}, TextColumns: 2}
	for _, pair := range p.Pairs {
		a, b := p.Runs[pair.A], p.Runs[pair.B]
		t.Rows = append(t.Rows, []string{runTitle(a), runTitle(b), formatOf(a.Score, pair.Difference), fmt.Sprintf("%d:%d", pair.Better, pair.Worse),
			pValue(pair.P), pValue(pair.Corrected), fixed(pair.Z.Statistic, 2), pValue(pair.Z.P), fixed(pair.KS.Statistic, 2), pValue(pair.KS.P)})
	}
	return t.withoutEmptyColumns()
}

func verdictsOf(p score.ComparedPart) (verdicts []string) {
	for _, pair := range p.Pairs {
		if pair.Corrected < score.Significance {
			winner, loser := p.Runs[pair.A], p.Runs[pair.B]
			if pair.Difference < 0 {
				winner, loser = loser, winner
			}
			verdicts = append(verdicts, fmt.Sprintf("%s is better than %s (corrected p %s).", runTitle(winner), runTitle(loser), pValue(pair.Corrected)))
		}
	}
	switch {
	case len(p.Runs[0].Score.BySpeaker) < fewestSpeakers:
		verdicts = append(verdicts, fmt.Sprintf("A test by speaker needs at least %d speakers to show any difference.", fewestSpeakers))
	case verdicts == nil:
		verdicts = append(verdicts, fmt.Sprintf("No difference is significant at %g.", score.Significance))
	}
	if slices.ContainsFunc(p.Runs, func(run score.ComparedRun) bool { return run.Advantages != p.Runs[0].Advantages }) {
		verdicts = append(verdicts, "An adapted run uses each speaker's other clips, so these runs did not have the same information.")
	}
	return verdicts
}

func partName(test bool) string {
	if test {
		return testName
	}
	return heldOutName
}
