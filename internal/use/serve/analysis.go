package serve

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/format/timeline"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
)

// step is a line of the reply to the page. It has one of its fields.
type step struct {
	Sound *sound `json:"sound,omitempty"`
	// Whole is what `predict` says of the whole recording.
	Whole *result `json:"whole,omitempty"`
	// Percent is how far the timelines are.
	Percent int `json:"percent,omitempty"`
	// Timeline comes for each target in turn.
	Timeline *result `json:"timeline,omitempty"`
	Error    string  `json:"error,omitempty"`
}

// sound is enough of a recording to draw it, also where the browser cannot decode it.
type sound struct {
	Seconds float64 `json:"seconds"`
	// Peaks has the highest level in each of some equal parts, where full level is fullPeak.
	Peaks []int `json:"peaks"`
}

// result holds rows, and the text of each file that they can be saved as. So saving asks nothing more of the server.
type result struct {
	Rows  []prediction.Answer `json:"rows"`
	Files map[string]string   `json:"files"`
}

// analyse handles the page's recordings. A long one takes minutes, so each step is sent as soon as it is known.
func (s *server) analyse(w http.ResponseWriter, request *http.Request) error {
	body, err := s.receive(w, request)
	if err != nil {
		return err
	}
	defer body.close()
	send := func(next step) {
		writeLine(w, next)
		_ = http.NewResponseController(w).Flush() // as in writeLine
	}
	clip := corpus.Clip{File: cmp.Or(request.URL.Query().Get("name"), "recording")}
	return s.inTurn(request.Context(), body, func(samples []float32) error {
		w.Header().Set("Content-Type", "application/jsonl")
		send(step{Sound: &sound{lengthOf(samples).Seconds(), peaksOf(samples)}})
		if err := s.sendResults(request.Context(), clip, samples, send); err != nil {
			send(step{Error: err.Error()}) // it is too late for a status
		}
		return nil
	})
}

func (s *server) sendResults(ctx context.Context, clip corpus.Clip, samples []float32, send func(step)) error {
	// A model that has learnt from windows is not asked for one class of a whole meal.
	if s.predictor.Model.Window == "" || lengthOf(samples) <= longestClip {
		rows, err := s.predictor.Predict(ctx, model.Audio{Clip: clip, Samples: samples})
		if err != nil {
			return err
		}
		whole, err := resultOf(s.predictor, rows)
		if err != nil {
			return err
		}
		send(step{Whole: whole})
	}
	sent := 0
	for i, predictor := range s.timelines {
		rows, err := s.timeline(ctx, predictor, clip, samples, func(share float64) {
			percent := int(100 * (float64(i) + share) / float64(len(s.timelines)))
			if percent > sent {
				sent = percent
				send(step{Percent: percent})
			}
		})
		if err != nil {
			return err
		}
		stretches, err := resultOf(predictor, rows)
		if err != nil {
			return err
		}
		send(step{Timeline: stretches})
	}
	return nil
}

func resultOf(predictor model.Predictor, rows []prediction.Row) (*result, error) {
	table := prediction.Table{Classes: predictor.Model.Classes(), Rows: rows}
	r := &result{Rows: table.Answers(), Files: map[string]string{}}
	for _, format := range prediction.Formats {
		saved := table
		if slices.Contains(timeline.Formats, format) {
			if predictor.Windows.Length == 0 {
				continue
			}
			saved = atRoot(table)
		}
		var text strings.Builder
		if err := saved.Write(&text, format); err != nil {
			return nil, err
		}
		r.Files[format] = text.String()
	}
	return r, nil
}

// atRoot keeps the server's folder out of the link in ELAN's file. ELAN finds the recording beside that file.
func atRoot(table prediction.Table) prediction.Table {
	table.Rows = slices.Clone(table.Rows)
	for i := range table.Rows {
		table.Rows[i].File = "/" + table.Rows[i].File
	}
	return table
}

const (
	fullPeak = 10_000
	// A recording has peaksPerSecond, or fewestPeaks if that is more.
	peaksPerSecond, fewestPeaks = 20, 1000
)

func peaksOf(samples []float32) []int {
	peaks := make([]int, min(len(samples), max(fewestPeaks, len(samples)*peaksPerSecond/encoder.SampleRate)))
	for i := range peaks {
		part := samples[i*len(samples)/len(peaks) : (i+1)*len(samples)/len(peaks)]
		peaks[i] = int(math.Round(fullPeak * float64(max(slices.Max(part), -slices.Min(part)))))
	}
	return peaks
}
