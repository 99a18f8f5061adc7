package model

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// eventsOf joins windows of 3 s, a second apart. Each is a probability of b, or negative for no signal.
func eventsOf(t require.TestingT, windows ...float64) []prediction.Row {
	return ask(t, &Model{Heads: []*Head{{Classes: []string{"a", "b"}}}}, recipe.Question{}, 3, windows...)
}

// detector has the classes other and eating.
var detector = &Model{Overlay: "eating", Heads: []*Head{{Classes: []string{"other", "eating"}}}}

// ask joins windows of so many seconds, a second apart. Each is a probability of the second class, or negative for no signal.
func ask(t require.TestingT, m *Model, q recipe.Question, length int, windows ...float64) (rows []prediction.Row) {
	p := Predictor{Model: m, Question: q, Windows: recipe.Windows{Length: time.Duration(length) * time.Second}}
	events := p.newEvents(Collect(&rows))
	for i, score := range windows {
		require.NoError(t, events.Add(window(m, i, length, score)))
	}
	require.NoError(t, events.Close())
	return rows
}

func window(m *Model, start, length int, score float64) prediction.Row {
	row := prediction.Row{Start: float64(start), End: float64(start + length), Note: NoteNoSignal}
	if score >= 0 {
		row.Scores, row.Predicted, row.Note = []float64{1 - score, score}, m.Classes()[int(math.Round(score))], ""
	}
	return row
}

func spelled(rows []prediction.Row) []string {
	return lists.Map(rows, func(row prediction.Row) string {
		return fmt.Sprintf("%v %v %s %s", row.Start, row.End, row.Predicted, row.Note)
	})
}

func TestEventsSmoothAwayALoneWindow(t *testing.T) {
	rows := eventsOf(t, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1, 1, -1, -1)
	assert.Equal(t, []string{"0 7 a ", "7 11 b ", "11 15  " + NoteNoSignal}, spelled(rows))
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

func TestAThresholdSaysWhatAnEventNeeds(t *testing.T) {
	scores := []float64{0.1, 0.4, 0.7, 0.9}
	assert.Equal(t, []string{"0 1 other ", "1 4 eating "}, spelled(ask(t, detector, recipe.Question{Threshold: 0.3}, 1, scores...)))
	assert.Equal(t, []string{"0 3 other ", "3 4 eating "}, spelled(ask(t, detector, recipe.Question{Threshold: 0.8}, 1, scores...)))

	foods := &Model{Heads: []*Head{{Classes: []string{"apple", "crisp"}}}}
	assert.Equal(t, []string{"0 1 apple ", "1 3  " + NoteNoEvent, "3 4 crisp "},
		spelled(ask(t, foods, recipe.Question{Threshold: 0.8}, 1, scores...)))
}

func TestGapsAreClosedBeforeShortEventsAreDropped(t *testing.T) {
	q := recipe.Question{MaxGap: 2 * time.Second, MinDuration: 3 * time.Second}
	rows := ask(t, detector, q, 1, 0, 1, 0, -1, 1, 0, 0, 0, 1, 1, 0, 0, 0)
	assert.Equal(t, []string{"0 1 other ", "1 5 eating ", "5 13 other "}, spelled(rows))
	assert.Equal(t, []float64{0, 1}, rows[1].Scores, "a gap does not lower an event's score")
}

// filtered closes gaps and drops events in a whole list of seconds, as the filter must in a stream.
func filtered(eating []bool, maxGap, minDuration int) []bool {
	eating = slices.Clone(eating)
	flipRuns := func(of bool, test func(start, end int) bool) {
		before := slices.Clone(eating)
		for start, end := 0, 0; start < len(before); start = end {
			for end < len(before) && before[end] == before[start] {
				end++
			}
			if before[start] == of && test(start, end) {
				copy(eating[start:end], slices.Repeat([]bool{!of}, end-start))
			}
		}
	}
	flipRuns(false, func(start, end int) bool { return start > 0 && end < len(eating) && end-start <= maxGap })
	flipRuns(true, func(start, end int) bool { return end-start < minDuration })
	return eating
}

func TestAStreamIsFilteredAsAWholeListIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		eating := rapid.SliceOfN(rapid.Bool(), 1, 40).Draw(t, "eating")
		maxGap, minDuration := rapid.IntRange(0, 4).Draw(t, "gap"), rapid.IntRange(0, 6).Draw(t, "duration")
		q := recipe.Question{MaxGap: time.Duration(maxGap) * time.Second, MinDuration: time.Duration(minDuration) * time.Second}
		scores := lists.Map(eating, func(is bool) float64 { return map[bool]float64{true: 1}[is] })
		var got []bool
		previous := ""
		for _, row := range ask(t, detector, q, 1, scores...) {
			require.NotEqual(t, previous, row.Predicted)
			got, previous = append(got, slices.Repeat([]bool{row.Predicted == "eating"}, int(row.End-row.Start))...), row.Predicted
		}
		require.Equal(t, filtered(eating, maxGap, minDuration), got)
	})
}

func TestAnEventIsEmittedWithoutWaitingForTheNext(t *testing.T) {
	var rows []prediction.Row
	q := recipe.Question{MaxGap: 2 * time.Second, MinDuration: 2 * time.Second}
	events := Predictor{Model: detector, Question: q, Windows: recipe.Windows{Length: time.Second}}.newEvents(Collect(&rows))
	for i, score := range []float64{0, 1, 1, 1, 0, 0, 0, 0} {
		require.NoError(t, events.Add(window(detector, i, 1, score)))
	}
	assert.Equal(t, []string{"0 1 other ", "1 4 eating "}, spelled(rows))
}

func TestAStepIsFoundWhereverTheScoresLie(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low, high := rapid.IntRange(1, 10).Draw(t, "low"), rapid.IntRange(1, 10).Draw(t, "high")
		level := rapid.Float64Range(-5, 5).Draw(t, "level")
		values := slices.Concat(slices.Repeat([]float64{level}, low), slices.Repeat([]float64{level + 0.1}, high))
		step, _ := findStep(values)
		require.Equal(t, low, step)
		slices.Reverse(values)
		_, found := findStep(values)
		require.False(t, found, "a fall is no rise")
	})
}
