package featurefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/lists"
)

func readParquet(path string, notFeatures []string) (t *Table, err error) {
	defer func() { // The library trusts much of what a file declares.
		if cause := recover(); cause != nil {
			t, err = nil, damagedParquet(path, fmt.Errorf("%v", cause))
		}
	}()
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := checkParquetSizes(data); err != nil {
		return nil, damagedParquet(path, err)
	}
	contents, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damagedParquet(path, err)
	}
	source, err := describeParquet(path, contents.Schema())
	if err != nil {
		return nil, err
	}
	b, err := newBuilder(source, notFeatures)
	if err != nil {
		return nil, err
	}
	reader := parquetReader{
		builder: b,
		numbers: lists.Map(contents.Schema().Fields(), numberReader),
		ticks:   durationColumns(contents),
		cells:   make([]string, len(source.Columns)),
	}
	for _, group := range contents.RowGroups() {
		if err := reader.addGroup(group); err != nil {
			return nil, err
		}
	}
	return reader.finish()
}

func damagedParquet(path string, cause error) error {
	return fmt.Errorf("%s is damaged or is not Parquet: %w (write it again)", path, cause)
}

func describeParquet(path string, schema *parquet.Schema) (*table.Table, error) {
	var columns []string
	for _, field := range schema.Fields() {
		if !field.Leaf() || field.Repeated() {
			return nil, fmt.Errorf("%s: column %s holds lists or records (give each feature a column of its own)", path, field.Name())
		}
		columns = append(columns, field.Name())
	}
	return table.Describe(path, columns)
}

var ticksPerSecond = map[string]float64{"timedelta64[s]": 1, "timedelta64[ms]": 1e3, "timedelta64[us]": 1e6, "timedelta64[ns]": 1e9}

// durationColumns returns the ticks in a second of each of pandas' timedelta columns, which Parquet
// stores as plain integers.
func durationColumns(contents *parquet.File) map[string]float64 {
	var pandas struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		}
	}
	text, _ := contents.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas) // Other programs write none.
	ticks := map[string]float64{}
	for _, column := range pandas.Columns {
		ticks[column.Name] = ticksPerSecond[column.Type]
	}
	return ticks
}

type parquetReader struct {
	*builder
	numbers []func(parquet.Value) (float64, bool)
	ticks   map[string]float64
	cells   []string
	line    int
}

func (r *parquetReader) addGroup(group parquet.RowGroup) error {
	if err := r.reserve(group.NumRows()); err != nil {
		return err
	}
	rows := group.Rows()
	defer rows.Close()
	batch := make([]parquet.Row, 16)
	for {
		count, readErr := rows.ReadRows(batch)
		for _, row := range batch[:count] {
			if err := r.addRow(row); err != nil {
				return err
			}
		}
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			return damagedParquet(r.source.Path, readErr)
		}
		if readErr != nil || count == 0 {
			return nil
		}
	}
}

func (r *parquetReader) addRow(row parquet.Row) error {
	r.line++
	for _, column := range r.table.keys.positions() {
		r.cells[column] = r.text(row[column], column)
	}
	values := make([]float32, len(r.candidates))
	for i, column := range r.candidates {
		value, isNumber := r.number(row[column], column)
		values[i], r.numeric[i] = float32(value), r.numeric[i] || isNumber
	}
	return r.add(table.Row{Line: r.line, Cells: r.cells}, values)
}

func (r *parquetReader) text(value parquet.Value, column int) string {
	if number, isNumber := r.number(value, column); isNumber {
		return strconv.FormatFloat(number/max(1, r.ticks[r.source.Columns[column]]), 'f', -1, 64)
	}
	if value.IsNull() {
		return ""
	}
	return strings.TrimSpace(value.String())
}

func (r *parquetReader) number(value parquet.Value, column int) (number float64, isNumber bool) {
	if value.IsNull() {
		return math.NaN(), false
	}
	return r.numbers[column](value)
}
