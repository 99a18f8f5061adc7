package table

import (
	"slices"
	"strings"
)

var eventColumns = map[int][]string{
	4: {"file", "start", "end", "label"},
	5: {"file", "scene", "start", "end", "label"},
}

// readEventList rewrites a table without a header whose rows are a file, perhaps a scene, a start, an end
// and a label, as DCASE's lists are. It leaves any other table as it is.
func (t *Table) readEventList() {
	columns := eventColumns[len(t.Columns)]
	if columns == nil {
		return
	}
	rows, err := t.allRows()
	if err != nil {
		return
	}
	start, end, label := len(columns)-3, len(columns)-2, len(columns)-1
	var stretches []stretch
	// Whole numbers in a file's only row may as well be a speaker and an age.
	timelike, files := false, map[string]bool{}
	for _, row := range rows {
		s, err := t.span(row, start, end)
		if err != nil || strings.ContainsAny(row.Cell(label), ".,") && IsNumber(row.Cell(label)) {
			return
		}
		s.file = row.Cell(0)
		s.toEnd = filled(row.Cells) == 1 // a recording without events
		timelike = timelike || files[s.file] || slices.ContainsFunc(row.Cells[start:label], hasFraction)
		stretches, files[s.file] = append(stretches, s), true
	}
	if timelike {
		t.Columns = columns
		t.note("it has no header, and its columns are taken as %s", strings.Join(columns, ", "))
		t.rewrite(stretches)
	}
}

func hasFraction(cell string) bool { return strings.ContainsAny(cell, ".,:") }
