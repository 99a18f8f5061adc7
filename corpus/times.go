package corpus

import (
	"fmt"
	"slices"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/filename"
)

// checkUnreadTimes refuses a table that lists parts of a file under names that are not understood,
// since each of those rows would be taken for the whole file.
func checkUnreadTimes(t *table.Table, known table.SegmentColumns) error {
	if known.Start >= 0 && max(known.End, known.Duration) >= 0 {
		return nil
	}
	var rows []table.Row
	first, varies := map[string]table.Row{}, make([]bool, len(t.Columns))
	for row := range t.ValidRows() {
		rows = append(rows, row)
		key := filename.Clean(row.Cell(t.File)) + "\n" + row.Cell(known.Channel)
		if _, seen := first[key]; !seen {
			first[key] = row
		}
		for i, cell := range row.Cells {
			varies[i] = varies[i] || cell != first[key].Cells[i]
		}
	}
	if lone := max(known.Start, known.Unpaired); lone >= 0 && varies[lone] {
		return fmt.Errorf("%s: a file has several times under %s, but no column says where each segment ends "+
			"(call the columns start, and end or duration)", t.Path, t.Columns[lone])
	}
	for start := range len(t.Columns) - 1 {
		if varies[start] && varies[start+1] && !slices.ContainsFunc(rows, func(row table.Row) bool {
			from, badStart := t.Seconds(row, start)
			to, badEnd := t.Seconds(row, start+1)
			return badStart != nil || badEnd != nil || to <= from
		}) {
			return fmt.Errorf("%s: the columns %s and %s look like the times of segments "+
				"(call them start and end, in seconds, or give each file one row)",
				t.Path, t.Columns[start], t.Columns[start+1])
		}
	}
	return nil
}
