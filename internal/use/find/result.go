package find

import (
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"soundbite/audio"
	"soundbite/internal/format/table"
)

// Result is what a search found.
type Result struct {
	// Matches has the best first, and no two overlap.
	Matches []Match
	// Label names the sound.
	Label string
	// Seconds holds the length of each recording, by its Path.
	Seconds map[string]float64
}

// Match is a stretch that is like the examples.
type Match struct {
	// File is the recording's name as it was given, and Path where it is.
	File, Path string
	Channel    audio.Channel
	// Start and End are in seconds.
	Start, End float64
	// Score is a cosine, from -1 to 1. It compares the stretches of one search.
	Score float32
}

// WriteCSV writes file, start, end, a channel if any match has one, and score.
func (r Result) WriteCSV(w io.Writer) error {
	channels := slices.ContainsFunc(r.Matches, func(m Match) bool { return m.Channel != audio.Mix })
	record := func(file, start, end, channel, score string) []string {
		if channels {
			return []string{file, start, end, channel, score}
		}
		return []string{file, start, end, score}
	}
	var rows [][]string
	for _, m := range r.Matches {
		score := strconv.FormatFloat(float64(m.Score), 'g', -1, 32)
		rows = append(rows, record(m.File, table.FormatSeconds(m.Start), table.FormatSeconds(m.End), m.Channel.Cell(), score))
	}
	return table.Write(w, record("file", "start", "end", "channel", "score"), rows)
}

// WriteJSONL writes a line for each match, with the same fields.
func (r Result) WriteJSONL(w io.Writer) error {
	type line struct {
		File    string  `json:"file"`
		Channel *int    `json:"channel,omitempty"`
		Start   float64 `json:"start"`
		End     float64 `json:"end"`
		Score   float32 `json:"score"`
	}
	lines := json.NewEncoder(w)
	for _, m := range r.Matches {
		l := line{File: m.File, Start: m.Start, End: m.End, Score: m.Score}
		if m.Channel != audio.Mix {
			l.Channel = new(m.Channel.Index())
		}
		if err := lines.Encode(l); err != nil {
			return err
		}
	}
	return nil
}
