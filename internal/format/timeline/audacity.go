package timeline

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/filename"
)

// labelLines match a line's start, end and label, by what stands between them: Audacity's tabs, or what
// other tools and spreadsheets write.
var labelLines = []*regexp.Regexp{
	regexp.MustCompile(`^\s*([^\s;]+)[\s;]+([^\s;]+)(?:$|\s*;(.*)|\s(.*))`),
	regexp.MustCompile(`^\s*([^\s,]+) *, *([^\s,]+) *(?:$|,(.*))()`),
}

// labelHeader matches the one header that leaves no doubt about the columns.
var labelHeader = regexp.MustCompile(`(?i)^\W*(start|begin|onset)\W+(end|stop|offset)\W+(label|class|event_label)\W*$`)

// holdsNoLabel is true of comments, and of the line on which Audacity gives a label's range of frequencies.
func holdsNoLabel(line string) bool {
	cells := strings.FieldsFunc(strings.TrimSpace(line), isSeparator)
	if len(cells) == 0 {
		return true
	}
	isComment := line[0] == '#' && !table.LooksMissing(cells[0]) // A spreadsheet's #REF! stands for a time.
	return isComment || line[0] == '\\' || labelHeader.MatchString(line)
}

// startsWithLabel reports whether the start of a file is that of a list of labels.
func startsWithLabel(head string) bool {
	for line := range strings.SplitSeq(head, "\n") {
		if holdsNoLabel(line) {
			continue
		}
		s, ok := parseLabel(line)
		if !ok || slices.ContainsFunc(strings.FieldsFunc(s.Class, isSeparator), filename.IsAudio) {
			return false
		}
		// Without tabs, whole numbers may be anything, such as TIMIT's samples.
		const longest = 10_000
		fractional := s.Start != math.Trunc(s.Start) || s.End != math.Trunc(s.End)
		named := s.Class != "" && !table.IsNumber(s.Class)
		return strings.Count(line, "\t") >= 2 || s.Class != "" && fractional || named && s.End < longest
	}
	return false
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t,;", r) }

func parseAudacity(path, text string) (t Timeline, err error) {
	for i, line := range strings.Split(text, "\n") {
		if holdsNoLabel(line) {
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
	for _, form := range labelLines {
		parts := form.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		start, noStart := parseSeconds(parts[1])
		end, noEnd := parseSeconds(parts[2])
		if noStart != nil || noEnd != nil {
			continue
		}
		class := strings.TrimSpace(parts[3] + parts[4])
		if parts[1][0] == '"' { // Every cell is quoted.
			class = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(class, `"`), `"`), `""`, `"`)
		}
		return Stretch{Start: start, End: end, Class: class}, true
	}
	return Stretch{}, false
}

func parseSeconds(text string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(strings.Trim(text, `"`), ",", ".", 1), 64)
}

func writeAudacity(w io.Writer, t Timeline) error {
	var text strings.Builder
	for _, s := range t.Stretches {
		fmt.Fprintf(&text, "%.6f\t%.6f\t%s\n", s.Start, s.End, s.Class)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
