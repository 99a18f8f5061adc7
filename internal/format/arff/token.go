package arff

import (
	"errors"
	"strings"
)

// A token is a word, a quoted text, or one of the marks , { and }.
type token struct {
	text   string
	quoted bool
}

// is reports whether the token is a keyword or a mark, which quotes would make plain text.
func (t token) is(word string) bool { return !t.quoted && strings.EqualFold(t.text, word) }

func (t token) isMark() bool { return t.is(",") || t.is("{") || t.is("}") }

// endsWord holds the bytes that a word cannot contain.
var endsWord = [256]bool{' ': true, '\t': true, ',': true, '{': true, '}': true, '%': true}

// tokenize appends the tokens of a line, up to any comment.
func tokenize(tokens []token, line string) ([]token, error) {
	for line != "" && line[0] != '%' {
		end := 1
		switch line[0] {
		case ' ', '\t':
		case ',', '{', '}':
			tokens = append(tokens, token{text: line[:1]})
		case '\'', '"':
			for ; end < len(line) && line[end] != line[0]; end++ {
				if line[end] == '\\' {
					end++
				}
			}
			if end >= len(line) {
				return nil, errors.New("a quote is never closed (close it, or put a backslash before it)")
			}
			tokens = append(tokens, token{unescape.Replace(line[1:end]), true})
			end++
		default:
			for end < len(line) && !endsWord[line[end]] {
				end++
			}
			tokens = append(tokens, token{text: line[:end]})
		}
		line = line[end:]
	}
	return tokens, nil
}

// unescape keeps a backslash before any other character, where it is part of a Windows path.
var unescape = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\%`, `%`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

var (
	inSingleQuotes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
)

func singleQuote(text string) string { return `'` + inSingleQuotes.Replace(text) + `'` }

func needsQuotes(text string) bool {
	return text == "" || text == "?" || strings.ContainsFunc(text, func(r rune) bool {
		return r <= ' ' || strings.ContainsRune(`,{}%'"\`, r)
	})
}

// spellName and spellNominal choose the quotes that scipy understands in each place. Weka takes either.
func spellName(name string) string {
	if needsQuotes(name) {
		return singleQuote(name)
	}
	return name
}

func spellNominal(value string) string {
	if needsQuotes(value) {
		return `"` + inDoubleQuotes.Replace(value) + `"`
	}
	return value
}
