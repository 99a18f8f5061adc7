package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// timeName matches squashed names, such as those of "start_ms" and "Begin Time - ss.msec".
var timeName = regexp.MustCompile(`^(?:segment|seg|clip|event|utt|utterance|time|t)?` +
	`(?:(start|begin|beginning|onset|from|tmin|xmin)|(end|stop|finish|to|tmax|xmax)|(offset)|(duration|dur|length))` +
	`(?:time|timestamp|at)?(?:in)?(?:(ms|msec|millis|milliseconds)|(samples?|frames?|idx|index)|s|secs?|seconds|ssmsec|hhmmssms|hhmmss)?$`)

// The roles and units are timeName's groups.
const (
	startRole = iota + 1
	endRole
	offsetRole
	durationRole
	inMilliseconds
	inOtherUnits
)

// SegmentColumns holds the positions of the columns that say which part of its file a row means, or -1.
type SegmentColumns struct {
	Start, End, Duration, Channel int

	table                          *Table
	startPerSecond, otherPerSecond float64
}

// Segments finds the columns of times and channels.
func (t *Table) Segments() (SegmentColumns, error) {
	c := SegmentColumns{Start: t.timeColumn(startRole), End: t.timeColumn(endRole), Duration: -1, Channel: t.Column("channel"), table: t}
	if !t.holds(c.Channel, func(cell string) bool { _, ok := parseChannel(cell); return ok }) {
		c.Channel = -1 // It says telephone or studio, and is an ordinary column.
	}
	duration := t.timeColumn(durationRole)
	switch offset := t.timeColumn(offsetRole); { // After a start, it is the end; before a duration, the start.
	case c.Start >= 0 && c.End < 0 && (duration < 0 || strings.Contains(Squash(t.Columns[c.Start]), "onset")):
		c.End = offset
	case c.Start < 0 && max(c.End, duration) >= 0:
		c.Start = offset
	}
	if c.Start >= 0 && c.End < 0 {
		c.Duration = duration
	}
	c.startPerSecond, c.otherPerSecond = t.perSecond(c.Start), t.perSecond(max(c.End, c.Duration))
	for _, column := range c.Positions() {
		if t.perSecond(column) == 0 {
			return c, fmt.Errorf("%s: column %s is not in seconds (add start and end columns that are, or rename it)", t.Path, t.Columns[column])
		}
	}
	return c, nil
}

// NoSegments is for a table whose rows are not clips, where start may be a date.
func NoSegments(t *Table) SegmentColumns { return SegmentColumns{-1, -1, -1, -1, t, 1, 1} }

// timeColumn prefers the plainest name, then seconds to other units.
func (t *Table) timeColumn(role int) int {
	found := -1
	for i, name := range t.Columns {
		name = Squash(name)
		parts := timeName.FindStringSubmatch(name)
		if parts == nil || parts[role] == "" {
			continue
		}
		// These may also be places, callers or the course of an illness.
		if slices.Contains([]string{"from", "to", "onset"}, name) && !t.holds(i, isTime) {
			continue
		}
		if name == "from" && t.Column("to") < 0 || name == "to" && t.Column("from") < 0 {
			continue
		}
		if found < 0 || name == "start" || name == "end" || t.perSecond(found) != 1 && t.perSecond(i) > 0 {
			found = i
		}
	}
	return found
}

// perSecond is 0 for a unit whose length is not known.
func (t *Table) perSecond(column int) float64 {
	switch parts := timeName.FindStringSubmatch(Squash(Row{Cells: t.Columns}.Cell(column))); {
	case parts != nil && parts[inOtherUnits] != "":
		return 0
	case parts != nil && parts[inMilliseconds] != "":
		return 1000
	}
	return 1
}

func isTime(cell string) bool { return IsNumber(cell) || clock.MatchString(cell) }

// holds reports whether some cell of a column fits, or all are empty.
func (t *Table) holds(column int, fits func(cell string) bool) bool {
	if column < 0 {
		return false
	}
	empty := true
	for row := range t.Rows() {
		if row.Cells != nil && row.Cells[column] != "" {
			if empty = false; fits(row.Cells[column]) {
				return true
			}
		}
	}
	return empty
}

// Positions lists the columns that were found.
func (c SegmentColumns) Positions() []int {
	return slices.DeleteFunc([]int{c.Start, c.End, c.Duration, c.Channel}, func(i int) bool { return i < 0 })
}

// Segment is the part of its file that a row means, in seconds. An End of 0 is the end of the file.
type Segment struct {
	Start, End float64
	// Channel counts from 0, and is -1 for all channels.
	Channel int
}

// Read returns a row's segment.
func (c SegmentColumns) Read(row Row) (s Segment, err error) {
	t := c.table
	var ok bool
	if s.Channel, ok = parseChannel(row.Cell(c.Channel)); !ok {
		return s, t.cellError(row, c.Channel, "is not a channel (count them from 0, or rename the column)")
	}
	if s.Start, err = t.Seconds(row, c.Start); err != nil {
		return s, err
	}
	if s.End, err = t.Seconds(row, max(c.End, c.Duration)); err != nil {
		return s, err
	}
	if s.Start, s.End = s.Start/c.startPerSecond, s.End/c.otherPerSecond; c.Duration >= 0 && s.End > 0 {
		s.End += s.Start
	}
	if s.End > 0 && s.End <= s.Start {
		return s, fmt.Errorf("%s: the segment ends at %g s, but starts at %g s (correct the times)", t.Origin(row), s.End, s.Start)
	}
	return s, nil
}

func parseChannel(cell string) (int, bool) {
	switch cell = strings.ToLower(cell); cell {
	case "":
		return -1, true
	case "left", "l", "a":
		return 0, true
	case "right", "r", "b":
		return 1, true
	}
	index, err := strconv.ParseUint(strings.TrimSuffix(cell, ".0"), 10, 16)
	return int(index), err == nil
}
