package layout

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"soundbite/internal/format/table"
)

var markdownEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`,
	`|`, `\|`, `~`, `\~`, `$`, `\$`, `&`, `&amp;`, `<`, `&lt;`, `>`, `&gt;`)

func (g grid) markdown() []byte {
	var text bytes.Buffer
	for _, cells := range slices.Insert(g.lines(markdownEscapes.Replace), 1, g.alignments(":--", "--:")) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
	}
	return text.Bytes()
}

func (g grid) spreadsheet() []byte {
	lines := g.lines(table.SpreadsheetSafe)
	var text bytes.Buffer
	_ = table.Write(&text, lines[0], lines[1:]) // A Buffer does not fail.
	// Excel needs a byte-order mark to take anything beyond ASCII for UTF-8.
	if utf8.RuneCount(text.Bytes()) < text.Len() {
		return append([]byte("\ufeff"), text.Bytes()...)
	}
	return text.Bytes()
}

// The braces keep [ and * from becoming arguments of the \\ above, and hyphens from joining to a dash.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, `&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`, `{`, `\{`, `}`, `\}`,
	`~`, `\textasciitilde{}`, `^`, `\textasciicircum{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	"`", `\textasciigrave{}`, `[`, `{[}`, `*`, `{*}`, `--`, `-{}-{}`, `²`, `\textsuperscript{2}`, `±`, `$\pm$`,
)

func (g grid) latex() []byte {
	var text bytes.Buffer
	text.WriteString("% Needs \\usepackage{booktabs}.\n")
	fmt.Fprintf(&text, "\\begin{tabular}{%s}\n\\toprule\n", strings.Join(g.alignments("l", "r"), ""))
	for i, cells := range g.lines(latexEscapes.Replace) {
		for column, cell := range cells {
			if i > 0 && !g.IsText[column] {
				cells[column] = strings.ReplaceAll(cell, "-", "$-$")
			}
		}
		fmt.Fprintf(&text, "%s \\\\\n", strings.Join(cells, " & "))
		if i == 0 {
			text.WriteString("\\midrule\n")
		}
	}
	text.WriteString("\\bottomrule\n\\end{tabular}\n")
	return text.Bytes()
}
