package prediction

import (
	"io"

	"soundbite/internal/format/timeline"
)

// Formats lists those in which a trained model's rows can be written.
var Formats = append([]string{"csv", "jsonl"}, timeline.Formats...)

// Write writes the rows in one of the Formats. Those of a timeline hold one recording and one target.
func (p Table) Write(w io.Writer, format string) error {
	switch format {
	case "csv":
		return p.WritePlainCSV(w)
	case "jsonl":
		return p.WriteJSONL(w)
	}
	var t timeline.Timeline
	for _, row := range p.Rows {
		t.Audio, t.Seconds = row.File, max(t.Seconds, row.End)
		t.Stretches = append(t.Stretches, timeline.Stretch{Start: row.Start, End: row.End, Class: row.Predicted})
	}
	return timeline.Write(w, format, t)
}
