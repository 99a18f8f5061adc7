package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
	"soundbite/stats"
)

// headingOf names the metric and its unit.
func headingOf(s *score.Score) string {
	if s.Metric == score.UAR {
		return "UAR %"
	}
	return "Concordance"
}

// formatOf writes a value of the score's metric with the digits that matter.
func formatOf(s *score.Score, value float64) string {
	if s.Metric == score.UAR {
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

// rangeOf writes the interval, or nothing if there is none.
func rangeOf(s *score.Score) string { return spanOf(s, s.Interval) }

func spanOf(s *score.Score, interval *stats.Interval) string {
	if interval == nil {
		return ""
	}
	return formatOf(s, interval.Low) + " to " + formatOf(s, interval.High)
}

// scoreCaveats says what the labels do to the score.
func scoreCaveats(s *score.Score) (caveats []string) {
	if len(s.Unknown) > 0 {
		caveats = append(caveats, fmt.Sprintf("The system was not trained on %s: each counts in the UAR with a recall of 0. "+
			"Rename such labels with --map, or leave them out with --where.", wording.Listed(s.Unknown)))
	}
	if len(s.Absent) > 0 {
		caveats = append(caveats, fmt.Sprintf("No scored clip is labelled %s, so every such prediction counts as wrong.", wording.Listed(s.Absent)))
	}
	if s.Shared != nil {
		caveats = append(caveats, fmt.Sprintf("On the classes that both sides have (%s): %s, %s.",
			s.Shared.Name, phrase(s, *s.Shared), wording.Counted(s.Shared.Clips, "clip")))
	}
	if len(s.Confined) > 0 {
		most := score.Percent(len(s.ByClass)-len(s.Confined)-len(s.Unknown), len(s.ByClass))
		caveats = append(caveats, fmt.Sprintf("Only one speaker, or one fold, has %s. A class cannot be learnt while all its clips are held out, "+
			"so the UAR cannot pass %s%%. Add speakers, or merge or leave out the class with --map or --where.", wording.Listed(s.Confined), formatOf(s, most)))
	}
	if s.Unanswered > 0 {
		caveats = append(caveats, fmt.Sprintf("There is no prediction for %s, which counts against the score (see the column note).", wording.Counted(s.Unanswered, "clip")))
	}
	for class, name := range s.Classes {
		if s.PredictedAs(class) == s.Clips && len(s.ByClass) > 1 {
			caveats = append(caveats, fmt.Sprintf("Every clip is predicted as %s.", wording.OneLine(name)))
		}
	}
	return caveats
}

// metricsTable lists the figures beside Value.
func metricsTable(s *score.Score) grid {
	rows := [][]string{{headingOf(s), formatOf(s, s.Value)}}
	if fit := s.Regression; fit != nil {
		rows = append(rows,
			[]string{"Correlation", fixed(fit.Correlation, 3)},
			[]string{"R² (squared correlation)", fixed(fit.R2, 3)},
			[]string{"Coefficient of determination", fixed(fit.Determination, 3)},
			[]string{"Mean absolute error", significant(fit.MeanError)},
			[]string{"Relative absolute error %", fixed(100*fit.RelativeError, 1)})
	} else {
		rows = append(rows,
			[]string{"Accuracy %", formatOf(s, s.Accuracy)},
			[]string{"Accuracy of the majority class %", formatOf(s, s.Majority())},
			[]string{"Chance UAR %", formatOf(s, s.Chance())})
	}
	if s.Calibration != nil {
		rows = append(rows, []string{"Expected calibration error", fixed(s.Calibration.Error, 3)})
	}
	return grid{Header: []string{"Metric", "Value"}, Rows: rows, TextColumns: 1}
}

// calibrationTable lists the bins of Calibration, which must not be nil.
func calibrationTable(s *score.Score) grid {
	t := grid{Header: []string{"Mean probability", "Share that is right", "Clips"}}
	for _, bin := range s.Calibration.Bins {
		t.Rows = append(t.Rows, []string{fixed(bin.Confidence, 3), fixed(bin.Accuracy, 3), strconv.Itoa(bin.Clips)})
	}
	return t
}

// confusionTable counts clips by true and predicted class.
func confusionTable(s *score.Score) grid {
	t := grid{Header: append([]string{"True / predicted"}, s.Classes...), TextColumns: 1}
	for class, counts := range s.Confusion {
		row := []string{s.Classes[class]}
		for _, count := range counts {
			row = append(row, strconv.Itoa(count))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// classTable gives each class's recall and the class that it is most often taken for.
func classTable(s *score.Score) grid {
	t := grid{Header: []string{"Class", "Most often taken for", "Clips", "Precision %", "Recall %", "95% interval"}, TextColumns: 2}
	for _, group := range s.ByClass {
		class := slices.Index(s.Classes, group.Name)
		counts, predicted := s.Confusion[class], s.PredictedAs(class)
		var mistake, precision string
		wrong := slices.Clone(counts)
		wrong[class] = 0
		if most := slices.Max(wrong); most > 0 {
			mistake = fmt.Sprintf("%s (%d)", s.Classes[slices.Index(wrong, most)], most)
		}
		if predicted > 0 {
			precision = formatOf(s, score.Percent(counts[class], predicted))
		}
		t.Rows = append(t.Rows, []string{group.Name, mistake, strconv.Itoa(group.Clips), precision, formatOf(s, group.Value), spanOf(s, group.Interval)})
	}
	return t.withoutEmptyColumns()
}

// groupTable scores speakers, or the values of a column.
func groupTable(s *score.Score, heading string, groups []score.Group) grid {
	if len(groups) == 0 {
		return grid{Header: []string{heading}}
	}
	t := grid{Header: []string{heading, "Clips", headingOf(s), "95% interval"}, TextColumns: 1}
	if s.Regression != nil {
		t.Header = append(t.Header, "R²", "Mean absolute error")
	}
	for _, group := range groups {
		row := []string{DisplayName(group.Name), strconv.Itoa(group.Clips), formatOf(s, group.Value), spanOf(s, group.Interval)}
		if s.Regression != nil {
			fit := cmp.Or(group.Regression, &stats.Regression{})
			row = append(row, fixed(fit.R2, 3), significant(fit.MeanError))
		}
		t.Rows = append(t.Rows, row)
	}
	return t.withoutEmptyColumns()
}

// printScore writes the score for a terminal.
func printScore(s *score.Score, w io.Writer) {
	printLines(w, sentence(s)+" on "+s.Size())
	printDetails(s, w, "")
	printNotes(w, scoreCaveats(s))
}

func sentence(s *score.Score) string { return phrase(s, s.Named("")) }

// phrase is, for example, "UAR 73.3% (95% interval 68.0 to 78.1)".
func phrase(s *score.Score, group score.Group) string {
	text := "Concordance " + formatOf(s, group.Value)
	if s.Metric == score.UAR {
		text = "UAR " + formatOf(s, group.Value) + "%"
	}
	if group.Interval == nil {
		return text
	}
	return wording.Remarked(text, "95% interval "+spanOf(s, group.Interval))
}

func printDetails(s *score.Score, w io.Writer, mark string) {
	metricsTable(s).Marked(mark).print(w)
	// A wider matrix would wrap; the table of classes still names the commonest confusions.
	const widestMatrix = 20
	if len(s.Classes) <= widestMatrix {
		narrowed(confusionTable(s)).Marked(mark).print(w)
	}
	classTable(s).Marked(mark).print(w)
	for _, by := range s.ByColumn {
		groupTable(s, by.Column, by.Groups).Marked(mark).print(w)
	}
}

// narrowed numbers the columns of a confusion matrix whose names would not fit on a line.
func narrowed(confusion grid) grid {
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
