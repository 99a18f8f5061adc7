package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// timeName matches squashed names, such as those of "start_ms" and "Begin Time - ss.msec".
var timeName = regexp.MustCompile(`^(?:segment|seg|clip|event|utt|utterance|time|t)?` +
	`(?:(start|begin|beginning|onset|from|tmin|xmin)|(end|stop|finish|to|tmax|xmax)|(offset)|(duration|dur|length))` +
	`(?:time|timestamp|at)?(?:in)?` +
	`(?:(ms|msec|millis|milliseconds)|(samples?|frames?|idx|index)|s|secs?|seconds|ssmsec|hhmmssms|hhmmss)?$`)

// plainTime matches those of timeName's names that say start or end, or have a unit.
var plainTime = regexp.MustCompile(`start|end|(s|sec|ms|msec)$`)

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
	// Unpaired is a column such as onset that is not taken as a time, since no other gives the segment's other end.
	Unpaired int

	table                          *Table
	startPerSecond, otherPerSecond float64
}

// NoSegments is for a table whose rows are not clips, where start may be a date.
func NoSegments(t *Table) SegmentColumns {
	return SegmentColumns{
		Start: -1, End: -1, Duration: -1, Channel: -1, Unpaired: -1,
		table: t, startPerSecond: 1, otherPerSecond: 1,
	}
}

// Segments finds the columns of times and channels, and notes any that it has to guess.
func (t *Table) Segments() (SegmentColumns, error) {
	c := NoSegments(t)
	// A column that says telephone or studio is an ordinary one.
	if channel := t.Column("channel"); t.holds(channel, isChannel) {
		c.Channel = channel
	}
	if err := c.findTimes(); err != nil {
		return c, err
	}
	c.startPerSecond, c.otherPerSecond = t.perSecond(c.Start), t.perSecond(max(c.End, c.Duration))
	for _, column := range c.Positions() {
		if t.perSecond(column) == 0 {
			return c, fmt.Errorf("%s: column %s is not in seconds (add start and end columns that are, or rename it)",
				t.Path, t.Columns[column])
		}
	}
	for _, taken := range []struct {
		column int
		name   string
	}{{c.Start, "start"}, {c.End, "end"}, {c.Duration, "duration"}, {c.Channel, "channel"}} {
		if taken.column >= 0 && !strings.HasPrefix(Squash(t.Columns[taken.column]), taken.name) {
			t.note("column %s is taken as the %s", t.Columns[taken.column], taken.name)
		}
	}
	return c, nil
}

func (c *SegmentColumns) findTimes() error {
	t := c.table
	c.Start, c.End = t.timeColumn(startRole), t.timeColumn(endRole)
	duration, offset := t.timeColumn(durationRole), t.timeColumn(offsetRole)
	fromOnset := c.Start >= 0 && strings.Contains(Squash(t.Columns[c.Start]), "onset")
	switch { // After a start, an offset is the end; before a duration, the start.
	case c.Start >= 0 && c.End < 0 && (duration < 0 || fromOnset):
		c.End = offset
	case c.Start < 0 && max(c.End, duration) >= 0:
		c.Start = offset
	}
	if c.Start >= 0 && c.End < 0 {
		c.Duration = duration
	}

	switch {
	case c.Start >= 0 && max(c.End, c.Duration) < 0 && !t.isPlainTime(c.Start):
		c.Start, c.Unpaired = -1, c.Start
	case c.End >= 0 && c.Start < 0 && !t.isPlainTime(c.End):
		c.End, c.Unpaired = -1, c.End
	case c.Duration >= 0 && fromOnset && !t.isPlainTime(c.Start) && !t.repeatsAFile():
		return fmt.Errorf("%s: the columns %s and %s may be a segment, or the course of an illness "+
			"(call the first start if it is a time in the recording, and otherwise give it another name)",
			t.Path, t.Columns[c.Start], t.Columns[c.Duration])
	}
	if c.Unpaired >= 0 {
		t.note("column %s is not taken as a time in the recording, as no column gives the segment's other end",
			t.Columns[c.Unpaired])
	}
	return cmp.Or(t.checkAgreement(c.Start, startRole), t.checkAgreement(c.End, endRole))
}

// isPlainTime reports whether a column's name alone shows it to be a time in the recording.
func (t *Table) isPlainTime(column int) bool { return plainTime.MatchString(Squash(t.Columns[column])) }

func (t *Table) repeatsAFile() bool {
	seen := map[string]bool{}
	for row, err := range t.Rows() {
		if err != nil {
			break
		}
		if seen[row.Cell(t.File)] {
			return true
		}
		seen[row.Cell(t.File)] = true
	}
	return false
}

// timeColumns lists those whose names fit a role.
func (t *Table) timeColumns(role int) (columns []int) {
	for i, name := range t.Columns {
		name = Squash(name)
		parts := timeName.FindStringSubmatch(name)
		switch {
		case parts == nil || parts[role] == "":
		// These may also be places, callers or the course of an illness.
		case slices.Contains([]string{"from", "to", "onset"}, name) && !t.holds(i, isTime):
		case name == "from" && t.Column("to") < 0, name == "to" && t.Column("from") < 0:
		default:
			columns = append(columns, i)
		}
	}
	return columns
}

// timeColumn prefers the plainest name, then seconds to other units.
func (t *Table) timeColumn(role int) int {
	found := -1
	for _, i := range t.timeColumns(role) {
		name := Squash(t.Columns[i])
		if name == "start" || name == "end" {
			return i
		}
		if found < 0 || t.perSecond(found) != 1 && t.perSecond(i) > 0 {
			found = i
		}
	}
	return found
}

// checkAgreement refuses a guess among columns that give different times.
func (t *Table) checkAgreement(chosen, role int) error {
	const rounding = 1 // second
	candidates := t.timeColumns(role)
	if !slices.Contains(candidates, chosen) || slices.Contains([]string{"start", "end"}, Squash(t.Columns[chosen])) {
		return nil
	}
	for _, other := range candidates {
		if other == chosen || t.perSecond(other) == 0 || t.perSecond(chosen) == 0 {
			continue
		}
		for row, err := range t.Rows() {
			if err != nil {
				break
			}
			one, notOne := t.Seconds(row, chosen)
			another, notAnother := t.Seconds(row, other)
			if notOne == nil && notAnother == nil && math.Abs(one/t.perSecond(chosen)-another/t.perSecond(other)) > rounding {
				return fmt.Errorf("%s: the columns %s and %s give different times "+
					"(call those of the segment start and end)",
					t.Origin(row), t.Columns[chosen], t.Columns[other])
			}
		}
	}
	return nil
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

func isChannel(cell string) bool {
	_, ok := parseChannel(cell)
	return ok
}

func isTime(cell string) bool { return IsNumber(cell) || clock.MatchString(cell) }

// holds reports whether some cell of a column fits, or all are empty.
func (t *Table) holds(column int, fits func(cell string) bool) bool {
	if column < 0 {
		return false
	}
	empty := true
	for row := range t.ValidRows() {
		if row.Cells[column] != "" {
			empty = false
			if fits(row.Cells[column]) {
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
	s.Start, s.End = s.Start/c.startPerSecond, s.End/c.otherPerSecond
	if c.Duration >= 0 && s.End > 0 {
		s.End += s.Start
	}
	if s.End > 0 && s.End <= s.Start {
		return s, t.backwards(row, s.Start, s.End)
	}
	return s, nil
}

func (t *Table) backwards(row Row, start, end float64) error {
	return fmt.Errorf("%s: the segment ends at %g s, but starts at %g s (correct the times)", t.Origin(row), end, start)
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
