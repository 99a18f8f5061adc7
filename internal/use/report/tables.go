package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/wording"
)

// escaped returns the header and the rows, with each cell on one line and made safe for a format.
func escaped(t grid, escape func(string) string) (header []string, rows [][]string) {
	for _, line := range append([][]string{t.Header}, t.Rows...) {
		cells := make([]string, len(line))
		for i, cell := range line {
			cells[i] = escape(wording.OneLine(cell))
		}
		rows = append(rows, cells)
	}
	return rows[0], rows[1:]
}

func alignments(t grid, text, figures string) []string {
	return append(slices.Repeat([]string{text}, t.TextColumns), slices.Repeat([]string{figures}, len(t.Header)-t.TextColumns)...)
}

var markdownEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`,
	`|`, `\|`, `~`, `\~`, `$`, `\$`, `&`, `&amp;`, `<`, `&lt;`, `>`, `&gt;`)

func markdown(t grid) []byte {
	header, rows := escaped(t, markdownEscapes.Replace)
	var text bytes.Buffer
	for _, cells := range append([][]string{header, alignments(t, ":--", "--:")}, rows...) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
	}
	return text.Bytes()
}

func spreadsheet(t grid) []byte {
	header, rows := escaped(t, table.SpreadsheetSafe)
	var text bytes.Buffer
	_ = table.Write(&text, header, rows) // A Buffer does not fail.
	// Excel needs a byte-order mark to take anything beyond ASCII for UTF-8.
	if utf8.RuneCount(text.Bytes()) < text.Len() {
		return append([]byte("\ufeff"), text.Bytes()...)
	}
	return text.Bytes()
}

// The braces keep [ and * from becoming arguments of the \\ above, and hyphens from joining to a dash.
var latexEscapes = strings.NewReplacer(`\`, `\textbackslash{}`, `&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`,
	`{`, `\{`, `}`, `\}`, `~`, `\textasciitilde{}`, `^`, `\textasciicircum{}`, `<`, `\textless{}`, `>`, `\textgreater{}`,
	`|`, `\textbar{}`, "`", `\textasciigrave{}`, `[`, `{[}`, `*`, `{*}`, `--`, `-{}-{}`, `²`, `\textsuperscript{2}`, `±`, `$\pm$`)

func latex(t grid) []byte {
	header, rows := escaped(t, latexEscapes.Replace)
	var text bytes.Buffer
	fmt.Fprintf(&text, "%% Needs \\usepackage{booktabs}.\n\\begin{tabular}{%s}\n\\toprule\n%s \\\\\n\\midrule\n",
		strings.Join(alignments(t, "l", "r"), ""), strings.Join(header, " & "))
	for _, cells := range rows {
		fmt.Fprintf(&text, "%s \\\\\n", strings.Join(cells, " & "))
	}
	text.WriteString("\\bottomrule\n\\end{tabular}\n")
	return text.Bytes()
}
