package prediction

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"

	"soundbite/audio"
	"soundbite/internal/format/arff"
	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
)

// predictedNames are what other tools call the column of predictions, the likeliest first.
var predictedNames = []string{"predicted", "prediction", "predictions", "pred", "y_pred", "predicted_label",
	"predicted_class", "pred_label", "hypothesis"}

// Read reads predictions.csv, either challenge's submission, or any table with a column
// of file names and one of predictions.
func Read(path string) (Table, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Table{}, err
	}
	return Parse(path, data)
}

// Parse is Read for a file's content.
func Parse(path string, data []byte) (Table, error) {
	parse := parseTable
	if arffStart.Match(data) {
		parse = parseARFF
	}
	p, err := parse(path, data)
	if err != nil {
		return Table{}, err
	}
	if len(p.Rows) == 0 {
		return Table{}, fmt.Errorf("%s holds no predictions", path)
	}
	if values := p.Values(); len(p.Classes) == 0 && !table.Measurements(values) {
		p.Classes = values
	}
	return p, nil
}

// Values returns the distinct labels and predictions, in order.
func (p Table) Values() []string {
	var values []string
	for _, row := range p.Rows {
		values = append(values, row.Label, row.Predicted)
	}
	return lists.DistinctGiven(values)
}

func parseTable(path string, data []byte) (Table, error) {
	t, err := table.Parse(path, data)
	if err != nil {
		pairs, notPairs := table.ParsePairs(path, data)
		if notPairs != nil {
			return Table{}, err
		}
		t = pairs
	}
	return readRows(t, t.Rows())
}

func readRows(t *table.Table, rows iter.Seq2[table.Row, error]) (Table, error) {
	columns, err := findColumns(t)
	if err != nil {
		return Table{}, err
	}
	p := Table{Classes: columns.classes}
	for row, err := range rows {
		if err != nil {
			return Table{}, err
		}
		prediction, err := columns.read(t, row)
		if err != nil {
			return Table{}, err
		}
		p.Rows = append(p.Rows, prediction)
	}
	return p, nil
}

// predictionColumns holds positions in a header, or -1.
type predictionColumns struct {
	file, speaker, fold, label, predicted, note int

	segment table.SegmentColumns
	scores  []int
	classes []string
}

func findColumns(t *table.Table) (c predictionColumns, err error) {
	header, file := t.Columns, t.File
	c = predictionColumns{
		file: file, speaker: t.Column("speaker"), fold: t.Column("fold"),
		label: t.Column("label"), note: t.Column("note"),
	}
	c.segment, err = t.Segments()
	if err != nil {
		return c, err
	}
	var others []int
	for i, name := range header {
		if n := len(scorePrefix); len(name) > n && strings.EqualFold(name[:n], scorePrefix) {
			c.scores, c.classes = append(c.scores, i), append(c.classes, name[n:])
		} else if i != c.file && !slices.Contains(c.segment.Positions(), i) && (name != "" || header[file] == "") {
			others = append(others, i)
		}
	}
	for _, name := range predictedNames {
		c.predicted = table.Find(header, name)
		if c.predicted >= 0 {
			return c, nil
		}
	}
	// A column such as "class" is the prediction only if no other could be. Beside another, it may
	// be the truth, and would score 100%.
	if len(others) != 1 {
		return c, fmt.Errorf("%s: it is not clear which column holds the predictions "+
			"(call that one predicted, in a header row)", t.Path)
	}
	c.predicted, c.label = others[0], -1
	return c, nil
}

func (c predictionColumns) read(t *table.Table, row table.Row) (p Row, err error) {
	p = Row{File: row.Cell(c.file), Speaker: row.Cell(c.speaker), Fold: row.Cell(c.fold),
		Label: table.Given(row.Cell(c.label)), Predicted: table.Given(row.Cell(c.predicted)), Note: row.Cell(c.note)}
	if p.File == "" || p.Predicted == "" && p.Note == "" {
		return p, fmt.Errorf("%s: the row lacks a file name or a prediction (fill it in)", t.Origin(row))
	}
	segment, err := audio.ReadSegment(c.segment, row)
	if err != nil {
		return p, err
	}
	p.Start, p.End, p.Channel = segment.Start, segment.End, segment.Channel
	if p.Predicted == "" {
		return p, nil
	}
	p.Scores = slices.Grow(p.Scores, len(c.scores))
	for _, column := range c.scores {
		score, err := t.Number(row, column)
		if err != nil {
			return p, err
		}
		p.Scores = append(p.Scores, score)
	}
	return p, nil
}

// arffStart matches the first declaration, past a byte-order mark and comments.
var arffStart = regexp.MustCompile(`(?i)\A\x{feff}?(\s*%.*)*\s*@relation`)

func parseARFF(path string, data []byte) (Table, error) {
	reader, err := arff.NewReader(path, bytes.NewReader(data))
	if err != nil {
		return Table{}, err
	}
	var header []string
	for _, attribute := range reader.Attributes {
		header = append(header, attribute.Name)
	}
	file := table.Find(header, "file")
	if file < 0 {
		return Table{}, fmt.Errorf("%s: no attribute names the audio files (call that one name)", path)
	}
	// The rows go the way of any table's, so that both are read and refused alike.
	return readRows(&table.Table{Path: path, Columns: header, File: file}, func(yield func(table.Row, error) bool) {
		for row, err := range reader.Rows() {
			cells := make([]string, len(row.Values))
			for i, value := range row.Values {
				cells[i] = value.Text
			}
			if !yield(table.Row{Line: row.Line, Cells: cells}, err) {
				return
			}
		}
	})
}
