package timeline

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"soundbite/internal/format/table"
)

// A TextGrid, long or short, is a sequence of strings and numbers. Every other word is a comment.
var praatToken = regexp.MustCompile(`"(?:[^"]|"")*"|!.*|[^\s="]+`)

// praatValues gives the values in order. After a fault, all are empty.
type praatValues struct {
	text  string
	at    int
	fault string
}

func (v *praatValues) next() string {
	for v.fault == "" {
		span := praatToken.FindStringIndex(v.text[v.at:])
		if span == nil {
			break
		}
		token := v.text[v.at+span[0] : v.at+span[1]]
		v.at += span[1]
		if strings.ContainsAny(token[:1], `"+-.0123456789`) {
			return token
		}
	}
	return ""
}

func (v *praatValues) string() string {
	token := v.next()
	if strings.HasPrefix(token, `"`) {
		return strings.ReplaceAll(token[1:len(token)-1], `""`, `"`)
	}
	v.fault = cmp.Or(v.fault, "a text in quotes")
	return ""
}

func (v *praatValues) number() float64 {
	value, err := strconv.ParseFloat(v.next(), 64)
	if err != nil {
		v.fault = cmp.Or(v.fault, "a number")
	}
	return value
}

func parseTextGrid(path, text string) (t Timeline, err error) {
	v := praatValues{text: text}
	if !strings.HasPrefix(v.string(), "ooTextFile") || v.string() != "TextGrid" {
		return t, fmt.Errorf("%s is not a TextGrid in text (in Praat, choose Save as text file)", path)
	}
	_, t.Seconds = v.number(), v.number()
	for tiers := v.number(); tiers > 0 && v.fault == ""; tiers-- {
		kind, name, _, _ := v.string(), v.string(), v.number(), v.number()
		for count := v.number(); count > 0 && v.fault == ""; count-- {
			s := Stretch{Start: v.number(), Tier: name}
			s.End = s.Start
			if kind == "IntervalTier" {
				s.End = v.number()
			}
			s.Class = v.string()
			t.Stretches = append(t.Stretches, s)
		}
	}
	if v.next() != "" {
		v.fault = "the end of the file"
	}
	if v.fault != "" {
		return t, fmt.Errorf("%s:%d: %s should come here, so the TextGrid is damaged or cut short "+
			"(save it again from Praat)",
			path, 1+strings.Count(text[:v.at], "\n"), v.fault)
	}
	return t, nil
}

func writeTextGrid(w io.Writer, t Timeline) error {
	var text strings.Builder
	times := func(indent string, start, end float64) {
		fmt.Fprintf(&text, "%[1]sxmin = %[2]s\n%[1]sxmax = %[3]s\n", indent, table.FormatSeconds(start), table.FormatSeconds(end))
	}
	all := tiers(t.Stretches)
	text.WriteString("File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\n")
	times("", 0, t.Seconds)
	fmt.Fprintf(&text, "tiers? <exists>\nsize = %d\nitem []:\n", len(all))
	for i, tier := range all {
		fmt.Fprintf(&text, "    item [%d]:\n        class = \"IntervalTier\"\n        name = \"%s\"\n", i+1, tierName(i))
		times("        ", 0, t.Seconds)
		intervals := withGaps(tier, t.Seconds)
		fmt.Fprintf(&text, "        intervals: size = %d\n", len(intervals))
		for j, s := range intervals {
			fmt.Fprintf(&text, "        intervals [%d]:\n", j+1)
			times("            ", s.Start, s.End)
			fmt.Fprintf(&text, "            text = \"%s\"\n", strings.ReplaceAll(s.Class, `"`, `""`))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// withGaps adds the empty intervals with which a tier must cover its recording.
func withGaps(tier []Stretch, seconds float64) (intervals []Stretch) {
	reached := 0.0
	for _, s := range tier {
		if s.Start > reached {
			intervals = append(intervals, Stretch{Start: reached, End: s.Start})
		}
		intervals, reached = append(intervals, s), s.End
	}
	if reached < seconds {
		intervals = append(intervals, Stretch{Start: reached, End: seconds})
	}
	return intervals
}
