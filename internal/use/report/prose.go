package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/format/timeline"
	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
	"soundbite/stats"
)

// chanceVerdict says in plain words whether the score is above chance.
func chanceVerdict(c *audit.Chance) string {
	if c.Above {
		return fmt.Sprintf("This is above chance (p = %s, by a permutation test that respects speakers).", pValue(c.P))
	}
	return fmt.Sprintf("This is not shown to be above chance: shuffled labels do as well too often (p = %s).", pValue(c.P))
}

// covariateTable sets the covariates' scores beside the system's.
func covariateTable(c *audit.Covariates, audio *score.Score) grid {
	return groupTable(audio, "Predicted from", covariateGroups(c, audio))
}

// covariateGroups are the scores of the covariates, of the audio and of both.
func covariateGroups(c *audit.Covariates, audio *score.Score) []score.Group {
	alone, both := c.Alone, c.WithAudio
	alone.Name = strings.Join(c.Columns, ", ")
	both.Name = alone.Name + " and audio"
	return []score.Group{alone, audio.Named("audio"), both}
}

// covariateVerdict says whether the audio adds to the covariates.
func covariateVerdict(c *audit.Covariates, like *score.Score) string {
	verdict := "no gain is shown"
	if c.Added > 0 && c.P < score.Significance {
		verdict = "the audio adds to them"
	}
	return fmt.Sprintf("From %s alone, %s. With the audio it changes by %s (p = %s): %s.",
		strings.Join(c.Columns, ", "), phrase(like, c.Alone), formatOf(like, c.Added), pValue(c.P), verdict)
}

// decisionTitle says what was decided on.
func decisionTitle(d *score.Decisions) string {
	return fmt.Sprintf("One decision for each %s, %d in all", cmp.Or(d.Unit, "clip"), d.Score.Clips)
}

// decisionTable lists the figures of the decisions.
func decisionTable(d *score.Decisions) grid {
	s := d.Score
	t := grid{Header: []string{decisionTitle(d), "Value", "95% interval"}, TextColumns: 1, Rows: [][]string{{headingOf(s), formatOf(s, s.Value), rangeOf(s)}}}
	if s.Regression != nil {
		t.Rows = append(t.Rows, []string{"Mean absolute error", significant(s.Regression.MeanError), ""})
	} else {
		t.Rows = append(t.Rows, []string{"Accuracy %", formatOf(s, s.Accuracy), ""}, []string{"Accuracy of the majority class %", formatOf(s, s.Majority()), ""})
	}
	if d.Diagnosis != nil {
		for _, class := range s.ByClass[:2] {
			name := map[bool]string{true: "Sensitivity %", false: "Specificity %"}[class.Name == d.Positive]
			t.Rows = append(t.Rows, []string{wording.Remarked(name, class.Name), formatOf(s, class.Value), spanOf(s, class.Interval)})
		}
		t.Rows = append(t.Rows, []string{"AUC", fixed(d.AUC, 3), aucRange(d.Diagnosis)}, []string{"Average precision", fixed(d.AveragePrecision, 3), ""})
	}
	return t.withoutEmptyColumns()
}

// aucRange writes the AUC's interval, or nothing if there is none.
func aucRange(d *score.Diagnosis) string { return spanOf(new(score.Score), d.AUCInterval) }

// decisionMethod says how the threshold was chosen, or is empty if there is none.
func decisionMethod(d *score.Decisions) string {
	if d.Diagnosis == nil {
		return ""
	}
	aim := "the best balanced accuracy"
	if d.Wanted > 0 {
		aim = fmt.Sprintf("a sensitivity of %.4g%%", 100*d.Wanted)
	}
	thresholds := slices.Sorted(maps.Values(d.Thresholds))
	ends := slices.Compact([]string{fixed(thresholds[0], 2), fixed(thresholds[len(thresholds)-1], 2)})
	return fmt.Sprintf("The threshold on the score of %s (%s) was chosen for %s, on each fold's training speakers.",
		d.Positive, strings.Join(ends, " to "), aim)
}

// curveTable lists the points of the ROC curve and of that of precision and recall.
func curveTable(d *score.Diagnosis) grid {
	return grid{Header: []string{"Threshold", "Sensitivity", "Specificity", "Precision"}, Rows: lists.Map(d.Curve, func(cut stats.Cut) []string {
		return []string{significant(cut.Threshold), fixed(cut.Sensitivity, 4), fixed(cut.Specificity, 4), fixed(cut.Precision, 4)}
	})}
}

func featureMethod(f *audit.FeatureTests) (name, statistic string) {
	switch len(f.Classes) {
	case 0:
		return "Pearson's correlation with the label", "r"
	case 2:
		return "Welch's t-test of " + f.Classes[0] + " against " + f.Classes[1], "t"
	}
	return "One-way ANOVA across " + strconv.Itoa(len(f.Classes)) + " classes", "F"
}

// PrintFeatureTests writes the strongest features for a terminal, and counts the significant ones.
func PrintFeatureTests(w io.Writer, f *audit.FeatureTests) {
	const shown = 25
	name, statistic := featureMethod(f)
	t := grid{Header: []string{"Feature", "Highest in", "Lowest in", statistic, "R²", "p", "Corrected p"}, TextColumns: 3}
	found := 0
	for i, test := range f.Features {
		if test.Corrected < score.Significance {
			found++
		}
		if i < shown {
			highest, lowest := extremes(f, test)
			t.Rows = append(t.Rows, []string{test.Feature, highest, lowest, fixed(test.Statistic, 3), fixed(test.R2, 3), pValue(test.P), pValue(test.Corrected)})
		}
	}
	printLines(w, name+", on "+wording.Counted(f.Clips, "clip"))
	t.withoutEmptyColumns().print(w)
	printLines(w, "", fmt.Sprintf("Significant at %g after Holm's correction: %d of %s. The table shows the strongest %d.",
		score.Significance, found, wording.Counted(len(f.Features), "feature"), len(t.Rows)))
	printNotes(w, []string{"These tests take clips for independent. One speaker's clips are not, so the p-values may be too small."})
}

func extremes(f *audit.FeatureTests, test audit.FeatureTest) (highest, lowest string) {
	if test.Means == nil || math.IsNaN(test.P) {
		return "", ""
	}
	return f.Classes[floats.MaxIdx(test.Means)], f.Classes[floats.MinIdx(test.Means)]
}

// scaleTable lists the classes in their order on the line.
func scaleTable(s *score.ClassScale) grid {
	positions, order := make([]float64, len(s.Classes)), make([]int, len(s.Classes))
	for class, point := range s.Line.Points {
		positions[class] = point[0]
	}
	floats.ArgsortStable(positions, order)
	t := grid{Header: []string{"Class", "Position", "Plane x", "Plane y"}, TextColumns: 1}
	for i, class := range order {
		row := []string{s.Classes[class], fixed(positions[i], 4), "", ""}
		if s.Plane.Points != nil {
			row[2], row[3] = fixed(s.Plane.Points[class][0], 4), fixed(s.Plane.Points[class][1], 4)
		}
		t.Rows = append(t.Rows, row)
	}
	return t.withoutEmptyColumns()
}

// scaleFit says how well the maps keep the dissimilarities.
func scaleFit(s *score.ClassScale) string {
	fit := fmt.Sprintf("On the line, stress is %.4f and R² %.3f", s.Line.Stress, s.Line.R2)
	if s.Plane.Points != nil {
		fit += fmt.Sprintf("; in the plane, %.4f and %.3f", s.Plane.Stress, s.Plane.R2)
	}
	return fit + "."
}

// PrintScale writes the scale for a terminal, with the flags that regress on it.
func PrintScale(w io.Writer, s *score.ClassScale) {
	printLines(w, "Sammon's map of the classes, from their "+s.From+". "+scaleFit(s))
	scaleTable(s).Marked(mark(s.Advantages)).print(w)
	var flags []string
	for _, class := range s.Order() {
		pair := s.Classes[class] + "=" + s.Position(class)
		flags = append(flags, "--map '"+strings.ReplaceAll(pair, "'", `'\''`)+"'")
	}
	printLines(w, "", "To regress on the positions, evaluate with:", "  --classifier svr "+strings.Join(flags, " "))
	printNotes(w, []string{"Such a regression is optimistic, because the scale comes from the speakers that it is scored on."})
}

// PrintFileScore writes the scores for a terminal.
func PrintFileScore(w io.Writer, f *score.FileScore) {
	if f.Timeline != nil {
		printTimeline(f.Timeline, w, fileNotes(f))
		return
	}
	parts := systemParts(record.System{Score: f.Score, Test: f.Test})
	var headlines []string
	for _, part := range parts {
		where := ""
		if part.Test {
			where = "the test partition, "
		}
		if len(parts) > 1 {
			printLines(w, "", "On "+cmp.Or(where, "the other partitions, ")+part.Score.Size()+":")
		}
		printDetails(part.Score, w, mark(f.Advantages))
		printNotes(w, scoreCaveats(part.Score))
		headlines = append(headlines, wording.Remarked(sentence(part.Score)+" on "+where+part.Score.Size(), mark(f.Advantages)))
	}
	printNotes(w, fileNotes(f))
	printLines(w, append([]string{""}, headlines...)...)
}

func printTimeline(s *score.TimelineScore, w io.Writer, notes []string) {
	for i, heading := range []string{
		fmt.Sprintf("By time, in segments of %g s", timeline.Step),
		fmt.Sprintf("By event, with a collar of %g s", timeline.Collar),
	} {
		t := grid{Header: []string{heading, "True", "Predicted", "Hits", "Precision", "Recall", "F1"}, TextColumns: 1}
		for _, d := range append(slices.Clone(s.Classes), s.Overall) {
			c := []score.Tally{d.ByTime, d.ByEvent}[i]
			t.Rows = append(t.Rows, []string{cmp.Or(d.Class, "overall"), strconv.Itoa(c.True), strconv.Itoa(c.Predicted), strconv.Itoa(c.Hits),
				fixed(score.Percent(c.Hits, c.Predicted), 1), fixed(score.Percent(c.Hits, c.True), 1), fixed(c.F1(), 1)})
		}
		t.print(w)
	}
	printNotes(w, notes)
	printLines(w, "", fmt.Sprintf("F1 %s%% by time and %s%% by event, on the timeline of %s",
		fixed(s.Overall.ByTime.F1(), 1), fixed(s.Overall.ByEvent.F1(), 1), wording.Counted(s.Recordings, "recording")))
}

// finding says what the shortcut reaches, in the terms of a score on the same clips.
func finding(s audit.Shortcut, like *score.Score) string {
	return fmt.Sprintf("%s alone gives %s, where chance is %s.", s.Name, phrase(like, score.Group{Value: s.Score, Interval: s.Interval}), formatOf(like, like.Chance()))
}

// remainderOf says what is left of the model's score among clips that are alike in the shortcut.
func remainderOf(s audit.Shortcut, like *score.Score) string {
	if s.Within == nil {
		return fmt.Sprintf("Clips that are alike in %s never differ in label, so this corpus cannot show that the model hears anything else.", s.Name)
	}
	verdict := "nothing is shown to be left"
	if s.Within.Interval != nil && s.Within.Interval.Low > s.Within.Chance {
		verdict = "this shortcut does not explain all of it"
	}
	return fmt.Sprintf("Among clips that are alike in %s, the model has %s against chance %s: %s.",
		s.Name, phrase(like, s.Within.Group), formatOf(like, s.Within.Chance), verdict)
}

// shortcutTable lists every cue that was tried.
func shortcutTable(s audit.Shortcuts, like *score.Score) grid {
	t := grid{Header: []string{"Predicted from this alone", "Shortcut", headingOf(like), "95% interval"}, TextColumns: 2}
	for _, shortcut := range s {
		t.Rows = append(t.Rows, []string{shortcut.Name, yesOrNo(shortcut.Flagged), formatOf(like, shortcut.Score), spanOf(like, shortcut.Interval)})
	}
	return t.withoutEmptyColumns()
}

// strataTable gives the model's score in each stratum that holds different labels, and in all together.
func strataTable(s audit.Shortcut, like *score.Score) grid {
	t := grid{Header: []string{s.Name, "Clips", "Model's " + headingOf(like), "95% interval", "Chance"}, TextColumns: 1}
	add := func(name string, stratum audit.Stratum) {
		row := []string{name, strconv.Itoa(stratum.Clips), formatOf(like, stratum.Value), spanOf(like, stratum.Interval), formatOf(like, stratum.Chance)}
		if stratum.Chance == 100 {
			row = []string{wording.Remarked(name, "one class"), row[1], "", "", ""}
		}
		t.Rows = append(t.Rows, row)
	}
	for _, stratum := range s.Strata {
		add(DisplayName(stratum.Name), stratum)
	}
	if s.Within != nil {
		add("Pooled within these", *s.Within)
	}
	return t.withoutEmptyColumns()
}

// targetTable gives the main score of each of the run's targets.
func targetTable(r *record.Run) grid {
	t := grid{Header: []string{"Target", "Above chance", "Shortcuts"}, TextColumns: 3}
	for _, target := range r.Targets {
		scored := target.Headline.Main()
		if scored == nil || target.AboveChance == nil {
			continue
		}
		var shortcuts []string
		for _, shortcut := range target.Shortcuts.Flagged() {
			shortcuts = append(shortcuts, shortcut.Name)
		}
		t.Header = append(t.Header[:3], headingOf(scored), "95% interval", "p")
		t.Rows = append(t.Rows, []string{target.Target, yesOrNo(target.AboveChance.Above), wording.Listed(shortcuts),
			formatOf(scored, scored.Value), rangeOf(scored), pValue(target.AboveChance.P)})
	}
	return t.withoutEmptyColumns()
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func printTargets(r *record.Run, w io.Writer) {
	for _, target := range r.Targets {
		printLines(w, "", "Target: "+target.Target)
		PrintRun(w, target)
	}
	targetTable(r).Marked(markOf(r)).print(w)
}

func fileNotes(f *score.FileScore) (notes []string) {
	list := func(about []string, text string) {
		if len(about) > 0 {
			notes = append(notes, fmt.Sprintf(text, wording.Listed(about)))
		}
	}
	for _, partition := range f.Unpredicted {
		notes = append(notes, "The "+partition+" partition has no predictions, and is left out.")
	}
	if f.Spare > 0 {
		notes = append(notes, "No labelled clip matches "+wording.Counted(f.Spare, "prediction")+", which no figure counts.")
	}
	if t := f.Timeline; t != nil {
		list(t.OtherTiers, "These tiers hold none of the corpus's labels, and are left out: %s.")
		list(t.Unpredicted, "Nothing is predicted in %s, whose events all count as missed (--where leaves recordings out).")
		list(t.Unlabelled, "Nothing is labelled in %s, so every prediction there counts as wrong (--where leaves recordings out).")
		list(t.Unannotated, "No segment is labelled %s. Those predictions count as wrong overall, but change no other class's figures.")
		if t.Spare > 0 {
			notes = append(notes, "Some predictions are for other recordings, and no figure counts them.")
		}
	}
	return notes
}

// ShortcutWarnings returns a line for each flagged shortcut, for a check of a corpus.
func ShortcutWarnings(found audit.Shortcuts, like *score.Score) []string {
	return lists.Map(found.Flagged(), func(shortcut audit.Shortcut) string { return wording.OneLine(finding(shortcut, like)) })
}
