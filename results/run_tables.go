package results

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/wording"
)

// Main returns the held-out score or, without one, the test partition's. It may be nil.
func (s System) Main() *Score { return cmp.Or(s.Score, s.Test) }

// Title describes the system as the command line does.
func (s System) Title() string {
	parts := slices.DeleteFunc([]string{s.Features, s.Pool, s.Classifier}, func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, " / "), s.Name)
}

const heldOutName, testName = "held-out speakers", "test partition"

// Part is a system's score on one of the two kinds of rows.
type Part struct {
	Name  string
	Test  bool
	Score *Score
	// Chance and Decisions may be nil.
	Chance    *Chance
	Decisions *Decisions
}

// Parts returns the system's scores on held-out speakers and on the test partition, where it has them.
func (s System) Parts() []Part {
	parts := []Part{{Name: heldOutName, Score: s.Score}, {Name: testName, Test: true, Score: s.Test}}
	return slices.DeleteFunc(parts, func(part Part) bool { return part.Score == nil })
}

// Parts returns the headline's parts, with what the run found of each.
func (r *Run) Parts() []Part {
	parts := r.Headline.Parts()
	for i := range parts {
		if parts[i].Chance, parts[i].Decisions = r.AboveChance, r.Decisions; i > 0 {
			parts[i].Chance, parts[i].Decisions = r.TestAboveChance, r.TestDecisions
		}
	}
	return parts
}

// Mark is the remark that every table and figure of an adapted run, or of one on a mapped scale, carries, and is otherwise empty.
func (r *Run) Mark() string {
	if r.MappedScale {
		return strings.TrimPrefix(r.adaptation()+", mapped scale: perhaps optimistic", ", ")
	}
	return r.adaptation()
}

func (r *Run) adaptation() string {
	switch r.Adapted {
	case "":
		return ""
	case "speaker":
		return "speaker-adapted"
	}
	return "speaker-adapted by " + r.Adapted
}

// Method says what the headline system is.
func (r *Run) Method() string {
	if r.Targets != nil {
		return r.Targets[0].Method()
	}
	if len(r.Systems) > 1 {
		return fmt.Sprintf("the best of %d systems, chosen without the speakers that it is scored on", len(r.Systems))
	}
	return r.Headline.Title()
}

// Best returns the member of the sweep that Optimistic names, or nil.
func (r *Run) Best() *System {
	for i, system := range r.Systems {
		if r.Optimistic != "" && system.Name == r.Optimistic && system.Main() != nil {
			return &r.Systems[i]
		}
	}
	return nil
}

// Spread describes the system's metric over its seeds, or is empty if there is only one.
func (s System) Spread() string {
	score := s.Main()
	if len(s.Seeds) < 2 || score == nil {
		return ""
	}
	mean, deviation := stat.MeanStdDev(s.Seeds, nil)
	return score.Format(mean) + " ± " + score.Format(deviation)
}

// Caveats returns the notes, and what follows from adaptation, skipped clips and unknown labels.
func (r *Run) Caveats() []string {
	var caveats []string
	if r.Adapted != "" {
		caveats = append(caveats, "These results are "+r.adaptation()+": they use each scored speaker's other clips, "+
			"without their labels. They cannot be compared with results from single clips.")
	}
	if len(r.Skipped) > 0 {
		caveats = append(caveats, "--skip-bad left out "+wording.Counted(len(r.Skipped), "clip")+", which no figure counts.")
	}
	parts := r.Headline.Parts()
	for _, part := range parts {
		caveats = append(caveats, part.Score.Caveats()...)
	}
	if len(parts) == 0 && r.Targets == nil {
		caveats = append(caveats, "No predicted clip has a label, so there is nothing to score.")
	}
	return slices.Concat(slices.Compact(caveats), r.Notes)
}

// SweepTable scores each member of a sweep, and counts the folds that chose it.
func (r *Run) SweepTable() Table {
	headline := r.Headline.Main()
	if headline == nil || len(r.Systems) < 2 {
		return Table{Header: []string{"System"}}
	}
	chosen := map[string]int{}
	for _, choice := range r.Headline.Choices {
		chosen[choice.System]++
	}
	t := Table{Header: append([]string{"System", "Chosen in folds"}, systemHeadings(headline)...), TextColumns: 1}
	for _, system := range r.Systems {
		title := system.Title()
		if system.Name == r.Optimistic {
			title = wording.Remarked(title, "best, optimistic")
		}
		t.Rows = append(t.Rows, append([]string{title, strconv.Itoa(chosen[system.Name])}, system.cells()...))
	}
	return t.withoutEmptyColumns()
}

// HeadlineTable holds the figures to quote.
func (r *Run) HeadlineTable() Table {
	headline := r.Headline.Main()
	if headline == nil {
		return Table{Header: []string{"System"}}
	}
	t := Table{
		Header:      append([]string{"System"}, systemHeadings(headline)...),
		Rows:        [][]string{append([]string{r.Method()}, r.Headline.cells()...)},
		TextColumns: 1,
	}
	if best := r.Best(); best != nil {
		t.Rows = append(t.Rows, append([]string{wording.Remarked(best.Title(), "best, optimistic")}, best.cells()...))
	}
	return t.withoutEmptyColumns()
}

func systemHeadings(like *Score) []string {
	return []string{like.Heading(), "95% interval", "Over seeds", "R²", "Test " + like.Heading(), "Test 95% interval"}
}

// cells fills the columns of systemHeadings.
func (s System) cells() []string {
	var r2 string
	if s.Score != nil && s.Score.Regression != nil {
		r2 = fixed(s.Score.Regression.R2, 3)
	}
	return slices.Concat(valueCells(s.Score), []string{s.Spread(), r2}, valueCells(s.Test))
}

func valueCells(score *Score) []string {
	if score == nil {
		return []string{"", ""}
	}
	return []string{score.Format(score.Value), score.Range()}
}

// PredictiveTable lists the features that follow a numeric target most closely.
func (r *Run) PredictiveTable() Table {
	t := Table{Header: []string{"Feature", "R²"}, TextColumns: 1}
	for _, feature := range r.Predictive {
		t.Rows = append(t.Rows, []string{feature.Feature, fixed(feature.R2, 3)})
	}
	return t
}

// StressTable scores the headline system under each degradation.
func (r *Run) StressTable() Table { return r.Headline.Main().GroupTable("Condition", r.Stress) }

// Print writes the run's results for a terminal. The headline comes last, where the eye rests.
func (r *Run) Print(w io.Writer) {
	if r.Targets != nil {
		r.printTargets(w)
		return
	}
	parts := r.Parts()
	r.SweepTable().Marked(r.Mark()).print(w)
	for _, part := range parts {
		if len(parts) > 1 {
			printLines(w, "", "On the "+part.Name+":")
		}
		part.Score.printDetails(w, r.Mark())
		if d := part.Decisions; d != nil {
			if d.Table().Marked(r.Mark()).print(w); d.Diagnosis != nil {
				printLines(w, d.Method())
			}
		}
	}
	r.PredictiveTable().Marked(r.Mark()).print(w)
	r.StressTable().Marked(r.Mark()).print(w)
	printNotes(w, r.Caveats())
	if r.Covariates != nil {
		printLines(w, "", r.Covariates.Verdict(r.Headline.Main()))
	}
	for _, shortcut := range r.Shortcuts.Flagged() {
		printLines(w, "", "Shortcut: "+shortcut.Finding(r.Headline.Main()), shortcut.Remainder(r.Headline.Main()))
	}
	printLines(w, "", "System: "+r.Method())
	for _, part := range parts {
		printLines(w, wording.Remarked(part.Score.sentence()+" on the "+part.Name+", "+part.Score.Size(), r.Mark()))
		if part.Chance != nil {
			printLines(w, part.Chance.Verdict())
		}
	}
	if spread := r.Headline.Spread(); spread != "" {
		printLines(w, wording.Remarked(fmt.Sprintf("Over %d seeds: %s, mean and standard deviation", len(r.Headline.Seeds), spread), r.Mark()))
	}
	if best := r.Best(); best != nil {
		printLines(w, wording.Remarked("Optimistic, since it is picked on the scored speakers: "+best.Title()+", "+best.Main().sentence(), r.Mark()))
	}
}
