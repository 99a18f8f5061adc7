package layout

import (
	"strings"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// Table is rows of cells under a header. A column that no row fills is not drawn.
type Table struct {
	Header []string
	Rows   [][]Cell
	// Matrix says that the columns are named as the rows are, so that a terminal may number them instead.
	Matrix bool
}

// NewTable returns a table without rows.
func NewTable(header ...string) Table { return Table{Header: header} }

// Add appends a row. It may stop short of the last columns.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// A grid is a table as every format draws it: the columns that are filled, with each cell as one line of text.
type grid struct {
	Header []string
	Rows   [][]string
	// IsText says of each column whether it holds words, and not figures.
	IsText []bool
}

// grid puts the mark, if there is one, in the first heading.
func (t Table) grid(mark string) grid {
	g := grid{Rows: make([][]string, len(t.Rows))}
	for column, heading := range t.Header {
		texts, isText := make([]string, len(t.Rows)), false
		for i, row := range t.Rows {
			if column < len(row) && row[column] != nil {
				_, words := row[column].(Text)
				texts[i], isText = wording.OneLine(row[column].String()), isText || words
			}
		}
		if column == 0 {
			heading = wording.Remarked(heading, mark)
		} else if strings.Join(texts, "") == "" {
			continue
		}
		g.Header, g.IsText = append(g.Header, wording.OneLine(heading)), append(g.IsText, isText)
		for i, text := range texts {
			g.Rows[i] = append(g.Rows[i], text)
		}
	}
	return g
}

// lines returns the header and then the rows, with each cell as escape makes it.
func (g grid) lines(escape func(cell string) string) [][]string {
	all := append([][]string{g.Header}, g.Rows...)
	return lists.Map(all, func(line []string) []string { return lists.Map(line, escape) })
}

// alignments returns one of two codes for each column.
func (g grid) alignments(text, figures string) []string {
	codes := map[bool]string{true: text, false: figures}
	return lists.Map(g.IsText, func(isText bool) string { return codes[isText] })
}
