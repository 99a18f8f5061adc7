package corpus

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"soundbite/internal/plumbing/lists"
)

// maxClassColumns is the most classes that the table shows. A numeric target has one for each value.
const maxClassColumns = 40

// Report is the outcome of [Check].
type Report struct {
	// Errors would stop a run or inflate its score. Warnings deserve a look.
	Errors, Warnings []Problem
	// Seconds is the length of all the readable clips.
	Seconds float64
	// Survey is what the audio showed.
	Survey *Survey

	corpus *Corpus
	// sharedSources are those of the warnings that dropping repeats leaves as they are.
	sharedSources []Problem
}

// Problem is one finding, of a kind such as "missing" or "clipped".
type Problem struct {
	Kind, Message string
}

func (r *Report) fail(kind, format string, values ...any) {
	r.Errors = append(r.Errors, Problem{kind, fmt.Sprintf(format, values...)})
}

func (r *Report) warn(kind, format string, values ...any) {
	r.Warnings = append(r.Warnings, Problem{kind, fmt.Sprintf(format, values...)})
}

// Failed reports whether there are errors.
func (r Report) Failed() bool { return len(r.Errors) > 0 }

// Write prints a summary, the table of speakers and classes, and every problem by kind.
func (r Report) Write(w io.Writer) error {
	var text strings.Builder
	r.writeSummary(&text)
	if err := r.writeClasses(&text); err != nil {
		return err
	}
	writeProblems(&text, "error", r.Errors)
	writeProblems(&text, "warning", r.Warnings)
	fmt.Fprintf(&text, "\nerrors: %d, warnings: %d\n", len(r.Errors), len(r.Warnings))
	_, err := io.WriteString(w, text.String())
	return err
}

func (r Report) writeSummary(text *strings.Builder) {
	clips := r.corpus.Clips
	fmt.Fprintf(text, "%s\nclips: %d, minutes: %.1f, speakers: %d", r.corpus.Path, len(clips), r.Seconds/60,
		len(groupBy(clips, func(clip Clip) string { return clip.Speaker })))
	counts := map[string]int{}
	for _, clip := range clips {
		counts[clip.Partition]++
		if clip.Label == "" {
			counts["unlabelled"]++
		}
	}
	for _, name := range []string{Train, Dev, Test, "unlabelled"} {
		if counts[name] > 0 {
			fmt.Fprintf(text, ", %s: %d", name, counts[name])
		}
	}
	text.WriteString("\n")
}

func (r Report) writeClasses(text *strings.Builder) error {
	counts, classes := countClasses(r.corpus.Clips)
	if len(classes) > maxClassColumns {
		fmt.Fprintf(text, "%d distinct labels, too many for a table\n", len(classes))
		return nil
	}
	if len(classes) == 0 {
		return nil
	}
	lines := []string{"", "speaker\t" + strings.Join(classes, "\t")}
	totals := map[string]int{}
	line := func(name string, ofClass map[string]int) string {
		for _, class := range classes {
			name += "\t" + strconv.Itoa(ofClass[class])
		}
		return name
	}
	for _, speaker := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, line(speaker, counts[speaker]))
		for class, count := range counts[speaker] {
			totals[class] += count
		}
	}
	columns := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(columns, strings.Join(append(lines, line("all", totals)), "\n")); err != nil {
		return err
	}
	return columns.Flush()
}

func writeProblems(text *strings.Builder, severity string, problems []Problem) {
	var kinds []string
	messages := map[string][]string{}
	for _, problem := range problems {
		kinds = lists.AppendNew(kinds, problem.Kind)
		messages[problem.Kind] = append(messages[problem.Kind], problem.Message)
	}
	for _, kind := range kinds {
		fmt.Fprintf(text, "\n%s: %s (%d)\n  %s\n", severity, kind, len(messages[kind]), strings.Join(messages[kind], "\n  "))
	}
}
