package layout

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// Print draws the document for a terminal. The findings come last, where the eye rests.
func (d Document) Print(w io.Writer) {
	out := terminal{w: w}
	for _, section := range d.Sections {
		if section.Announced {
			out.paragraph(section.Title + ":")
		}
		for _, panel := range section.Panels {
			if panel.Printed && len(panel.Table.Rows) > 0 {
				out.paragraph(panel.Table.aligned(d.Mark)...)
				out.paragraph(panel.Lines...)
			}
		}
	}
	for _, note := range d.Notes {
		out.paragraph("Note: " + note)
	}
	for _, alert := range d.Alerts {
		out.paragraph(append([]string{alert.Title + "."}, alert.Lines...)...)
	}
	summary := slices.Clone(d.Subject)
	for _, finding := range d.Findings {
		if finding.Sentence != "" {
			summary = append(summary, finding.Sentence)
		}
	}
	out.paragraph(summary...)
}

type terminal struct {
	w       io.Writer
	started bool
}

// paragraph is the only way to the terminal, so that no label can send it a command.
func (t *terminal) paragraph(lines ...string) {
	if len(lines) == 0 {
		return
	}
	if t.started {
		_, _ = fmt.Fprintln(t.w)
	}
	t.started = true
	for _, line := range lines {
		_, _ = fmt.Fprintln(t.w, wording.OneLine(line))
	}
}

// columns measures text alike in every locale.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

// aligned returns the table's lines.
func (t Table) aligned(mark string) []string {
	const lineWidth = 100
	g := t.grid(mark)
	if t.Matrix && columns.StringWidth(strings.Join(g.Header, "  ")) > lineWidth {
		for i, row := range g.Rows {
			g.Header[i+1] = strconv.Itoa(i + 1)
			row[0] = fmt.Sprintf("%2d %s", i+1, row[0])
		}
	}
	lines := append([][]string{g.Header}, g.Rows...)
	widths := widthsOf(lines)
	return lists.Map(lines, func(line []string) string {
		padded := make([]string, len(line))
		for i, cell := range line {
			if g.IsText[i] {
				padded[i] = columns.FillRight(cell, widths[i])
			} else {
				padded[i] = columns.FillLeft(cell, widths[i])
			}
		}
		return strings.TrimRight(strings.Join(padded, "  "), " ")
	})
}

// widthsOf returns the width of each column's widest cell.
func widthsOf(lines [][]string) []int {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], columns.StringWidth(cell))
		}
	}
	return widths
}
