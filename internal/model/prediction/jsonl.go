package prediction

import (
	"encoding/json"
	"io"

	"soundbite/audio"
	"soundbite/internal/plumbing/lists"
)

// Answer is a prediction as JSON.
type Answer struct {
	File    string   `json:"file,omitempty"`
	Channel *int     `json:"channel,omitempty"`
	Start   *float64 `json:"start,omitempty"`
	End     float64  `json:"end,omitempty"`
	// Predicted is a class, a number, or "" where there is no signal.
	Predicted any                `json:"predicted"`
	Scores    map[string]float32 `json:"scores"`
	Note      string             `json:"note"`
	// Targets holds each answer of a model with several targets.
	Targets map[string]Answer `json:"targets,omitempty"`
}

// Answers returns the rows as JSON. A whole recording has no start or end.
func (p Table) Answers() []Answer {
	return lists.Map(p.Rows, func(row Row) Answer {
		answer := Answer{File: row.File, End: row.End, Predicted: row.Predicted, Scores: map[string]float32{}, Note: row.Note}
		if row.Channel != audio.Mix {
			answer.Channel = new(row.Channel.Index())
		}
		if row.Start > 0 || row.End > 0 {
			answer.Start = &row.Start
		}
		if p.Classes == nil && row.Predicted != "" {
			answer.Predicted = json.Number(row.Predicted)
		}
		for class, score := range row.Scores {
			answer.Scores[p.Classes[class]] = float32(score)
		}
		if row.Targets != nil {
			answer.Targets = map[string]Answer{}
		}
		for _, target := range row.Targets {
			own := Row{Predicted: target.Predicted, Scores: target.Scores, Note: target.Note}
			answer.Targets[target.Name] = Table{target.Classes, []Row{own}}.Answers()[0]
		}
		return answer
	})
}

// WriteJSONL writes a line for each of the Answers.
func (p Table) WriteJSONL(w io.Writer) error {
	lines := json.NewEncoder(w)
	for _, answer := range p.Answers() {
		if err := lines.Encode(answer); err != nil {
			return err
		}
	}
	return nil
}
