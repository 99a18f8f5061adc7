package speech

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"soundbite/asr"
	"soundbite/internal/format/table"
)

// The names of the rows and the column of a ConditionMatrix that are not one condition.
const (
	Unadapted     = "(unadapted)"
	AllConditions = "(all)"
)

// ConditionMatrix holds word errors by training and test condition, as Table 6 of Hantke et al.
type ConditionMatrix struct {
	// Conditions are those of the test speakers, sorted.
	Conditions   []string
	TestSpeakers []string
	// Rows are Unadapted, each condition of the training speakers, then AllConditions.
	Rows []ConditionRow
}

// ConditionRow is one recogniser's result.
type ConditionRow struct {
	// Training names what it was adapted on, and Clips counts those clips.
	Training string
	Clips    int
	// Errors has a count for each of the matrix's Conditions.
	Errors []asr.Errors
}

// Total sums the errors of all test conditions.
func (r ConditionRow) Total() (total asr.Errors) {
	for _, errors := range r.Errors {
		total = total.Add(errors)
	}
	return total
}

// cells lays out the word error rates in per cent, with each condition's name passed through quote.
func (m *ConditionMatrix) cells(quote func(string) string) [][]string {
	percent := func(e asr.Errors) string { return fmt.Sprintf("%.2f", 100*e.Rate()) }
	header := []string{"training", "clips"}
	for _, condition := range m.Conditions {
		header = append(header, quote(condition))
	}
	lines := [][]string{append(header, AllConditions)}
	for _, row := range m.Rows {
		line := []string{quote(row.Training), strconv.Itoa(row.Clips)}
		for _, errors := range row.Errors {
			line = append(line, percent(errors))
		}
		lines = append(lines, append(line, percent(row.Total())))
	}
	return lines
}

// WriteCSV writes the word error rates in per cent, one line for each training condition.
func (m *ConditionMatrix) WriteCSV(w io.Writer) error {
	lines := m.cells(table.SpreadsheetSafe)
	return table.Write(w, lines[0], lines[1:])
}

// Print writes the same table for a terminal.
func (m *ConditionMatrix) Print(w io.Writer) error {
	escape := func(text string) string { return strings.Trim(strconv.Quote(text), `"`) }
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(columns, "WER in %% by training (rows) and test condition, on %d words of the held-out speakers %s\n\n",
		m.Rows[0].Total().Length, escape(strings.Join(m.TestSpeakers, ", ")))
	for _, line := range m.cells(escape) {
		fmt.Fprintln(columns, strings.Join(line, "\t")+"\t")
	}
	return columns.Flush()
}
