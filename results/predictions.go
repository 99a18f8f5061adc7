package results

import (
	"encoding/csv"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/table"
)

// TestFold is the fold of the test partition's rows.
const TestFold = "test"

const scorePrefix = "score_"

// Prediction is what a system said about one clip.
type Prediction struct {
	File string
	// Start and End are in seconds. An End of 0 is the end of the file.
	Start, End float64
	// Label is empty for an unlabelled clip, which is never scored.
	Speaker, Fold, Label, Predicted string
	// Scores holds one score for each of the system's classes, or is nil in every row.
	Scores []float64
	// Columns holds the manifest's other columns, to break scores down by. They are not written.
	Columns map[string]string
}

// Predictions is the content of predictions.csv.
type Predictions struct {
	// Classes are those that the system knows. Without any, Label and Predicted hold numbers.
	Classes []string
	Rows    []Prediction
}

// WriteCSV writes an evaluation's columns: file, start, end, speaker, fold, label, predicted and
// the scores.
func (p Predictions) WriteCSV(w io.Writer) error {
	return p.writeCSV(w, []string{"speaker", "fold", "label"}, func(row Prediction) []string {
		return []string{row.Speaker, row.Fold, row.Label}
	})
}

// WritePlainCSV writes a trained model's columns: file, start, end, predicted and the scores.
func (p Predictions) WritePlainCSV(w io.Writer) error {
	return p.writeCSV(w, nil, func(Prediction) []string { return nil })
}

func (p Predictions) writeCSV(w io.Writer, extraNames []string, extra func(Prediction) []string) error {
	out := csv.NewWriter(w)
	err := out.Write(slices.Concat([]string{"file", "start", "end"}, extraNames, []string{"predicted"}, p.scoreNames()))
	if err != nil {
		return err
	}
	for _, row := range p.Rows {
		start, end := row.bounds()
		if err := out.Write(slices.Concat([]string{row.File, start, end}, extra(row), []string{row.Predicted}, row.scoreTexts())); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func (p Predictions) scoreNames() (names []string) {
	if len(p.Rows) > 0 && len(p.Rows[0].Scores) == 0 {
		return nil
	}
	for _, class := range p.Classes {
		names = append(names, scorePrefix+class)
	}
	return names
}

// scoreTexts keeps the digits of a float32, which is all that the features had.
func (p Prediction) scoreTexts() []string {
	texts := make([]string, len(p.Scores))
	for i, score := range p.Scores {
		texts[i] = strconv.FormatFloat(score, 'g', -1, 32)
	}
	return texts
}

func (p Prediction) bounds() (start, end string) {
	return table.FormatSeconds(p.Start), table.FormatEnd(p.End)
}

// Clip names the file and, if only a part of it is meant, that part.
func (p Prediction) Clip() string {
	if p.Start == 0 && p.End == 0 {
		return p.File
	}
	start, end := p.bounds()
	return p.File + " [" + start + ":" + end + "]"
}

// Labelled returns the rows that can be scored: those of held-out speakers, and the test partition's.
func (p Predictions) Labelled() (heldOut, test Predictions) {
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
func (p Predictions) Numbers() (truth, predicted []float64) {
	for _, row := range p.Rows {
		truth, predicted = append(truth, number(row.Label)), append(predicted, number(row.Predicted))
	}
	return truth, predicted
}

func number(text string) float64 {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !table.IsNumber(text) {
		return math.NaN()
	}
	return value
}

// groupBy splits the rows by a key, and returns the keys in order.
func (p Predictions) groupBy(key func(Prediction) string) ([]string, map[string]Predictions) {
	groups := map[string]Predictions{}
	for _, row := range p.Rows {
		name := key(row)
		groups[name] = Predictions{Classes: p.Classes, Rows: append(groups[name].Rows, row)}
	}
	return slices.Sorted(maps.Keys(groups)), groups
}

func bySpeaker(row Prediction) string { return row.Speaker }

// column returns one of the row's own columns or of the manifest's.
func (p Prediction) column(name string) string {
	if value, ok := p.Columns[name]; ok {
		return value
	}
	if value, ok := p.Columns[strings.ToLower(name)]; ok {
		return value
	}
	return map[string]string{"speaker": p.Speaker, "fold": p.Fold, "label": p.Label}[name]
}
