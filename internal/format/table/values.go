package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var leadingZeros = regexp.MustCompile(`(^|[^\d.])0+(\d)|\.0+$`)

// Loose is the same for two labels or ids that are probably one: those that differ only in case,
// spacing, Unicode form, quotes, closing punctuation or the form of a number, as 3, 03 and 3.0 do.
func Loose(text string) string {
	// A float would make one of two long ids, and of the hashes 0e12 and 0e34.
	if value, ok := parseNumber(text); ok && math.Abs(value) < 1e15 && (!strings.ContainsAny(text, "eE") || strings.ContainsAny(text, "+-.")) {
		return strconv.FormatFloat(value+0, 'f', -1, 64)
	}
	text = strings.Join(strings.Fields(strings.ReplaceAll(norm.NFKC.String(text), "_", " ")), " ")
	if bare := strings.TrimLeft(strings.TrimRight(text, `.,;!。"'”’ `), `"'“‘`); bare != "" {
		text = bare
	}
	return leadingZeros.ReplaceAllString(cases.Fold().String(text), "$1$2")
}

var missingValues = strings.Fields("na n/a n.a. nan nat null <na> #n/a #nv #value! #ref! #div/0! #name? #num! #null! - .")

// LooksMissing reports whether a cell is what some program writes for a missing value.
func LooksMissing(cell string) bool { return slices.Contains(missingValues, strings.ToLower(cell)) }

// Given returns a cell's text, or "" for the "?" by which the challenges withhold one.
func Given(cell string) string {
	if cell == "?" {
		return ""
	}
	return cell
}

// Measurements tells distinct values on a scale from the names of classes, which may be numbers too:
// all are numbers, and either one has a fraction or there are too many to be classes.
func Measurements(values []string) bool {
	const mostNumberedClasses = 20
	fractional := false
	for _, text := range values {
		value, ok := parseNumber(text)
		if !ok {
			return false
		}
		fractional = fractional || value != math.Trunc(value)
	}
	return fractional || len(values) > mostNumberedClasses
}
