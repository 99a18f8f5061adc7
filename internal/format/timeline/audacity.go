package timeline

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// typedLabel matches a first line whose times may lack the decimals that Audacity gives them.
var typedLabel = regexp.MustCompile(`^\s*[\d.,]+\t[\d.,]+\t`)

func parseAudacity(path, text string) (t Timeline, err error) {
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" || line[0] == '\\' { // That line holds a label's range of frequencies.
			continue
		}
		cells := append(strings.SplitN(line, "\t", 3), "", "")
		var times [2]float64
		for j := range times {
			if times[j], err = strconv.ParseFloat(strings.Replace(strings.TrimSpace(cells[j]), ",", ".", 1), 64); err != nil {
				return t, fmt.Errorf("%s:%d: the line needs a start, an end and a label, with tabs between them", path, i+1)
			}
		}
		t.Stretches = append(t.Stretches, Stretch{Start: times[0], End: times[1], Class: cells[2]})
	}
	return t, nil
}

func writeAudacity(w io.Writer, t Timeline) error {
	var text strings.Builder
	for _, s := range t.Stretches {
		fmt.Fprintf(&text, "%.6f\t%.6f\t%s\n", s.Start, s.End, s.Class)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
