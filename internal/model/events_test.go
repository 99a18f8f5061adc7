package model

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// eventsOf joins windows of 3 s, a second apart. Each is a probability of b, or negative for no signal.
func eventsOf(t require.TestingT, windows ...float64) (rows []prediction.Row) {
	events := events{head: &Head{Classes: []string{"a", "b"}}, shortest: 1.5, emit: func(row prediction.Row) error {
		rows = append(rows, row)
		return nil
	}}
	for i, p := range windows {
		window := prediction.Row{Start: float64(i), End: float64(i + 3), Note: NoteNoSignal}
		if p >= 0 {
			window.Scores, window.Predicted, window.Note = []float64{1 - p, p}, events.head.Classes[int(math.Round(p))], ""
		}
		require.NoError(t, events.Add(window))
	}
	require.NoError(t, events.Close())
	return rows
}

func TestEventsSmoothAwayALoneWindow(t *testing.T) {
	rows := eventsOf(t, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1, 1, -1, -1)
	assert.Equal(t, []string{"0 7 a ", "7 11 b ", "11 15  " + NoteNoSignal}, lists.Map(rows, func(row prediction.Row) string {
		return fmt.Sprintf("%v %v %s %s", row.Start, row.End, row.Predicted, row.Note)
	}))
}

func TestEventsCoverTheRecordingAndAlternate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		windows := rapid.SliceOfN(rapid.Float64Range(-0.2, 1), 1, 40).Draw(t, "windows")
		previous := prediction.Row{Predicted: "none yet"}
		for _, row := range eventsOf(t, windows...) {
			require.Equal(t, previous.End, row.Start)
			require.NotEqual(t, previous.Predicted, row.Predicted)
			if previous = row; row.Predicted != "" {
				require.InDelta(t, 1, floats.Sum(row.Scores), 1e-9)
				require.InDelta(t, floats.Max(row.Scores), row.Scores[row.Predicted[0]-'a'], 1e-9)
			}
		}
		require.Equal(t, float64(len(windows)+2), previous.End)
	})
}
