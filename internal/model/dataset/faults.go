package dataset

import (
	"fmt"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/plumbing/progress"
)

// Skipped is a clip that --skip-bad left out.
type Skipped struct {
	File  string `json:"file"`
	Cause string `json:"cause"`
}

// ReportFaults names each clip that has a fault: in an error or, with skipBad and some clips left, in the log.
func ReportFaults(clips []corpus.Clip, faults []error, skipBad bool, log progress.Log) (skipped []Skipped, err error) {
	var lines []string
	for i, fault := range faults {
		if fault == nil {
			continue
		}
		clip := clips[i]
		skipped = append(skipped, Skipped{File: clip.File, Cause: fault.Error()})
		// A damaged recording may have thousands of windows, of which the first says it all.
		continues := i > 0 && faults[i-1] != nil && clips[i-1].Origin == clip.Origin &&
			clips[i-1].Path == clip.Path && clips[i-1].Start < clip.Start
		if !continues {
			lines = append(lines, strings.TrimPrefix(fmt.Sprintf("%s: %v", clip.Origin, fault), clip.File+": "))
		}
	}
	count, list := fmt.Sprintf("%d of %d clips cannot be used", len(skipped), len(clips)), strings.Join(lines, "\n")
	switch {
	case len(skipped) == len(clips):
		return nil, fmt.Errorf("%s:\n%s", count, list)
	case len(lines) > 0 && !skipBad:
		return nil, fmt.Errorf("%s (fix them, or pass --skip-bad; finished work is kept):\n%s", count, list)
	case len(lines) > 0:
		log.Note("%s, and are skipped:\n%s", count, list)
	}
	return skipped, nil
}
