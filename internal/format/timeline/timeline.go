// Package timeline reads, writes and scores the labelled stretches of a recording, as Praat, ELAN
// and Audacity keep them.
package timeline

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"soundbite/internal/format/table"
	"soundbite/internal/plumbing/wording"
)

// Timeline is what happens in one recording.
type Timeline struct {
	// Audio is the recording's path. Of the formats, only ELAN's holds it.
	Audio string
	// Linked lists the paths of all the recordings that an ELAN file links, the likeliest first.
	Linked []string
	// Seconds is the recording's length, or 0 if that is not known.
	Seconds   float64
	Stretches []Stretch
	// Points counts the labels that mark an instant, which [Read] leaves out.
	Points int
}

// Stretch is a time of one class, in seconds.
type Stretch struct {
	Start, End float64
	Class      string
	// Tier and Speaker are as a file gives them. [Write] makes its own tiers.
	Tier, Speaker string
}

// Formats lists the formats that [Write] takes.
var Formats = []string{"textgrid", "eaf", "audacity"}

// FormatOf returns the format that a name's extension implies, or "".
func FormatOf(name string) string {
	return map[string]string{".textgrid": "textgrid", ".eaf": "eaf"}[strings.ToLower(filepath.Ext(name))]
}

var openings = map[string]*regexp.Regexp{
	"textgrid": regexp.MustCompile(`^\s*File type = "ooTextFile`),
	"eaf":      regexp.MustCompile(`<ANNOTATION_DOCUMENT\b`),
	// If the first line's start is no number, the second line shows what the file is.
	"audacity": regexp.MustCompile(`^\s*(\d+[.,]\d+\t\d+[.,]\d+\s|[^\t\n]+\t\d+[.,]\d+\t.*\n[\d.,]+\t\d+[.,]\d+\t)`),
}

// Is reports whether a file is a timeline, by its name or by how it starts.
func Is(path string) bool { return formatIn(path) != "" }

func formatIn(path string) string {
	// A look into a pipe would take its text away.
	info, err := os.Stat(path)
	if format := FormatOf(path); format != "" || err != nil || !info.Mode().IsRegular() {
		return format
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(transform.NewReader(io.LimitReader(file, 512), unicode.BOMOverride(transform.Nop)))
	for _, format := range Formats {
		if openings[format].Match(head) {
			return format
		}
	}
	extension := strings.ToLower(filepath.Ext(path))
	mayBeLabels := slices.Contains([]string{".txt", ".lab", ".tsv", ".csv"}, extension)
	if extension == ".txt" && len(head) == 0 || mayBeLabels && startsWithLabel(string(head)) {
		return "audacity"
	}
	return ""
}

// Read returns the stretches that have a label and a length.
func Read(path string) (Timeline, error) { return ReadOf(path, "") }

// ReadOf is [Read] on the clock of one recording. An ELAN file may link several, each with an offset of its own.
func ReadOf(path, recording string) (Timeline, error) {
	text, err := table.ReadText(path)
	if err != nil {
		return Timeline{}, err
	}
	var t Timeline
	switch formatIn(path) {
	case "textgrid":
		t, err = parseTextGrid(path, text)
	case "eaf":
		t, err = parseEAF(path, text, recording)
	case "audacity":
		t, err = parseAudacity(path, text)
	default:
		err = fmt.Errorf("%s is not a TextGrid, an ELAN file or Audacity's labels "+
			"(whose first line is a start, an end and a label)", path)
	}
	if err != nil {
		return Timeline{}, err
	}
	all := t.Stretches
	t.Stretches = nil
	for _, s := range all {
		s.Class, s.Tier = norm.NFC.String(strings.TrimSpace(s.Class)), overflow.ReplaceAllString(norm.NFC.String(s.Tier), OwnTier)
		switch {
		case s.Class == "":
		case !(s.Start >= 0 && s.End >= s.Start) || math.IsInf(s.End, 0):
			return Timeline{}, fmt.Errorf("%s: %q runs from %g s to %g s "+
				"(correct the times)", path, s.Class, s.Start, s.End)
		case s.End == s.Start:
			t.Points++
		default:
			t.Stretches = append(t.Stretches, s)
		}
	}
	return t, nil
}

var writers = map[string]func(io.Writer, Timeline) error{
	"textgrid": writeTextGrid, "eaf": writeEAF, "audacity": writeAudacity,
}

// Write saves a timeline in one of the [Formats]. A stretch without a class is a gap.
func Write(w io.Writer, format string, t Timeline) error {
	write := writers[format]
	if write == nil {
		return fmt.Errorf("%q is not a format of timelines (use %s)", format, strings.Join(Formats, ", "))
	}
	all := t.Stretches
	t.Stretches = nil
	for _, s := range all {
		// Rounding keeps the error of a sum from parting or overlapping neighbours.
		s.Start, s.End, s.Class = math.Round(1e6*s.Start)/1e6, math.Round(1e6*s.End)/1e6, wording.OneLine(s.Class)
		t.Seconds = max(t.Seconds, s.End)
		if s.Class != "" && s.End > s.Start {
			t.Stretches = append(t.Stretches, s)
		}
	}
	slices.SortStableFunc(t.Stretches, byStart)
	return write(w, t)
}

func byStart(a, b Stretch) int { return cmp.Compare(a.Start, b.Start) }

// OwnTier names the tier that [Write] fills. Praat and ELAN allow no overlap within one, so what
// overlaps goes to "predicted 2" and so on, which [Read] joins again.
const OwnTier = "predicted"

var overflow = regexp.MustCompile(`^` + OwnTier + ` \d+$`)

func tierName(index int) string {
	if index == 0 {
		return OwnTier
	}
	return OwnTier + " " + strconv.Itoa(index+1)
}

// tiers puts each of the ordered stretches on the first tier that is free. There is always one.
func tiers(stretches []Stretch) [][]Stretch {
	all := [][]Stretch{nil}
	for _, s := range stretches {
		free := slices.IndexFunc(all, func(tier []Stretch) bool { return len(tier) == 0 || tier[len(tier)-1].End <= s.Start })
		if free < 0 {
			free, all = len(all), append(all, nil)
		}
		all[free] = append(all[free], s)
	}
	return all
}
