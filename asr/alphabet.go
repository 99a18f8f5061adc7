package asr

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"soundbite/encoder"
)

// alphabet converts between a recogniser's tokens and text.
type alphabet struct {
	encoder.Alphabet
	// spellings holds each token's text: a space for the boundary, and nothing for the blank and
	// for markers such as <unk>.
	spellings []string
	// repeats holds how many more copies of the letter before an ASG token stands for.
	repeats []int
	// letters maps each character that is a token to that token.
	letters map[rune]int
	toCase  func(rune) rune
}

var (
	marker     = regexp.MustCompile(`^(<.+>|\[.+\])$`)
	asgRepeats = map[string]int{"1": 1, "2": 2}
)

func newAlphabet(tokens encoder.Alphabet) (*alphabet, error) {
	size := len(tokens.Tokens)
	a := &alphabet{Alphabet: tokens, spellings: make([]string, size), repeats: make([]int, size), letters: map[rune]int{}}
	switch {
	case size == 0 || a.Blank >= size || a.Boundary >= size:
		return nil, fmt.Errorf("the recogniser's %d tokens do not include its blank and its word boundary", size)
	case a.isASG() && (a.Transitions.Rows != size || a.Transitions.Cols != size):
		return nil, fmt.Errorf("the recogniser has no blank, and no transitions between its %d tokens", size)
	}
	for token, text := range a.Tokens {
		switch {
		case token == a.Boundary:
			a.spellings[token] = " "
		case a.isASG() && asgRepeats[text] > 0:
			a.repeats[token] = asgRepeats[text]
		case token != a.Blank && !marker.MatchString(text):
			a.spellings[token] = norm.NFC.String(text)
		}
		if letters := []rune(a.spellings[token]); len(letters) == 1 {
			a.letters[letters[0]] = token
		}
	}
	a.toCase = a.caseMapping()
	return a, nil
}

func (a *alphabet) isASG() bool { return a.Blank < 0 }

func (a *alphabet) has(letter rune) bool {
	_, found := a.letters[letter]
	return found
}

// caseMapping maps to the case that most of the letters are in.
func (a *alphabet) caseMapping() func(rune) rune {
	var language unicode.SpecialCase
	if a.has('ı') || a.has('İ') {
		language = unicode.TurkishCase
	}
	upperLead := 0
	for letter := range a.letters {
		if unicode.IsUpper(letter) {
			upperLead++
		} else if unicode.IsLower(letter) {
			upperLead--
		}
	}
	if upperLead > 0 {
		return language.ToUpper
	}
	return language.ToLower
}

// spelling returns what a token adds to a text that ends in previous, which is a space at first.
func (a *alphabet) spelling(token int, previous rune) string {
	if a.repeats[token] > 0 && previous != ' ' {
		return strings.Repeat(string(previous), a.repeats[token])
	}
	return a.spellings[token]
}

// spell returns the text of a path, in which a run of one token counts once.
func (a *alphabet) spell(path []int) string {
	text := []byte{' '}
	for i, token := range path {
		if i == 0 || token != path[i-1] {
			previous, _ := utf8.DecodeLastRune(text)
			text = append(text, a.spelling(token, previous)...)
		}
	}
	return tidy(string(text))
}

func (a *alphabet) normalise(text string) string {
	var plain strings.Builder
	for _, r := range norm.NFC.String(text) {
		if r == '’' && !a.has(r) {
			r = '\''
		}
		switch {
		case a.has(r):
			plain.WriteRune(r)
		case a.has(a.toCase(r)):
			plain.WriteRune(a.toCase(r))
		case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number):
			plain.WriteString(strings.Map(a.toCase, cases.Fold().String(string(r)))) // folding turns ß into ss
		case r != '\'' && !unicode.Is(unicode.Cf, r): // these two stand inside words
			plain.WriteByte(' ')
		}
	}
	return tidy(plain.String())
}

// tidy leaves one space between words, and composes accents with their letters.
func tidy(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }
