package report

import (
	"fmt"
	"io"
	"strings"

	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// File is the page that Write puts into a run's folder, beside two folders.
const File = "report.html"

// Write writes report.html into dir, each figure as SVG and PDF into figures/, and each table as
// Markdown, CSV and LaTeX into tables/. The predictions are the headline system's. Spectrograms and
// listen may be nil.
func Write(
	dir string, run record.Run, predictions prediction.Table, spectrograms []Spectrogram, listen Listener,
) error {
	return runDocument(&run, predictions, spectrograms, listen).Write(dir, File)
}

// PrintRun writes a run's results for a terminal: those of each target, if it has several, and then its own.
func PrintRun(w io.Writer, run *record.Run) {
	for _, target := range run.Targets {
		_, _ = fmt.Fprintf(w, "Target: %s\n\n", wording.OneLine(target.Target))
		PrintRun(w, target)
		_, _ = fmt.Fprintln(w)
	}
	runDocument(run, prediction.Table{}, nil, nil).Print(w)
}

// PrintComparison writes a comparison for a terminal, with a verdict on each part.
func PrintComparison(w io.Writer, c *score.Comparison) { comparisonDocument(c).Print(w) }

// PrintFileScore writes the score of a file of predictions, or of a timeline, for a terminal.
func PrintFileScore(w io.Writer, f *score.FileScore) { fileDocument(f).Print(w) }

// PrintFeatureTests writes the strongest features for a terminal, and counts the significant ones.
func PrintFeatureTests(w io.Writer, f *audit.FeatureTests) { featureDocument(f).Print(w) }

// PrintScale writes a scale for a terminal, with the flags that regress on it.
func PrintScale(w io.Writer, s *score.ClassScale) { scaleDocument(s).Print(w) }

// ShortcutWarnings returns what a check of a corpus says of the attributes that it tried, in a line each.
func ShortcutWarnings(found audit.Shortcuts, like *score.Score) []string {
	warnings := lists.Map(found.Flagged(), func(shortcut audit.Shortcut) string { return shortcutScore(shortcut, like) })
	for _, alert := range cutAlerts(found, like) {
		warnings = append(warnings, alert.Title+". "+strings.Join(alert.Lines, " "))
	}
	return lists.Map(append(warnings, wordNotes(found, nil)...), wording.OneLine)
}
