package table

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"soundbite/internal/plumbing/filename"
)

// scanner splits text into rows. It is a value, so a copy looks ahead.
//
// encoding/csv will not do: it either refuses the bare quotes of a transcript or, with LazyQuotes,
// lets one of them swallow the rows below.
type scanner struct {
	text      string
	line      int
	separator byte // ' ' stands for any run of spaces and tabs
}

func (s *scanner) skipLine() {
	_, s.text, _ = strings.Cut(s.text, "\n")
	s.line++
}

// peek returns the next row that is not blank, or nil.
func (s scanner) peek() []string {
	s.text = strings.TrimSpace(s.text)
	if s.text == "" {
		return nil
	}
	cells, _ := s.next(nil)
	return cells
}

// next appends the cells of one row.
func (s *scanner) next(cells []string) ([]string, error) {
	for {
		cell, err := s.cell()
		if err != nil {
			return nil, err
		}
		cells = append(cells, strings.TrimFunc(cell, isBlank))
		s.skipSpace()
		if s.text == "" || s.text[0] == '\n' {
			s.skipLine()
			return cells, nil
		}
		if s.separator != ' ' {
			s.text = s.text[1:]
		}
	}
}

func (s *scanner) cell() (string, error) {
	s.skipSpace()
	if strings.HasPrefix(s.text, `"`) {
		end := closingQuote(s.text)
		inside := s.text[1:end]
		after := scanner{s.text[min(end+1, len(s.text)):], s.line + strings.Count(inside, "\n"), s.separator}
		if s.separator != ' ' {
			after.skipSpace()
		}
		switch closed := end < len(s.text) && after.endsAt(0); {
		case after.line != s.line && s.spansRows(inside), !closed && s.separator == '\t':
			// The quote is part of a transcript, in a table that quotes nothing.
		case closed:
			*s = after
			return strings.ReplaceAll(inside, `""`, `"`), nil
		case end == len(s.text) || after.line != s.line:
			return "", errors.New("a double quote is never closed (close it or remove it)")
		}
	}
	end := 0
	for !s.endsAt(end) {
		end++
	}
	cell := s.text[:end]
	s.text = s.text[end:]
	return cell, nil
}

// spansRows tells lines that are rows from the lines of one cell: they have tabs, or a cell that
// names an audio file.
func (s *scanner) spansRows(text string) bool {
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), string(s.separator))
		if len(cells) > 1 && (s.separator == '\t' || slices.ContainsFunc(cells, filename.IsAudio)) {
			return true
		}
	}
	return false
}

// closingQuote returns the position of the quote that closes text[0], or len(text).
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			if !strings.HasPrefix(text[i:], `""`) {
				return i
			}
			i++
		}
	}
	return len(text)
}

func (s *scanner) endsAt(i int) bool {
	return i == len(s.text) || s.text[i] == s.separator || s.text[i] == '\n' || s.text[i] == '\t' && s.separator == ' '
}

func (s *scanner) skipSpace() {
	for s.text != "" && (s.text[0] == ' ' || s.text[0] == '\t' && s.separator != '\t') {
		s.text = s.text[1:]
	}
}

// isBlank includes the zero-width characters that pasting and joining files leave behind.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff'
}
