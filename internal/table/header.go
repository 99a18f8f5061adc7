package table

import (
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/filename"
)

// startAt reports whether the table begins at this line, and if so takes its layout from it.
func (t *Table) startAt(start scanner) bool {
	for _, start.separator = range []byte(separators) {
		rest := start
		cells, err := rest.next(nil)
		if err != nil || len(cells) < 2 && start.separator != ' ' {
			continue
		}
		if len(cells) == 1 { // One column: a space is then part of a name.
			start.separator, rest.separator = '\t', '\t'
		}
		for i, cell := range cells {
			cells[i] = unwrap(cell)
		}
		if filename.IsAudio(cells[0]) && !isProse(start, cells) {
			t.Columns, t.body = make([]string, len(cells)), start
			return true
		}
		if file := findFile(cells, rest); file >= 0 && !isProse(start, cells) && !isTitle(rest, cells) {
			t.Columns, t.File, t.body = cells, file, rest
			return true
		}
	}
	return false
}

// findFile returns the position of the file column in what may be a header, or -1. Where no name
// says so plainly, the row below shows it, by holding an audio file's name.
func findFile(header []string, rest scanner) int {
	file := Find(header, "file")
	if file >= 0 && Squash(header[file]) != "name" || known(header) == 0 {
		return file
	}
	below := rest.peek()
	if len(below) != len(header) || file >= 0 && filename.IsAudio(below[file]) {
		return file
	}
	if i := slices.IndexFunc(below, filename.IsAudio); i >= 0 && header[i] != "" && !filename.IsAudio(header[i]) {
		return i
	}
	return file
}

// isProse tells a sentence that happens to hold a word such as "file" from a row that is
// separated by spaces: the line below it has another shape.
func isProse(start scanner, cells []string) bool {
	if start.separator != ' ' {
		return false
	}
	start.skipLine()
	below := start.peek()
	return below != nil && len(below) != len(cells)
}

// isTitle tells a line such as "File:,labels.csv" from the fuller header that follows it.
func isTitle(rest scanner, cells []string) bool {
	if filled(cells) > 2 {
		return false
	}
	for range 5 {
		below, _ := rest.next(nil)
		if Find(below, "file") >= 0 && known(below) > known(cells) {
			return true
		}
	}
	return false
}

func (t *Table) checkHeader(line int) error {
	seen := map[string]bool{}
	for _, name := range t.Columns {
		if name != "" && seen[strings.ToLower(name)] {
			return fmt.Errorf("%s:%d: two columns are called %q (rename one)", t.Path, line, name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}
