package prediction

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"soundbite/audio"
	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
)

// TestFold is the fold of the test partition's rows.
const TestFold = "test"

const scorePrefix = "score_"

// Row is what a system said about one clip.
type Row struct {
	File string
	// Start and End are in seconds. An End of 0 is the end of the file.
	Start, End float64
	Channel    audio.Channel
	// Label is empty for an unlabelled clip, which is never scored. Predicted is empty for one without a signal.
	Speaker, Fold, Label, Predicted string
	// Scores holds one score for each of the system's classes, or is nil.
	Scores []float64
	// Note says why there is no prediction, or why to doubt it.
	Note string
	// Targets holds each prediction of a model with several targets. The fields above are then the first one's.
	Targets []Target
	// Columns holds the manifest's other columns, to break scores down by. They are not written.
	Columns map[string]string
}

// Table is the content of predictions.csv.
type Table struct {
	// Classes are those that the system knows. Without any, Label and Predicted hold numbers.
	Classes []string
	Rows    []Row
}

// WriteCSV writes an evaluation's columns: file, start, end, speaker, fold, label, predicted,
// the scores and note.
func (p Table) WriteCSV(w io.Writer) error { return csv.NewWriter(w).WriteAll(p.records(true)) }

// WritePlainCSV writes a trained model's columns: file, start, end, predicted, the scores and note.
func (p Table) WritePlainCSV(w io.Writer) error {
	return csv.NewWriter(w).WriteAll(p.records(false))
}

// AppendPlainCSV is WritePlainCSV without the header.
func (p Table) AppendPlainCSV(w io.Writer) error {
	return csv.NewWriter(w).WriteAll(p.records(false)[1:])
}

// records returns the header and the rows.
func (p Table) records(labelled bool) [][]string {
	channels := slices.ContainsFunc(p.Rows, func(row Row) bool { return row.Channel != audio.Mix })
	scoreNames := p.scoreNames()
	record := func(row Row) (names, cells []string) {
		start, end := row.bounds()
		names, cells = []string{"file", "start", "end"}, []string{row.File, start, end}
		if channels {
			names, cells = append(names, "channel"), append(cells, row.Channel.Cell())
		}
		if labelled {
			names, cells = append(names, "speaker"), append(cells, row.Speaker)
		}
		if labelled && row.Targets == nil {
			names, cells = append(names, "fold", "label"), append(cells, row.Fold, row.Label)
		}
		outcomeNames, outcome := row.outcome(scoreNames, labelled)
		return slices.Concat(names, outcomeNames, []string{"note"}), slices.Concat(cells, outcome, []string{row.Note})
	}
	records := make([][]string, 1+len(p.Rows))
	records[0], _ = record(Row{})
	for i, row := range p.Rows {
		records[0], records[1+i] = record(row)
	}
	return records
}

func (p Table) scoreNames() (names []string) {
	if slices.ContainsFunc(p.Rows, func(row Row) bool { return row.Predicted != "" && len(row.Scores) == 0 }) {
		return nil
	}
	for _, class := range p.Classes {
		names = append(names, scorePrefix+class)
	}
	return names
}

// scoreTexts keeps the digits of a float32, which is all that the features had.
func (p Row) scoreTexts(count int) []string {
	texts := make([]string, count)
	for i, score := range p.Scores[:min(count, len(p.Scores))] {
		texts[i] = strconv.FormatFloat(score, 'g', -1, 32)
	}
	return texts
}

func (p Row) bounds() (start, end string) {
	return table.FormatSeconds(p.Start), table.FormatEnd(p.End)
}

// Clip names the file and, if only a part of it is meant, that part.
func (p Row) Clip() string {
	name := p.File
	if p.Channel != audio.Mix {
		name += " channel " + p.Channel.Cell()
	}
	if p.Start == 0 && p.End == 0 {
		return name
	}
	start, end := p.bounds()
	return name + " [" + start + ":" + end + "]"
}

// Labelled returns the rows that can be scored: those of held-out speakers, and the test partition's.
func (p Table) Labelled() (heldOut, test Table) {
	heldOut.Classes, test.Classes = p.Classes, p.Classes
	for _, row := range p.Rows {
		switch {
		case row.Label == "":
		case row.Fold == TestFold:
			test.Rows = append(test.Rows, row)
		default:
			heldOut.Rows = append(heldOut.Rows, row)
		}
	}
	return heldOut, test
}

// Numbers returns the labels and predictions of a regression. What is no number becomes NaN.
func (p Table) Numbers() (truth, predicted []float64) {
	for _, row := range p.Rows {
		truth, predicted = append(truth, Number(row.Label)), append(predicted, Number(row.Predicted))
	}
	return truth, predicted
}

// Number reads a label or a prediction of a regression. What is no number becomes NaN.
func Number(text string) float64 {
	value, ok := table.ParseNumber(text)
	if !ok {
		return math.NaN()
	}
	return value
}

// Split groups the rows by the name given for each.
func (p Table) Split(names []string) map[string]Table {
	groups := map[string]Table{}
	for i, name := range names {
		groups[name] = Table{Classes: p.Classes, Rows: append(groups[name].Rows, p.Rows[i])}
	}
	return groups
}

// GroupBy splits the rows by a key, and returns the keys in order.
func (p Table) GroupBy(key func(Row) string) ([]string, map[string]Table) {
	return p.Distinct(key), p.Split(lists.Map(p.Rows, key))
}

// Distinct returns the keys of the rows, once each and in order.
func (p Table) Distinct(key func(Row) string) []string {
	return lists.Distinct(lists.Map(p.Rows, key))
}

// Where returns a copy of the rows that pass a test.
func (p Table) Where(test func(Row) bool) Table {
	kept := Table{Classes: p.Classes}
	for _, row := range p.Rows {
		if test(row) {
			kept.Rows = append(kept.Rows, row)
		}
	}
	return kept
}

// BySpeaker is a key for GroupBy and Distinct.
func BySpeaker(row Row) string { return row.Speaker }

// ByLabel is a key for GroupBy and Distinct.
func ByLabel(row Row) string { return row.Label }

// Right reports whether the row predicts its label.
func (p Row) Right() bool { return p.Predicted == p.Label }

// Cells returns each row's cell in a column.
func (p Table) Cells(column string) []string {
	return lists.Map(p.Rows, func(row Row) string { return row.Column(column) })
}

// Column returns one of the row's own columns or of the manifest's.
func (p Row) Column(name string) string {
	if value, ok := p.Columns[name]; ok {
		return value
	}
	for key, value := range p.Columns {
		if table.SameName(key, name) {
			return value
		}
	}
	return map[string]string{"speaker": p.Speaker, "fold": p.Fold, "label": p.Label}[name]
}

// Labels returns the distinct labels, in order.
func (p Table) Labels() []string {
	return lists.DistinctGiven(lists.Map(p.Rows, ByLabel))
}

// NumberText writes a number so that Number reads it back exactly.
func NumberText(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// Pick returns the rows at some positions.
func (p Table) Pick(positions []int) Table {
	return Table{Classes: p.Classes, Rows: lists.Pick(p.Rows, positions)}
}
