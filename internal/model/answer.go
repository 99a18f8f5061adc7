package model

import (
	"strconv"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/internal/model/prediction"
)

// NoteNoSignal says why a clip has no prediction.
const NoteNoSignal = "no signal"

// Unpredicted returns a clip's row, with no prediction in it.
func Unpredicted(clip corpus.Clip) prediction.Row {
	return prediction.Row{
		File: clip.File, Start: clip.Start, End: clip.End, Channel: clip.Channel,
		Speaker: clip.Speaker, Label: clip.Label, Columns: clip.Columns,
	}
}

// Answer puts an outcome into words. Classes is nil in a regression.
func Answer(clip corpus.Clip, classes []string, outcome classify.Outcome) prediction.Row {
	row := Unpredicted(clip)
	row.Scores = outcome.Scores
	if classes == nil {
		row.Predicted = strconv.FormatFloat(outcome.Target, 'g', -1, 32)
	} else {
		row.Predicted = classes[int(outcome.Target)]
	}
	return row
}

// WithoutSignal returns the row of a clip that is not answered, as it has no signal.
func WithoutSignal(clip corpus.Clip) prediction.Row {
	row := Unpredicted(clip)
	row.Note = NoteNoSignal
	return row
}
