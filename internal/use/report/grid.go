package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"soundbite/internal/plumbing/wording"
)

// grid is a result laid out once, for the terminal and for each of the report's formats.
type grid struct {
	Header []string
	Rows   [][]string
	// TextColumns is how many of the first columns hold text. The others hold figures.
	TextColumns int
}

// Marked returns the table with a mark, if there is one, in its first heading. There it survives
// every format and being pasted elsewhere.
func (t grid) Marked(mark string) grid {
	t.Header = slices.Clone(t.Header)
	t.Header[0] = wording.Remarked(t.Header[0], mark)
	return t
}

// withoutEmptyColumns drops the columns, but for the first, that no row fills.
func (t grid) withoutEmptyColumns() grid {
	for column := len(t.Header) - 1; column > 0; column-- {
		if slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		if column < t.TextColumns {
			t.TextColumns--
		}
		t.Header = slices.Delete(t.Header, column, column+1)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return t
}

// print writes a blank line and the table in aligned columns, unless it has no rows.
func (t grid) print(w io.Writer) {
	if len(t.Rows) == 0 {
		return
	}
	lines := append([][]string{t.Header}, t.Rows...)
	widths := make([]int, len(t.Header))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], displayWidth(cell))
		}
	}
	printLines(w, "")
	for _, line := range lines {
		cells := make([]string, len(line))
		for i, cell := range line {
			padding := strings.Repeat(" ", widths[i]-displayWidth(cell))
			if cells[i] = padding + cell; i < t.TextColumns {
				cells[i] = cell + padding
			}
		}
		printLines(w, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}

func displayWidth(text string) (cells int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		case !unicode.Is(unicode.Mn, r):
			cells++
		}
	}
	return cells
}

// printLines is the only way to the terminal, so that no label can send it a command.
func printLines(w io.Writer, lines ...string) {
	for _, line := range lines {
		_, _ = fmt.Fprintln(w, wording.OneLine(line))
	}
}

// DisplayName shows an empty speaker or column value as such.
func DisplayName(name string) string { return cmp.Or(name, "(none)") }
