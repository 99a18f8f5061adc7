package timeline

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// typedLabel matches a first line that people or other tools may write: without the decimals that Audacity
// gives times, or with spaces, commas or semicolons for its tabs. Long whole numbers between those are
// samples, as in TIMIT.
var typedLabel = regexp.MustCompile(`^\s*(?:[\d.,]+\t[\d.,]+\t|` +
	`(?:\d+\.\d+|\d{1,4})[ \t,;] *(?:\d+\.\d+[ \t,;] *\S|\d{1,4}[ \t,;] *[^\s\d])|\d+,\d+[ ;] *\d+,\d+[ ;] *\S)`)

// labelLines match a line's start, end and label, by what stands between them.
var labelLines = []*regexp.Regexp{
	regexp.MustCompile(`^\s*([^\s;]+)[\s;]+(\d[^\s;]*|[-+.]\S*)(?:$|[\s;](.*))`),
	regexp.MustCompile(`^\s*([^\s,]+) *, *([^\s,]+) *(?:$|,(.*))`),
}

func parseAudacity(path, text string) (t Timeline, err error) {
	for i, line := range strings.Split(text, "\n") {
		// A line that starts with a backslash holds a label's range of frequencies.
		if strings.TrimSpace(line) == "" || line[0] == '\\' || line[0] == '#' {
			continue
		}
		s, ok := parseLabel(line)
		if !ok {
			return t, fmt.Errorf("%s:%d: the line needs a start, an end and a label, with tabs or spaces between them", path, i+1)
		}
		t.Stretches = append(t.Stretches, s)
	}
	return t, nil
}

func parseLabel(line string) (Stretch, bool) {
	seconds := func(text string) (float64, error) { return strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) }
	for _, form := range labelLines {
		parts := form.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		start, noStart := seconds(parts[1])
		end, noEnd := seconds(parts[2])
		if noStart == nil && noEnd == nil {
			return Stretch{Start: start, End: end, Class: parts[3]}, true
		}
	}
	return Stretch{}, false
}

func writeAudacity(w io.Writer, t Timeline) error {
	var text strings.Builder
	for _, s := range t.Stretches {
		fmt.Fprintf(&text, "%.6f\t%.6f\t%s\n", s.Start, s.End, s.Class)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
