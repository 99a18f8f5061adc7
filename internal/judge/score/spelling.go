package score

import (
	"slices"

	"soundbite/internal/format/table"
)

// A spelling gives each class one name, whatever its case, spaces and Unicode form.
type spelling struct {
	labels  []string
	byLoose map[string]string
}

func newSpelling(labels []string) spelling {
	s := spelling{labels: labels, byLoose: map[string]string{"": ""}}
	for _, label := range labels {
		s.byLoose[table.Loose(label)] = label
	}
	return s
}

// of returns the label that a class stands for or, if there is none, the first spelling of it that was asked for.
func (s spelling) of(class string) string {
	if slices.Contains(s.labels, class) {
		return class
	}
	loose := table.Loose(class)
	if _, known := s.byLoose[loose]; !known {
		s.byLoose[loose] = class
	}
	return s.byLoose[loose]
}
