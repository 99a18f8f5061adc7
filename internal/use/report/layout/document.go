// Package layout holds a result as one list of sections, and draws that as text for a terminal, or as a page with
// its figures and tables in files. It knows nothing of what the result means.
package layout

import (
	"soundbite/internal/use/report/figure"
)

// Document is a result, laid out once.
type Document struct {
	Title string
	// Subject holds a few lines that say what was measured, and how.
	Subject []string
	// Mark is a remark that every table and figure carries, so that it survives being pasted elsewhere.
	Mark string
	// Alerts are what a reader must know before the Findings, and Notes what qualifies those.
	Alerts   []Alert
	Findings []Finding
	Notes    []string
	// Glossary explains the terms of the Findings, on the page.
	Glossary []string
	Links    []Link
	Sections []Section
}

// Alert is a warning in a few paragraphs.
type Alert struct {
	Title string
	Lines []string
}

// Finding is one answer. A terminal shows its Sentence, and a page a tile of the rest. Either may be empty.
type Finding struct {
	Sentence           string
	Title, Value, Unit string
	Details            []string
	Tone               Tone
}

// Tone is how a finding is set off. It is a class in the style sheet.
type Tone string

// The tones beside the plain one, which is empty.
const (
	Headline   Tone = "headline"
	Doubtful   Tone = "doubtful"
	Optimistic Tone = "optimistic"
)

// Link leads to another page, by a relative path.
type Link struct{ Text, Path string }

// Section is a heading over some panels.
type Section struct {
	Title string
	// Announced says that a terminal shows the title too.
	Announced bool
	Panels    []Panel
}

// Panel answers one question with a chart, a table or both. One that holds nothing is not drawn.
type Panel struct {
	// Name is that of the panel's files.
	Name, Title, Caption string
	// Counts says what the panel counts, where a document counts several kinds of thing.
	Counts string
	Chart  figure.Chart
	Table  Table
	// Lines follow the table, in a terminal too.
	Lines []string
	// Listing is the text of a file.
	Listing string
	// Sounds holds a WAV file, or nil, for each row of the table. The row's first cell names it.
	Sounds [][]byte

	// Printed says that a terminal shows the table.
	Printed bool
	// Telling says that the table holds more than the chart, so that a page does not fold it away.
	Telling bool
	// Wide gives the panel the page's whole width.
	Wide bool
}

func (p Panel) empty() bool { return p.Chart == nil && len(p.Table.Rows) == 0 && p.Listing == "" }
