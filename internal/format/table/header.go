package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"soundbite/internal/plumbing/filename"
)

// titleRows is how far down the header is looked for.
const titleRows = 100

// A line is one way to split a line of text.
type line struct {
	start, rest scanner
	cells       []string
}

// findHeader takes the layout from the best header above the first row that names an audio file.
// The best has a separator other than spaces, then the most standard names, and then comes first.
func (t *Table) findHeader(text string, keys []string) error {
	best, headerLine := -1, 0
	for rest := (scanner{text: text, line: 1}); rest.text != "" && rest.line <= titleRows; rest.skipLine() {
		for _, l := range splits(rest) {
			if filename.IsAudio(l.cells[0]) && best < 0 {
				t.Columns, t.body = make([]string, len(l.cells)), l.start
				return nil
			}
			if slices.ContainsFunc(l.cells, filename.IsAudio) && best >= 0 {
				return t.checkHeader(headerLine)
			}
			if file, key := l.keyColumns(keys); max(file, key) >= 0 && l.rank() > best {
				t.Columns, t.File, t.Key, t.body = l.cells, file, key, l.rest
				best, headerLine = l.rank(), rest.line
			}
		}
	}
	if best < 0 {
		return fmt.Errorf("%s: %w", t.Path, noHeader(keys))
	}
	return t.checkHeader(headerLine)
}

func noHeader(keys []string) error {
	if len(keys) > 0 {
		return errors.New("no header row names the audio files or the people (call that column file or speaker)")
	}
	return errors.New("no header row names the audio files (call that column file)")
}

// splits divides a line at each separator that it has. Spaces count only if the next line has as
// many cells, which those of a sentence seldom have.
func splits(start scanner) (lines []line) {
	for _, start.separator = range []byte(separators) {
		rest := start
		cells, err := rest.next(nil)
		switch {
		case err != nil, len(cells) == 1 && start.separator != ' ':
			continue
		case len(cells) == 1: // One column: a space is then part of a name.
			start.separator, rest.separator = '\t', '\t'
		case start.separator == ' ' && rest.peek() != nil && len(rest.peek()) != len(cells):
			continue
		}
		for i, cell := range cells {
			cells[i] = unwrap(cell)
		}
		lines = append(lines, line{start, rest, cells})
	}
	return lines
}

func (l line) rank() int {
	rank := 0
	if l.start.separator != ' ' && len(l.cells) > 1 {
		rank = len(synonyms)
	}
	for _, name := range Standard {
		if Find(l.cells, name) >= 0 {
			rank++
		}
	}
	return rank
}

// keyColumns returns the position of the file column, or else that of one of the keys, or -1.
func (l line) keyColumns(keys []string) (file, key int) {
	file = Find(l.cells, "file")
	if file >= 0 && strings.HasSuffix(l.cells[file], ":") { // a title such as "File:,labels.csv"
		return -1, -1
	}
	if file >= 0 && Squash(l.cells[file]) != "name" {
		return file, -1
	}
	// No name says it plainly, so the row below must show it.
	below := l.rest.peek()
	full := len(below) == len(l.cells) && len(below) > 1 &&
		!slices.Contains(l.cells[1:], "") && !slices.ContainsFunc(l.cells, filename.IsAudio)
	if i := slices.IndexFunc(below, filename.IsAudio); i >= 0 && (i == file || full && l.rank() > 0) {
		return i, -1
	}
	for _, name := range keys {
		if key = Find(l.cells, name); key >= 0 {
			return -1, key
		}
	}
	if file < 0 && full && l.cells[0] == "" { // pandas and R leave their row names unnamed
		return 0, -1
	}
	return file, -1
}

func (t *Table) checkHeader(line int) error {
	if t.File >= 0 && t.Columns[t.File] == "" {
		t.Columns[t.File] = "file"
		t.note("the first column, which has no name, is taken as the file")
	} else if t.File >= 0 && t.File != t.Column("file") {
		t.note("column %s is taken as the file", t.Columns[t.File])
	}
	seen := map[string]bool{}
	for _, name := range t.Columns {
		if name != "" && seen[strings.ToLower(name)] {
			return fmt.Errorf("%s:%d: two columns are called %q (rename one)", t.Path, line, name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}
