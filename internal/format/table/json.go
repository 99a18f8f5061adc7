package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"soundbite/internal/plumbing/filename"
	"soundbite/internal/plumbing/lists"
)

type record = map[string]any

// stringOrNaN finds the NaN that Python writes for a missing value, and passes over any inside a string.
var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN`)

// parseJSON reads JSON Lines, or one value that holds records.
func parseJSON(path, text string, keys []string) (*Table, error) {
	if strings.Contains(text, "NaN") {
		text = stringOrNaN.ReplaceAllStringFunc(text, func(token string) string {
			if token == "NaN" {
				return "null"
			}
			return token
		})
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var values []any
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s:%d: this is not JSON: %w", path, lineOf(text, err), err)
		}
		values = append(values, value)
	}
	if len(values) == 1 {
		values = recordsIn(values[0])
	}
	records, names := make([]record, len(values)), map[string]bool{}
	for i, value := range values {
		fields, ok := value.(record)
		if !ok {
			return nil, fmt.Errorf(`%s: record %d is not an object (write each as {"file": "a.wav", "label": "yes"})`, path, i+1)
		}
		records[i] = record{}
		flatten(records[i], "", fields)
		for name := range records[i] {
			names[name] = true
		}
	}
	rows := [][]string{slices.Sorted(maps.Keys(names))}
	for _, fields := range records {
		rows = append(rows, lists.Map(rows[0], func(name string) string { return cellText(fields[name]) }))
	}
	t := &Table{Path: path, Columns: rows[0], inRecords: true, body: scanner{tabbed(rows[1:]), 1, '\t'}}
	if t.File, t.Key = (line{t.body, t.body, t.Columns}).keyColumns(keys); max(t.File, t.Key) < 0 {
		return nil, fmt.Errorf("%s: no field names the audio files (call that field file)", path)
	}
	return t, t.checkHeader(1)
}

func lineOf(text string, err error) int {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		text = text[:min(int(syntax.Offset), len(text))]
	}
	return 1 + strings.Count(strings.TrimRight(text, "\n"), "\n")
}

// recordsIn knows a list of records, alone or as a field; an object of columns, as pandas writes
// it; and an object with a record or a label under each name.
func recordsIn(value any) (records []any) {
	if list, ok := value.([]any); ok {
		return list
	}
	object, _ := value.(record)
	names := slices.Sorted(maps.Keys(object))
	if file := Find(names, "file"); file >= 0 && len(entries(object[names[file]])) > 0 {
		return transpose(object)
	}
	for _, name := range names {
		switch inner := object[name].(type) {
		case []any:
			if len(inner) > 0 && isRecord(inner[0]) {
				records = append(records, inner...)
			}
		case record:
			if Find(slices.Collect(maps.Keys(inner)), "file") < 0 {
				inner[keyName(name)] = name
			}
			records = append(records, inner)
		default:
			if filename.IsAudio(name) {
				records = append(records, record{"file": name, "label": inner})
			}
		}
	}
	if records == nil {
		return []any{value}
	}
	return records
}

func keyName(key string) string {
	if filename.IsAudio(key) {
		return "file"
	}
	return "id"
}

func isRecord(value any) bool {
	_, ok := value.(record)
	return ok
}

// entries gives a column's cells by their row's name.
func entries(column any) record {
	cells, _ := column.(record)
	if list, ok := column.([]any); ok {
		cells = record{}
		for i, cell := range list {
			cells[fmt.Sprint(i)] = cell
		}
	}
	return cells
}

func transpose(columns record) []any {
	rows := map[string]record{}
	for name, column := range columns {
		for row, cell := range entries(column) {
			if rows[row] == nil {
				rows[row] = record{}
			}
			rows[row][name] = cell
		}
	}
	asNumbers := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	return lists.Map(slices.SortedFunc(maps.Keys(rows), asNumbers), func(row string) any { return rows[row] })
}

// flatten makes {"audio": {"path": ...}} the column audio.path.
func flatten(flat record, prefix string, fields record) {
	for name, value := range fields {
		if inner, ok := value.(record); ok {
			flatten(flat, prefix+name+".", inner)
		} else {
			flat[prefix+name] = value
		}
	}
}

func cellText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []any:
		return strings.Join(lists.Map(value, cellText), ",")
	}
	return fmt.Sprint(value)
}
