package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// In 1,234 and 1.234 the mark may be a decimal one or set off thousands.
	doubtful     = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	decimal      = regexp.MustCompile(`^[-+]?\d*[.,]\d+([eE][-+]?\d+)?$`)
	groupedPoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?$`)
	groupedComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. ']\d{3})+(,\d+)?$`)
	clock        = regexp.MustCompile(`^(?:(\d+) days?(?: |$))?(?:(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?))?$`)

	typography = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	ungroup    = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
)

// Number parses a cell as a finite number with a decimal point or comma. A value such as 1,234 is
// refused unless the rest of the table shows that its mark is the decimal one.
func (t *Table) Number(row Row, column int) (float64, error) {
	text := row.Cell(column)
	if mark := len(text) - 4; mark > 0 && mark < 5 && doubtful.MatchString(text) && rune(text[mark]) != t.findDecimalMark() {
		return 0, t.cellError(row, column, "may be a decimal or thousands (use one decimal mark throughout, and no thousands separator)")
	}
	value, ok := parseNumber(text)
	if !ok {
		return 0, t.cellError(row, column, "is not a number")
	}
	return value, nil
}

// Seconds parses a time: a number of seconds, [h:]mm:ss, or pandas' "0 days 00:00:01.5". An empty
// cell, or a column that was not found, gives 0.
func (t *Table) Seconds(row Row, column int) (float64, error) {
	text := row.Cell(column)
	if text == "" || text == "NaT" {
		return 0, nil
	}
	if t.withoutSeconds[[2]int{row.Line, column}] {
		return 0, t.cellError(row, column, "is stored as hours and minutes (write it as h:mm:ss, or in seconds)")
	}
	if parts := clock.FindStringSubmatch(text); parts != nil {
		var seconds float64
		for i, unit := range []float64{86400, 3600, 60, 1} {
			count, _ := parseNumber(parts[i+1])
			seconds += count * unit
		}
		return seconds, nil
	}
	seconds, err := t.Number(row, column)
	if err == nil && seconds < 0 {
		return 0, t.cellError(row, column, "is negative (give seconds from the start of the file)")
	}
	return seconds, err
}

// IsNumber reports whether text is a finite number in any spelling that Number knows.
func IsNumber(text string) bool {
	_, ok := parseNumber(text)
	return ok
}

func (t *Table) cellError(row Row, column int, problem string) error {
	return fmt.Errorf("%s: %q in column %s %s", t.Origin(row), row.Cell(column), t.Columns[column], problem)
}

func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil {
		value, err = strconv.ParseFloat(plainNumber(typography.Replace(text)), 64)
	}
	// Go also reads 1_000 and 0x1p4, which in a table are names.
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) || strings.ContainsAny(text, "_xX") {
		return 0, false
	}
	return value, true
}

// plainNumber drops thousands separators and makes the decimal mark a point.
func plainNumber(text string) string {
	if !decimal.MatchString(text) {
		for _, grouped := range []*regexp.Regexp{groupedPoint, groupedComma} {
			if parts := grouped.FindStringSubmatch(text); parts != nil {
				text = ungroup.Replace(strings.TrimSuffix(text, parts[2])) + parts[2]
				break
			}
		}
	}
	return strings.Replace(text, ",", ".", 1)
}

// findDecimalMark returns the mark of the first value that leaves no doubt, else a point.
func (t *Table) findDecimalMark() rune {
	if t.decimalMark != 0 {
		return t.decimalMark
	}
	t.decimalMark = '.'
	for row := range t.ValidRows() {
		for _, cell := range row.Cells {
			if decimal.MatchString(cell) && !doubtful.MatchString(cell) {
				t.decimalMark = rune(cell[strings.IndexAny(cell, ".,")])
				return t.decimalMark
			}
		}
	}
	return t.decimalMark
}

// ParseNumber reads a finite number in any spelling that Number knows.
func ParseNumber(text string) (value float64, ok bool) { return parseNumber(text) }
