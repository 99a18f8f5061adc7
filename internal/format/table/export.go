package table

import (
	"fmt"
	"slices"
	"strconv"
)

// The tools whose exports [Read] turns into plain tables of segments.
const (
	Raven = "Raven"
	BORIS = "BORIS"
)

// A stretch is a row of an export, with its place in the terms of a manifest.
type stretch struct {
	Row
	file       string
	start, end float64
	// toEnd marks a stretch that runs past the end of its file.
	toEnd bool
}

// toolOf knows an export by its header, or returns "".
func toolOf(header []string) string {
	has := func(names ...string) bool { return findAny(header, names...) >= 0 }
	switch {
	case has("Begin Time (s)") && has("End Time (s)") && has("Selection", "View", "Begin File", "Begin Path"):
		return Raven
	case has("Behavior") && has(borisFiles...) && (has("Start (s)") && has("Stop (s)") || has("Time") && has(borisKinds...)):
		return BORIS
	}
	return ""
}

// findAny returns the position of the first of the names that a header has, or -1. It knows no synonyms.
func findAny(header []string, names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(header, func(column string) bool { return SameName(column, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

// findExport looks for a tool's header, which may lie below a preamble that names recordings.
func (t *Table) findExport(text string) bool {
	for rest := (scanner{text: text, line: 1}); rest.text != "" && rest.line <= titleRows; rest.skipLine() {
		for _, l := range splits(rest) {
			if t.Tool = toolOf(l.cells); t.Tool != "" {
				t.Columns, t.body = l.cells, l.rest
				return true
			}
		}
	}
	return false
}

// allRows is for a table that is about to be rewritten.
func (t *Table) allRows() (rows []Row, err error) {
	for row, err := range t.Rows() {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// span reads a row's start and end.
func (t *Table) span(row Row, start, end int) (s stretch, err error) {
	s.Row = row
	for _, column := range []int{start, end} {
		if row.Cell(column) == "" && filled(row.Cells) > 1 {
			return s, t.cellError(row, column, "is not a time")
		}
	}
	if s.start, err = t.Seconds(row, start); err != nil {
		return s, err
	}
	s.end, err = t.Seconds(row, end)
	if err == nil && s.end < s.start {
		err = t.backwards(row, s.start, s.end)
	}
	return s, err
}

// rewrite replaces the rows by the stretches, less any instants. The columns file, start and end come
// first, and take the place of the others that could be read as times or files.
func (t *Table) rewrite(stretches []stretch, replaced ...int) {
	t.findDecimalMark()
	columns := []string{"file", "start", "end"}
	var kept []int
	for i, name := range t.Columns {
		if !slices.Contains(replaced, i) && !timeName.MatchString(Squash(name)) && Squash(name) != "file" {
			kept, columns = append(kept, i), append(columns, name)
		}
	}
	var rows []Row
	instants := 0
	for _, s := range stretches {
		if s.start == s.end && !s.toEnd {
			instants++
			continue
		}
		// With six decimals, no point can be taken for a mark of thousands.
		cells := []string{s.file, strconv.FormatFloat(s.start, 'f', 6, 64), strconv.FormatFloat(s.end, 'f', 6, 64)}
		if s.toEnd {
			cells[2] = ""
		}
		for _, i := range kept {
			cells = append(cells, s.Cells[i])
		}
		rows = append(rows, Row{s.Line, cells})
	}
	if instants > 0 {
		t.note("labels that mark an instant are left out: %d", instants)
	}
	t.Columns, t.File, t.Key = columns, 0, -1
	t.rewritten, t.body, t.withoutSeconds = rows, scanner{}, nil
}

// takeAsLabel gives a tool's own column that name, unless the table has a label.
func (t *Table) takeAsLabel(name string) {
	if i := findAny(t.Columns, name); i >= 0 && findAny(t.Columns, "label") < 0 {
		t.note("column %s is taken as the label", t.Columns[i])
		t.Columns = append(t.Columns, "label")
		for j, row := range t.rewritten {
			t.rewritten[j].Cells = append(row.Cells, row.Cells[i])
		}
	}
}

func (t *Table) note(format string, arguments ...any) {
	if sentence := t.Path + ": " + fmt.Sprintf(format, arguments...); !slices.Contains(t.Notes, sentence) {
		t.Notes = append(t.Notes, sentence)
	}
}
