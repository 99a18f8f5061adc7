package results

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/plumbing/wording"
	"soundbite/stats"
)

// Heading names the metric and its unit.
func (s *Score) Heading() string {
	if s.Metric == UAR {
		return "UAR %"
	}
	return "Concordance"
}

// Format writes a value of the score's metric with the digits that matter.
func (s *Score) Format(value float64) string {
	if s.Metric == UAR {
		return fixed(value, 1)
	}
	return fixed(value, 3)
}

func digits(value float64, format byte, precision int) string {
	return defined(value, strconv.FormatFloat(value, format, precision, 64))
}

func fixed(value float64, decimals int) string { return defined(value, wording.Fixed(value, decimals)) }

// defined leaves an undefined figure empty.
func defined(value float64, text string) string {
	if math.IsNaN(value) {
		return ""
	}
	return text
}

func significant(value float64) string { return digits(value, 'g', 4) }

func pValue(p float64) string { return digits(p, 'g', 3) }

// Range writes the interval, or nothing if there is none.
func (s *Score) Range() string { return s.span(s.Interval) }

func (s *Score) span(interval *stats.Interval) string {
	if interval == nil {
		return ""
	}
	return s.Format(interval.Low) + " to " + s.Format(interval.High)
}

// Size says how many clips and speakers were scored.
func (s *Score) Size() string {
	if len(s.BySpeaker) == 1 && s.BySpeaker[0].Name == "" {
		return wording.Counted(s.Clips, "clip") + " without speaker ids"
	}
	return wording.Counted(s.Clips, "clip") + " of " + wording.Counted(len(s.BySpeaker), "speaker")
}

// Caveats says what the labels do to the score.
func (s *Score) Caveats() (caveats []string) {
	if len(s.Unknown) > 0 {
		caveats = append(caveats, fmt.Sprintf("The system was not trained on %s: each counts in the UAR with a recall of 0. "+
			"Rename such labels with --map, or leave them out with --where.", wording.Listed(s.Unknown)))
	}
	if len(s.Absent) > 0 {
		caveats = append(caveats, fmt.Sprintf("No scored clip is labelled %s, so every such prediction counts as wrong.", wording.Listed(s.Absent)))
	}
	if s.Shared != nil {
		caveats = append(caveats, fmt.Sprintf("On the classes that both sides have (%s): %s, %s.",
			s.Shared.Name, s.phrase(*s.Shared), wording.Counted(s.Shared.Clips, "clip")))
	}
	if len(s.Confined) > 0 {
		most := percent(len(s.ByClass)-len(s.Confined)-len(s.Unknown), len(s.ByClass))
		caveats = append(caveats, fmt.Sprintf("Only one speaker, or one fold, has %s. A class cannot be learnt while all its clips are held out, "+
			"so the UAR cannot pass %s%%. Add speakers, or merge or leave out the class with --map or --where.", wording.Listed(s.Confined), s.Format(most)))
	}
	if s.Unanswered > 0 {
		caveats = append(caveats, fmt.Sprintf("There is no prediction for %s, which counts against the score (see the column note).", wording.Counted(s.Unanswered, "clip")))
	}
	for class, name := range s.Classes {
		if s.predictedAs(class) == s.Clips && len(s.ByClass) > 1 {
			caveats = append(caveats, fmt.Sprintf("Every clip is predicted as %s.", wording.OneLine(name)))
		}
	}
	return caveats
}

func (s *Score) predictedAs(class int) (clips int) {
	for _, row := range s.Confusion {
		clips += row[class]
	}
	return clips
}

// MetricsTable lists the figures beside Value.
func (s *Score) MetricsTable() Table {
	rows := [][]string{{s.Heading(), s.Format(s.Value)}}
	if fit := s.Regression; fit != nil {
		rows = append(rows,
			[]string{"Correlation", fixed(fit.Correlation, 3)},
			[]string{"R² (squared correlation)", fixed(fit.R2, 3)},
			[]string{"Coefficient of determination", fixed(fit.Determination, 3)},
			[]string{"Mean absolute error", significant(fit.MeanError)},
			[]string{"Relative absolute error %", fixed(100*fit.RelativeError, 1)})
	} else {
		rows = append(rows,
			[]string{"Accuracy %", s.Format(s.Accuracy)},
			[]string{"Accuracy of the majority class %", s.Format(s.Majority())},
			[]string{"Chance UAR %", s.Format(s.Chance())})
	}
	if s.Calibration != nil {
		rows = append(rows, []string{"Expected calibration error", fixed(s.Calibration.Error, 3)})
	}
	return Table{Header: []string{"Metric", "Value"}, Rows: rows, TextColumns: 1}
}

// CalibrationTable lists the bins of Calibration, which must not be nil.
func (s *Score) CalibrationTable() Table {
	t := Table{Header: []string{"Mean probability", "Share that is right", "Clips"}}
	for _, bin := range s.Calibration.Bins {
		t.Rows = append(t.Rows, []string{fixed(bin.Confidence, 3), fixed(bin.Accuracy, 3), strconv.Itoa(bin.Clips)})
	}
	return t
}

// Chance is the value that guessing would reach.
func (s *Score) Chance() float64 {
	if len(s.ByClass) == 0 {
		return 0
	}
	return percent(1, len(s.ByClass))
}

// Majority is the accuracy of always predicting the commonest class, in percent.
func (s *Score) Majority() (accuracy float64) {
	for _, class := range s.ByClass {
		accuracy = max(accuracy, percent(class.Clips, s.Clips))
	}
	return accuracy
}

// ConfusionTable counts clips by true and predicted class.
func (s *Score) ConfusionTable() Table {
	t := Table{Header: append([]string{"True / predicted"}, s.Classes...), TextColumns: 1}
	for class, counts := range s.Confusion {
		row := []string{s.Classes[class]}
		for _, count := range counts {
			row = append(row, strconv.Itoa(count))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// ClassTable gives each class's recall and the class that it is most often taken for.
func (s *Score) ClassTable() Table {
	t := Table{Header: []string{"Class", "Most often taken for", "Clips", "Precision %", "Recall %", "95% interval"}, TextColumns: 2}
	for _, group := range s.ByClass {
		class := slices.Index(s.Classes, group.Name)
		counts, predicted := s.Confusion[class], s.predictedAs(class)
		var mistake, precision string
		wrong := slices.Clone(counts)
		wrong[class] = 0
		if most := slices.Max(wrong); most > 0 {
			mistake = fmt.Sprintf("%s (%d)", s.Classes[slices.Index(wrong, most)], most)
		}
		if predicted > 0 {
			precision = s.Format(percent(counts[class], predicted))
		}
		t.Rows = append(t.Rows, []string{group.Name, mistake, strconv.Itoa(group.Clips), precision, s.Format(group.Value), s.span(group.Interval)})
	}
	return t.withoutEmptyColumns()
}

// GroupTable scores speakers, or the values of a column.
func (s *Score) GroupTable(heading string, groups []Group) Table {
	if len(groups) == 0 {
		return Table{Header: []string{heading}}
	}
	t := Table{Header: []string{heading, "Clips", s.Heading(), "95% interval"}, TextColumns: 1}
	if s.Regression != nil {
		t.Header = append(t.Header, "R²", "Mean absolute error")
	}
	for _, group := range groups {
		row := []string{DisplayName(group.Name), strconv.Itoa(group.Clips), s.Format(group.Value), s.span(group.Interval)}
		if s.Regression != nil {
			fit := cmp.Or(group.Regression, &stats.Regression{})
			row = append(row, fixed(fit.R2, 3), significant(fit.MeanError))
		}
		t.Rows = append(t.Rows, row)
	}
	return t.withoutEmptyColumns()
}

// Print writes the score for a terminal.
func (s *Score) Print(w io.Writer) {
	printLines(w, s.sentence()+" on "+s.Size())
	s.printDetails(w, "")
	printNotes(w, s.Caveats())
}

func (s *Score) sentence() string { return s.phrase(s.Named("")) }

// phrase is, for example, "UAR 73.3% (95% interval 68.0 to 78.1)".
func (s *Score) phrase(group Group) string {
	text := "Concordance " + s.Format(group.Value)
	if s.Metric == UAR {
		text = "UAR " + s.Format(group.Value) + "%"
	}
	if group.Interval == nil {
		return text
	}
	return wording.Remarked(text, "95% interval "+s.span(group.Interval))
}

func (s *Score) printDetails(w io.Writer, mark string) {
	s.MetricsTable().Marked(mark).print(w)
	// A wider matrix would wrap; the table of classes still names the commonest confusions.
	const widestMatrix = 20
	if len(s.Classes) <= widestMatrix {
		narrowed(s.ConfusionTable()).Marked(mark).print(w)
	}
	s.ClassTable().Marked(mark).print(w)
	for _, by := range s.ByColumn {
		s.GroupTable(by.Column, by.Groups).Marked(mark).print(w)
	}
}

// narrowed numbers the columns of a confusion matrix whose names would not fit on a line.
func narrowed(confusion Table) Table {
	const lineWidth = 100
	if displayWidth(strings.Join(confusion.Header, "  ")) > lineWidth {
		for i, row := range confusion.Rows {
			confusion.Header[i+1] = strconv.Itoa(i + 1)
			row[0] = fmt.Sprintf("%2d %s", i+1, row[0])
		}
	}
	return confusion
}

func printNotes(w io.Writer, notes []string) {
	for _, note := range notes {
		printLines(w, "", "Note: "+note)
	}
}
