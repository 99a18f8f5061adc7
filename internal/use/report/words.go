package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"soundbite/internal/format/table"
	"soundbite/internal/judge/score"
	"soundbite/internal/plumbing/wording"
	"soundbite/internal/use/report/figure"
	"soundbite/internal/use/report/layout"
	"soundbite/stats"
)

// A metric writes the values of one of the two metrics.
type metric struct{ uar bool }

func metricOf(s *score.Score) metric { return metric{uar: s.Metric == score.UAR} }

// heading names the metric and its unit.
func (m metric) heading() string {
	if m.uar {
		return "UAR %"
	}
	return "Concordance"
}

func (m metric) number(value float64) layout.Number {
	if m.uar {
		return layout.Fixed(value, 1)
	}
	return layout.Fixed(value, 3)
}

// interval is blank if there is none.
func (m metric) interval(i *stats.Interval) layout.Range {
	if i == nil {
		return layout.Range{}
	}
	return layout.Range{Low: m.number(i.Low), High: m.number(i.High)}
}

// phrase is, for example, "UAR 73.3% (95% interval 68.0 to 78.1)".
func (m metric) phrase(value float64, i *stats.Interval) string {
	text := fmt.Sprintf("Concordance %s", m.number(value))
	if m.uar {
		text = fmt.Sprintf("UAR %s%%", m.number(value))
	}
	if i == nil {
		return text
	}
	return fmt.Sprintf("%s (95%% interval %s)", text, m.interval(i))
}

func phrase(s *score.Score) string { return metricOf(s).phrase(s.Value, s.Interval) }

// item is a group as a chart shows it.
func (m metric) item(group score.Group) figure.Item {
	text := m.number(group.Value).String()
	return figure.Item{Name: displayName(group.Name), Value: group.Value, Text: text, Interval: group.Interval}
}

// reference is a named level in a chart.
func (m metric) reference(name string, value float64) figure.Reference {
	return figure.Reference{Name: fmt.Sprintf("%s %s", name, m.number(value)), Value: value}
}

const intervalHeading = "95% interval"

func pValue(p float64) layout.Number { return layout.Significant(p, 3) }

// displayName shows an empty speaker or column value as such.
func displayName(name string) string { return cmp.Or(name, "(none)") }

func yesOrNo(yes bool) layout.Text {
	if yes {
		return "yes"
	}
	return "no"
}

// capitalised is for the report's own words, which start with a letter of ASCII.
func capitalised(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// columnName names a manifest's column. That of the speakers may hold recordings, or blocks of time.
func columnName(column string, heldOut score.HeldOut) string {
	if table.SameName(column, "speaker") {
		return heldOut.Singular()
	}
	return column
}

// partName is "test partition" or, for example, "held-out speakers".
func partName(test bool, heldOut score.HeldOut) string {
	if test {
		return "test partition"
	}
	return "held-out " + heldOut.Plural()
}

// mark is the remark that every table and figure of a run with advantages carries.
func mark(a score.Advantages) string {
	var marks []string
	if a.Adapted != "" {
		marks = append(marks, adaptation(a))
	}
	if a.MappedScale {
		marks = append(marks, "mapped scale: perhaps optimistic")
	}
	return strings.Join(marks, ", ")
}

func adaptation(a score.Advantages) string {
	text := "speaker-adapted"
	if a.HeldOut.Plural() != score.Speakers.Plural() {
		text = "adapted to each " + a.HeldOut.Singular()
	}
	if a.Adapted != "speaker" {
		text += " by " + a.Adapted
	}
	return text
}

// describeSplit puts a value of --split into words, followed by the value.
func describeSplit(split string, heldOut score.HeldOut) string {
	kind, argument, _ := strings.Cut(split, ":")
	words, known := map[string]string{
		"loso":      "each " + heldOut.Singular() + " is held out in turn",
		"kfold":     "the " + heldOut.Plural() + " are dealt into " + argument + " groups, which are held out in turn",
		"column":    "each value of " + argument + " is held out in turn",
		"partition": "the corpus's own partitions",
		"time":      "each recording is cut into " + argument + " blocks of time, which are held out in turn",
	}[kind]
	if !known {
		return split
	}
	return wording.Remarked(words, split)
}

// listNote returns a sentence about some things, in which %s stands for them, or none if there are none.
func listNote(things []string, sentence string) []string {
	if len(things) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(sentence, wording.Listed(things))}
}

// fileSafe makes a user's text part of a file's name.
func fileSafe(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, fmt.Sprintf("%.40s", text))
}
