package table

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// Write writes a header and rows as comma-separated UTF-8, keeping every cell's text exactly.
func Write(w io.Writer, header []string, rows [][]string) error {
	return csv.NewWriter(w).WriteAll(append([][]string{header}, rows...))
}

// FormatSeconds spells a time in the fewest digits that read back exactly.
func FormatSeconds(seconds float64) string {
	return strconv.FormatFloat(seconds, 'f', -1, 64)
}

// FormatEnd spells a segment's end. That of a whole file, which is 0 in memory, is empty.
func FormatEnd(seconds float64) string {
	if seconds == 0 {
		return ""
	}
	return FormatSeconds(seconds)
}

// SpreadsheetSafe puts an apostrophe before text that a spreadsheet would run as a formula: text
// that starts with =, +, - or @, after any white space, and is not a number.
//
// It is for tables that people open. Those that programs read back (manifests, predictions,
// indexes, features) keep their text exactly.
func SpreadsheetSafe(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 && !IsNumber(text) {
		return "'" + text
	}
	return text
}
