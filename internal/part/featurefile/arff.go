package featurefile

import (
	"io"
	"maps"
	"os"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/format/arff"
	"soundbite/internal/format/table"
	"soundbite/matrix"
)

// arffEncoder puts the label last, where Weka looks for the class.
type arffEncoder struct {
	out           *arff.Writer
	before, after []key
}

func newARFFEncoder(out io.Writer, keys keys, columns []string) *arffEncoder {
	split := len(keys.columns)
	if keys.columns[split-1].name == "label" {
		split--
	}
	header := arff.Header{Relation: "soundbite_features"}
	for _, key := range keys.columns {
		header.Attributes = append(header.Attributes, key.attribute(keys.clips))
	}
	features := make([]arff.Attribute, len(columns))
	for i, name := range columns {
		features[i].Name = name
	}
	header.Attributes = slices.Insert(header.Attributes, split, features...)
	return &arffEncoder{arff.NewWriter(out, header), keys.columns[:split], keys.columns[split:]}
}

// attribute declares text as nominal, even the file's name: scipy cannot read a string attribute.
func (k key) attribute(clips []corpus.Clip) arff.Attribute {
	if _, isText := k.sample().(string); !isText {
		return arff.Attribute{Name: k.name}
	}
	values := map[string]bool{}
	for _, clip := range clips {
		values[k.value(clip, 0).(string)] = true
	}
	delete(values, "")
	return arff.Attribute{Name: k.name, Kind: arff.Nominal, Values: slices.Sorted(maps.Keys(values))}
}

func (e *arffEncoder) write(clip corpus.Clip, rows matrix.Dense) error {
	for chunk := range rows.Rows {
		if err := e.out.Write(slices.Concat(arffValues(e.before, clip, chunk), []any{rows.Row(chunk)}, arffValues(e.after, clip, chunk))...); err != nil {
			return err
		}
	}
	return nil
}

func arffValues(keys []key, clip corpus.Clip, chunk int) []any {
	values := make([]any, len(keys))
	for i, key := range keys {
		values[i] = key.cell(clip, chunk)
	}
	return values
}

func (e *arffEncoder) finish() error { return e.out.Flush() }

func readARFF(path string, notFeatures []string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := arff.NewReader(path, file)
	if err != nil {
		return nil, err
	}
	var columns, notNumeric []string
	for _, attribute := range reader.Attributes {
		if columns = append(columns, attribute.Name); attribute.Kind != arff.Numeric {
			notNumeric = append(notNumeric, attribute.Name)
		}
	}
	source, err := table.Describe(path, columns)
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(source, slices.Concat(notFeatures, notNumeric))
	if err != nil {
		return nil, err
	}
	cells := make([]string, len(columns))
	for row, err := range reader.Rows() {
		if err != nil {
			return nil, err
		}
		for i, value := range row.Values {
			if cells[i] = value.Text; value.Missing {
				cells[i] = ""
			}
		}
		if err := b.addText(table.Row{Line: row.Line, Cells: cells}); err != nil {
			return nil, err
		}
	}
	return b.finish()
}
