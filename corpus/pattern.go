package corpus

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"soundbite/internal/plumbing/lists"
)

// A pattern matches relative paths. It is not a regular expression because Go's cannot require
// that a {name} stand for the same text twice.
type pattern []token

type token struct {
	text   string // a literal or a wildcard, if there is no column
	column string
	width  int // in characters; 0 is any
	greedy bool
}

const maxTokens = 40

var tokenForm = regexp.MustCompile(`^(?:\{([\pL\d_-]+)(?::([1-9]\d?)|(\+))?\}|\*\*/|[*?]|[^{}*?]+)`)

func parsePattern(text string) (pattern, error) {
	var p pattern
	for rest := strings.TrimPrefix(text, "./"); rest != ""; {
		parts := tokenForm.FindStringSubmatch(rest)
		if parts == nil || strings.EqualFold(parts[1], "file") || len(p) == maxTokens {
			return nil, fmt.Errorf("--pattern %s: cannot read it from %q on "+
				"(write it like '{label}/{speaker}_*.wav')", text, rest)
		}
		width, _ := strconv.Atoi(parts[2])
		p = append(p, token{text: parts[0], column: strings.ToLower(parts[1]), width: width, greedy: parts[3] != ""})
		rest = rest[len(parts[0]):]
	}
	return p, nil
}

func (p pattern) columns() []string {
	var names []string
	for _, token := range p {
		if token.column != "" {
			names = lists.AppendNew(names, token.column)
		}
	}
	return names
}

// match adds what each {name} stands for to cells. A token takes as little as it can, but a
// {name+} as much.
func (p pattern) match(path string, cells map[string]string) bool {
	if len(p) == 0 {
		return path == ""
	}
	first, rest := p[0], p[1:]
	if earlier, repeated := cells[first.column]; repeated {
		return strings.HasPrefix(path, earlier) && rest.match(path[len(earlier):], cells)
	}
	for end := range len(path) + 1 {
		if first.greedy {
			end = len(path) - end
		}
		if end < len(path) && !utf8.RuneStart(path[end]) || !first.accepts(path[:end]) {
			continue
		}
		if first.column != "" {
			cells[first.column] = path[:end]
		}
		if rest.match(path[end:], cells) {
			return true
		}
		delete(cells, first.column)
	}
	return false
}

func (t token) accepts(text string) bool {
	inOneName := !strings.Contains(text, "/")
	switch {
	case t.column != "":
		return inOneName && text != "" && (t.width == 0 || utf8.RuneCountInString(text) == t.width)
	case t.text == "**/":
		return text == "" || strings.HasSuffix(text, "/")
	case t.text == "*":
		return inOneName
	case t.text == "?":
		return inOneName && utf8.RuneCountInString(text) == 1
	}
	return len(text) == len(t.text) && strings.EqualFold(text, t.text)
}
