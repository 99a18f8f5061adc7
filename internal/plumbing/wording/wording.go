// Package wording holds the turns of phrase that messages and reports share.
package wording

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Counted writes a number of things whose plural ends in s, as in "1 clip" and "2 clips".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Fixed writes a number with so many decimals, and one that rounds to zero without a sign.
func Fixed(value float64, decimals int) string {
	text := strconv.FormatFloat(value, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// Listed names the first few items and counts the rest.
func Listed(items []string) string {
	const shown = 10
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Remarked returns text followed by a remark in brackets, if there is one.
func Remarked(text, remark string) string {
	if remark == "" {
		return text
	}
	return text + " (" + remark + ")"
}

// OneLine replaces line breaks and other control characters with spaces.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
