package meals

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// EatingSeconds returns the time that the meal's bites take, to a millisecond.
func (m Meal) EatingSeconds() (seconds float64) {
	for _, bite := range m.Bites {
		seconds += bite.End - bite.Start
	}
	return math.Round(1000*seconds) / 1000
}

// Write writes the meals in one of prediction.Formats. Those of a timeline hold one recording.
func (r Result) Write(w io.Writer, format string) error {
	switch format {
	case "csv":
		return r.writeCSV(w)
	case "jsonl":
		return r.writeJSONL(w)
	}
	last := r.Recordings[len(r.Recordings)-1]
	stretches := lists.Map(r.Meals, func(m Meal) timeline.Stretch {
		return timeline.Stretch{Start: m.Start, End: m.End, Class: cmp.Or(m.Food, "meal")}
	})
	return timeline.Write(w, format, timeline.Timeline{Audio: last.File, Seconds: last.End, Stretches: stretches})
}

func (r Result) writeCSV(w io.Writer) error {
	header := []string{"file", "start", "end", "eating_seconds"}
	if r.HasFood {
		header = append(header, "food")
	}
	rows := lists.Map(r.Meals, func(m Meal) []string {
		cells := append([]string{m.File}, lists.Map([]float64{m.Start, m.End, m.EatingSeconds()}, table.FormatSeconds)...)
		return append(cells, m.Food)[:len(header)]
	})
	header, rows = corpus.WithChannels(lists.Map(r.Meals, func(m Meal) corpus.Clip { return m.Clip }), header, rows)
	return table.Write(w, header, rows)
}

func (r Result) writeJSONL(w io.Writer) error {
	type line struct {
		File          string  `json:"file"`
		Channel       *int    `json:"channel,omitempty"`
		Start         float64 `json:"start"`
		End           float64 `json:"end"`
		EatingSeconds float64 `json:"eating_seconds"`
		Food          *string `json:"food,omitempty"`
	}
	for _, m := range r.Meals {
		l := line{File: m.File, Start: m.Start, End: m.End, EatingSeconds: m.EatingSeconds()}
		if m.Channel != audio.Mix {
			l.Channel = new(m.Channel.Index())
		}
		if r.HasFood {
			l.Food = &m.Food
		}
		if err := json.NewEncoder(w).Encode(l); err != nil {
			return err
		}
	}
	return nil
}

// Totals sums the result up in a sentence or two.
func (r Result) Totals() string {
	var heard, atTable, eating float64
	for _, recording := range r.Recordings {
		heard += recording.End - recording.Start
	}
	for _, m := range r.Meals {
		atTable, eating = atTable+m.End-m.Start, eating+m.EatingSeconds()
	}
	totals := fmt.Sprintf("%s in %s of audio", wording.Counted(len(r.Meals), "meal"), spelled(heard))
	if len(r.Meals) > 0 {
		totals += fmt.Sprintf(": %s in all, of which %s eating", spelled(atTable), spelled(eating))
	}
	if stray := r.Eating - eating; stray >= 1 {
		return fmt.Sprintf("%s. Outside meals, %s sounded like eating.", totals, spelled(stray))
	}
	return totals + "."
}

// spelled writes a time as in 45 s, 4 min 10 s or 2 h 5 min.
func spelled(seconds float64) string {
	d := time.Duration(math.Round(seconds)) * time.Second
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}
