package layout

import (
	"math"
	"strconv"
	"strings"

	"soundbite/internal/plumbing/wording"
)

// Cell is a Text, a Number or a Range. One that is nil, or whose String is empty, is blank.
type Cell interface {
	String() string
}

// Text is a cell of words, which may be a user's.
type Text string

func (t Text) String() string { return string(t) }

// Number is a figure with the digits that matter. NaN is blank.
type Number struct {
	Value float64
	// A number has so many significant digits or, if that is 0, so many decimals.
	significant, decimals int
	signed                bool
}

// Count is a whole number.
func Count(count int) Number { return Number{Value: float64(count)} }

// Fixed is a number with so many decimals.
func Fixed(value float64, decimals int) Number { return Number{Value: value, decimals: decimals} }

// Significant is a number with so many significant digits.
func Significant(value float64, digits int) Number { return Number{Value: value, significant: digits} }

// Signed returns the number as a change, which has a plus sign if it is a gain.
func (n Number) Signed() Number {
	n.signed = true
	return n
}

func (n Number) String() string {
	if math.IsNaN(n.Value) {
		return ""
	}
	text := wording.Fixed(n.Value, n.decimals)
	if n.significant > 0 {
		text = strconv.FormatFloat(n.Value, 'g', n.significant, 64)
	}
	if n.signed && n.Value > 0 && strings.Trim(text, "0.") != "" {
		return "+" + text
	}
	return text
}

// Range is an interval. The zero Range is blank.
type Range struct{ Low, High Number }

func (r Range) String() string {
	if r == (Range{}) {
		return ""
	}
	return r.Low.String() + " to " + r.High.String()
}
