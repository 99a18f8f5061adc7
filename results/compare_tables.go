package results

import (
	"fmt"
	"io"
	"slices"

	"soundbite/internal/plumbing/wording"
)

const (
	significanceLevel = 0.05
	// With fewer speakers, even a run that wins on all of them has a p above significanceLevel.
	fewestSpeakers = 6
)

// Print writes the comparison for a terminal, with a verdict on each part.
func (c *Comparison) Print(w io.Writer) {
	for _, part := range c.Parts {
		printLines(w, "On the "+part.Name+", "+part.Runs[0].Score.Size()+":")
		part.runTable().print(w)
		part.pairTable().print(w)
		printLines(w, "")
		printLines(w, append(part.verdicts(), "")...)
	}
	printLines(w, "Quote the corrected p: a test of A - B that swaps speakers between the runs, with Holm's correction for the number of pairs.",
		"The z-test (which takes clips for independent) and the unpaired Kolmogorov-Smirnov test are not corrected.")
	printNotes(w, c.Notes)
}

func (r ComparedRun) title() string { return wording.Remarked(r.Dir, r.Mark) }

func (p ComparedPart) runTable() Table {
	t := Table{Header: []string{"Run", p.Runs[0].Score.Heading(), "95% interval"}, TextColumns: 1}
	for _, run := range p.Runs {
		t.Rows = append(t.Rows, append([]string{run.title()}, valueCells(run.Score)...))
	}
	return t.withoutEmptyColumns()
}

func (p ComparedPart) pairTable() Table {
	t := Table{Header: []string{"A", "B", "A - B", "Speakers A:B", "p", "Corrected p", "z", "z-test p", "KS D", "KS p"}, TextColumns: 2}
	for _, pair := range p.Pairs {
		a, b := p.Runs[pair.A], p.Runs[pair.B]
		t.Rows = append(t.Rows, []string{a.title(), b.title(), a.Score.Format(pair.Difference), fmt.Sprintf("%d:%d", pair.Better, pair.Worse),
			pValue(pair.P), pValue(pair.Corrected), fixed(pair.Z.Statistic, 2), pValue(pair.Z.P), fixed(pair.KS.Statistic, 2), pValue(pair.KS.P)})
	}
	return t.withoutEmptyColumns()
}

func (p ComparedPart) verdicts() (verdicts []string) {
	for _, pair := range p.Pairs {
		if pair.Corrected < significanceLevel {
			winner, loser := p.Runs[pair.A], p.Runs[pair.B]
			if pair.Difference < 0 {
				winner, loser = loser, winner
			}
			verdicts = append(verdicts, fmt.Sprintf("%s is better than %s (corrected p %s).", winner.title(), loser.title(), pValue(pair.Corrected)))
		}
	}
	switch {
	case len(p.Runs[0].Score.BySpeaker) < fewestSpeakers:
		verdicts = append(verdicts, fmt.Sprintf("A test by speaker needs at least %d speakers to show any difference.", fewestSpeakers))
	case verdicts == nil:
		verdicts = append(verdicts, fmt.Sprintf("No difference is significant at %g.", significanceLevel))
	}
	if slices.ContainsFunc(p.Runs, func(run ComparedRun) bool { return run.Mark != p.Runs[0].Mark }) {
		verdicts = append(verdicts, "An adapted run uses each speaker's other clips, so these runs did not have the same information.")
	}
	return verdicts
}
