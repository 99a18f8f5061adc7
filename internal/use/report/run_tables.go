package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
)

// systemTitle describes the system as the command line does.
func systemTitle(s record.System) string {
	parts := slices.DeleteFunc([]string{s.Features, s.Pool, s.Classifier}, func(part string) bool { return part == "" })
	return cmp.Or(strings.Join(parts, " / "), s.Name)
}

const heldOutName, testName = "held-out speakers", "test partition"

// Part is a system's score on one of the two kinds of rows.
type Part struct {
	Name  string
	Test  bool
	Score *score.Score
	// Chance and Decisions may be nil.
	Chance    *audit.Chance
	Decisions *score.Decisions
}

// systemParts returns the system's scores on held-out speakers and on the test partition, where it has them.
func systemParts(s record.System) []Part {
	parts := []Part{{Name: heldOutName, Score: s.Score}, {Name: testName, Test: true, Score: s.Test}}
	return slices.DeleteFunc(parts, func(part Part) bool { return part.Score == nil })
}

// runParts returns the headline's parts, with what the run found of each.
func runParts(r *record.Run) []Part {
	parts := systemParts(r.Headline)
	for i := range parts {
		if parts[i].Chance, parts[i].Decisions = r.AboveChance, r.Decisions; i > 0 {
			parts[i].Chance, parts[i].Decisions = r.TestAboveChance, r.TestDecisions
		}
	}
	return parts
}

func markOf(r *record.Run) string { return mark(r.Advantages()) }

func mark(a score.Advantages) string {
	if a.MappedScale {
		return strings.TrimPrefix(adaptation(a.Adapted)+", mapped scale: perhaps optimistic", ", ")
	}
	return adaptation(a.Adapted)
}

func adaptation(adapted string) string {
	switch adapted {
	case "":
		return ""
	case "speaker":
		return "speaker-adapted"
	}
	return "speaker-adapted by " + adapted
}

// runMethod says what the headline system is.
func runMethod(r *record.Run) string {
	if r.Targets != nil {
		return runMethod(r.Targets[0])
	}
	if len(r.Systems) > 1 {
		return fmt.Sprintf("the best of %d systems, chosen without the speakers that it is scored on", len(r.Systems))
	}
	return systemTitle(r.Headline)
}

// spreadOf describes the system's metric over its seeds, or is empty if there is only one.
func spreadOf(s record.System) string {
	scored := s.Main()
	if len(s.Seeds) < 2 || scored == nil {
		return ""
	}
	mean, deviation := stat.MeanStdDev(s.Seeds, nil)
	return formatOf(scored, mean) + " ± " + formatOf(scored, deviation)
}

// runCaveats returns the notes, and what follows from adaptation, skipped clips and unknown labels.
func runCaveats(r *record.Run) []string {
	var caveats []string
	if r.Adapted != "" {
		caveats = append(caveats, "These results are "+adaptation(r.Adapted)+": they use each scored speaker's other clips, "+
			"without their labels. They cannot be compared with results from single clips.")
	}
	if len(r.Skipped) > 0 {
		caveats = append(caveats, "--skip-bad left out "+wording.Counted(len(r.Skipped), "clip")+", which no figure counts.")
	}
	parts := systemParts(r.Headline)
	for _, part := range parts {
		caveats = append(caveats, scoreCaveats(part.Score)...)
	}
	if len(parts) == 0 && r.Targets == nil {
		caveats = append(caveats, "No predicted clip has a label, so there is nothing to score.")
	}
	return slices.Concat(slices.Compact(caveats), r.Notes)
}

// sweepTable scores each member of a sweep, and counts the folds that chose it.
func sweepTable(r *record.Run) grid {
	headline := r.Headline.Main()
	if headline == nil || len(r.Systems) < 2 {
		return grid{Header: []string{"System"}}
	}
	chosen := map[string]int{}
	for _, choice := range r.Headline.Choices {
		chosen[choice.System]++
	}
	t := grid{Header: append([]string{"System", "Chosen in folds"}, systemHeadings(headline)...), TextColumns: 1}
	for _, system := range r.Systems {
		title := systemTitle(system)
		if system.Name == r.Optimistic {
			title = wording.Remarked(title, "best, optimistic")
		}
		t.Rows = append(t.Rows, append([]string{title, strconv.Itoa(chosen[system.Name])}, systemCells(system)...))
	}
	return t.withoutEmptyColumns()
}

// headlineTable holds the figures to quote.
func headlineTable(r *record.Run) grid {
	headline := r.Headline.Main()
	if headline == nil {
		return grid{Header: []string{"System"}}
	}
	t := grid{
		Header:      append([]string{"System"}, systemHeadings(headline)...),
		Rows:        [][]string{append([]string{runMethod(r)}, systemCells(r.Headline)...)},
		TextColumns: 1,
	}
	if best := r.Best(); best != nil {
		t.Rows = append(t.Rows, append([]string{wording.Remarked(systemTitle(*best), "best, optimistic")}, systemCells(*best)...))
	}
	return t.withoutEmptyColumns()
}

func systemHeadings(like *score.Score) []string {
	return []string{headingOf(like), "95% interval", "Over seeds", "R²", "Test " + headingOf(like), "Test 95% interval"}
}

// systemCells fills the columns of systemHeadings.
func systemCells(s record.System) []string {
	var r2 string
	if s.Score != nil && s.Score.Regression != nil {
		r2 = fixed(s.Score.Regression.R2, 3)
	}
	return slices.Concat(valueCells(s.Score), []string{spreadOf(s), r2}, valueCells(s.Test))
}

func valueCells(scored *score.Score) []string {
	if scored == nil {
		return []string{"", ""}
	}
	return []string{formatOf(scored, scored.Value), rangeOf(scored)}
}

// predictiveTable lists the features that follow a numeric target most closely.
func predictiveTable(r *record.Run) grid {
	t := grid{Header: []string{"Feature", "R²"}, TextColumns: 1}
	for _, feature := range r.Predictive {
		t.Rows = append(t.Rows, []string{feature.Feature, fixed(feature.R2, 3)})
	}
	return t
}

// stressTable scores the headline system under each degradation.
func stressTable(r *record.Run) grid { return groupTable(r.Headline.Main(), "Condition", r.Stress) }

// PrintRun writes the run's results for a terminal. The headline comes last, where the eye rests.
func PrintRun(w io.Writer, r *record.Run) {
	if r.Targets != nil {
		printTargets(r, w)
		return
	}
	parts := runParts(r)
	sweepTable(r).Marked(markOf(r)).print(w)
	for _, part := range parts {
		if len(parts) > 1 {
			printLines(w, "", "On the "+part.Name+":")
		}
		printDetails(part.Score, w, markOf(r))
		if d := part.Decisions; d != nil {
			if decisionTable(d).Marked(markOf(r)).print(w); d.Diagnosis != nil {
				printLines(w, decisionMethod(d))
			}
		}
	}
	predictiveTable(r).Marked(markOf(r)).print(w)
	stressTable(r).Marked(markOf(r)).print(w)
	printNotes(w, runCaveats(r))
	if r.Covariates != nil {
		printLines(w, "", covariateVerdict(r.Covariates, r.Headline.Main()))
	}
	for _, shortcut := range r.Shortcuts.Flagged() {
		printLines(w, "", "Shortcut: "+finding(shortcut, r.Headline.Main()), remainderOf(shortcut, r.Headline.Main()))
	}
	printLines(w, "", "System: "+runMethod(r))
	for _, part := range parts {
		printLines(w, wording.Remarked(sentence(part.Score)+" on the "+part.Name+", "+part.Score.Size(), markOf(r)))
		if part.Chance != nil {
			printLines(w, chanceVerdict(part.Chance))
		}
	}
	if spread := spreadOf(r.Headline); spread != "" {
		printLines(w, wording.Remarked(fmt.Sprintf("Over %d seeds: %s, mean and standard deviation", len(r.Headline.Seeds), spread), markOf(r)))
	}
	if best := r.Best(); best != nil {
		printLines(w, wording.Remarked("Optimistic, since it is picked on the scored speakers: "+systemTitle(*best)+", "+sentence(best.Main()), markOf(r)))
	}
}
