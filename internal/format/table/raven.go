package table

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// ravenEnding matches what Raven, its detectors and BirdNET add to a recording's name for that of its table.
var ravenEnding = regexp.MustCompile(`(?i)(` +
	`(\.Table\.\d+|\.(Band\.Limited\.Energy|Amplitude|Learning)\.Detector)?\.selections` +
	`|\.Table\d+|(\.BirdNET)?\.selection\.table)\.txt$`)

// IsRavenName reports whether a file is named as Raven names a table of selections.
func IsRavenName(name string) bool { return ravenEnding.MatchString(name) }

// ravenColumns holds positions, or -1.
type ravenColumns struct {
	selection, view, channel int
	begin, end, offset       int
	// firstFile and lastFile differ where a selection runs on into the next file.
	file, firstFile, lastFile int
}

func (t *Table) ravenColumns() ravenColumns {
	find := func(names ...string) int { return findAny(t.Columns, names...) }
	c := ravenColumns{
		selection: find("Selection"), view: find("View"), channel: find("Channel"),
		begin: find("Begin Time (s)"), end: find("End Time (s)"), offset: find("File Offset (s)"),
		file: find("Begin Path", "Begin File"), firstFile: find("Begin File"), lastFile: find("End File"),
	}
	if c.firstFile < 0 || c.lastFile < 0 {
		c.firstFile, c.lastFile = find("Begin Path"), find("End Path")
	}
	if c.file < 0 {
		c.file = t.Column("file")
	}
	return c
}

// readRaven rewrites a table of selections. Raven counts channels from 1, lists a selection once for each
// view, and counts Begin Time from the start of the first file that was opened.
func (t *Table) readRaven() error {
	c := t.ravenColumns()
	if c.file < 0 {
		name := ravenEnding.ReplaceAllString(filepath.Base(t.Path), ".txt")
		t.Recording = strings.TrimSuffix(name, filepath.Ext(name))
	}
	rows, err := t.allRows()
	if err != nil {
		return err
	}
	var stretches []stretch
	seen := map[[5]string]bool{}
	for _, row := range rows {
		key := [5]string{row.Cell(c.file), row.Cell(c.selection), row.Cell(c.channel), row.Cell(c.begin), row.Cell(c.end)}
		if seen[key] && c.view >= 0 {
			continue
		}
		seen[key] = true
		s, err := t.ravenSelection(row, c)
		if err != nil {
			return err
		}
		stretches = append(stretches, s)
	}
	// A user who adds a column of files has joined tables, whose times are each file's own.
	namedByRaven := c.file != t.Column("file")
	if namedByRaven && c.offset < 0 && followEachOther(stretches) {
		return fmt.Errorf("%s: its times seem to run on from one file to the next "+
			"(in Raven, add the measurement File Offset)", t.Path)
	}
	t.rewrite(stretches, c.file, c.view)
	if t.Column("label") < 0 {
		t.takeAsLabel("Annotation")
	}
	return nil
}

func (t *Table) ravenSelection(row Row, c ravenColumns) (stretch, error) {
	s, err := t.span(row, c.begin, c.end)
	if err != nil {
		return s, err
	}
	s.file = cmp.Or(t.Recording, row.Cell(c.file))
	if c.file >= 0 && row.Cell(c.offset) != "" {
		start, err := t.Seconds(row, c.offset)
		if err != nil {
			return s, err
		}
		s.start, s.end = start, start+(s.end-s.start)
	}
	s.toEnd = c.firstFile >= 0 && row.Cell(c.lastFile) != "" && row.Cell(c.lastFile) != row.Cell(c.firstFile)
	return s, t.countChannelFromZero(row, c.channel)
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
