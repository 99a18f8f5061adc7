package table

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// ravenEnding matches what Raven and BirdNET add to a recording's name for that of its table.
var ravenEnding = regexp.MustCompile(`(?i)(\.Table\.\d+)?(\.selections|(\.BirdNET)?\.selection\.table)\.txt$`)

// IsRavenName reports whether a file is named as Raven names a table of selections.
func IsRavenName(name string) bool { return ravenEnding.MatchString(name) }

// readRaven rewrites a table of selections. Raven counts channels from 1, lists a selection once for each
// view, and counts Begin Time from the start of the first file that was opened.
func (t *Table) readRaven() error {
	find := func(names ...string) int { return findAny(t.Columns, names...) }
	begin, end, offset := find("Begin Time (s)"), find("End Time (s)"), find("File Offset (s)")
	selection, view, channel := find("Selection"), find("View"), find("Channel")
	file, beginFile, endFile := find("Begin Path", "Begin File"), find("Begin File"), find("End File")
	if beginFile < 0 || endFile < 0 {
		beginFile, endFile = find("Begin Path"), find("End Path")
	}
	if file < 0 {
		file = t.Column("file")
	}
	rows, err := t.allRows()
	if err != nil {
		return err
	}
	if file < 0 {
		name := ravenEnding.ReplaceAllString(filepath.Base(t.Path), ".txt")
		t.Recording = strings.TrimSuffix(name, filepath.Ext(name))
	}

	var stretches []stretch
	seen := map[string]bool{}
	for _, row := range rows {
		key := fmt.Sprint([]string{row.Cell(file), row.Cell(selection), row.Cell(channel), row.Cell(begin), row.Cell(end)})
		if seen[key] && view >= 0 {
			continue
		}
		seen[key] = true
		s, err := t.span(row, begin, end)
		if err != nil {
			return err
		}
		s.file = row.Cell(file) + t.Recording
		if file >= 0 && row.Cell(offset) != "" {
			start, err := t.Seconds(row, offset)
			if err != nil {
				return err
			}
			s.start, s.end = start, start+(s.end-s.start)
		}
		s.toEnd = beginFile >= 0 && row.Cell(endFile) != "" && row.Cell(endFile) != row.Cell(beginFile)
		if err := t.countChannelFromZero(row, channel); err != nil {
			return err
		}
		stretches = append(stretches, s)
	}
	if offset < 0 && file == find("Begin Path", "Begin File") && followEachOther(stretches) {
		return fmt.Errorf("%s: its times seem to run on from one file to the next (in Raven, add the measurement File Offset)", t.Path)
	}
	t.rewrite(stretches, file, view, begin, end)
	if t.Column("label") < 0 {
		t.takeAsLabel("Annotation")
	}
	return nil
}

func (t *Table) countChannelFromZero(row Row, column int) error {
	if row.Cell(column) == "" {
		return nil
	}
	number, ok := parseChannel(row.Cell(column))
	if !ok || number < 1 {
		return t.cellError(row, column, "is not a channel (Raven counts them from 1)")
	}
	row.Cells[column] = strconv.Itoa(number - 1)
	return nil
}

// followEachOther reports whether there are several files, and no two have selections in the same span of time.
func followEachOther(stretches []stretch) bool {
	type span struct{ first, last float64 }
	spans := map[string]span{}
	for _, s := range stretches {
		known, found := spans[s.file]
		if !found {
			known = span{s.start, s.start}
		}
		spans[s.file] = span{min(known.first, s.start), max(known.last, s.start)}
	}
	for file, one := range spans {
		for otherFile, other := range spans {
			if file != otherFile && one.first <= other.last && other.first <= one.last {
				return false
			}
		}
	}
	return len(spans) > 1
}
