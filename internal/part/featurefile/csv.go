package featurefile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/matrix"
)

type csvEncoder struct {
	out  io.Writer
	keys keys
	line bytes.Buffer
	// quoter writes the keys into line. The numbers need no quotes, and skip it for speed.
	quoter *csv.Writer
}

func newCSVEncoder(out io.Writer, keys keys, columns []string) (*csvEncoder, error) {
	e := &csvEncoder{out: out, keys: keys}
	e.quoter = csv.NewWriter(&e.line)
	return e, table.Write(out, append(keys.names(), columns...), nil)
}

func (e *csvEncoder) write(clip corpus.Clip, rows matrix.Dense) error {
	cells := make([]string, len(e.keys.columns))
	for chunk := range rows.Rows {
		for i, key := range e.keys.columns {
			cells[i] = ""
			if value := key.cell(clip, chunk); value != nil {
				cells[i] = fmt.Sprint(value)
			}
		}
		e.line.Reset()
		if err := e.quoter.WriteAll([][]string{cells}); err != nil {
			return err
		}
		e.line.Truncate(e.line.Len() - len("\n"))
		for _, value := range rows.Row(chunk) {
			e.line.Write(strconv.AppendFloat(append(e.line.AvailableBuffer(), ','), float64(value), 'g', -1, 32))
		}
		e.line.WriteByte('\n')
		if _, err := e.line.WriteTo(e.out); err != nil {
			return err
		}
	}
	return nil
}

func (e *csvEncoder) finish() error { return nil }

func readCSV(path string, notFeatures []string) (*Table, error) {
	source, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	if source.Columns[source.File] == "" {
		return nil, fmt.Errorf("%s has no header, so features cannot be told from labels (add a first row that names the columns)", path)
	}
	b, err := newBuilder(source, notFeatures)
	if err != nil {
		return nil, err
	}
	for row, err := range source.Rows() {
		if err == nil {
			err = b.addText(row)
		}
		if err != nil {
			return nil, err
		}
	}
	return b.finish()
}
