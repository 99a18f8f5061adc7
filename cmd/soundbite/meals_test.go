package main_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite"
	"soundbite/audio"
	"soundbite/encoder/transformer/transformertest"
	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

var day = testenv.Repo("examples", "day.m4a")

// withBuiltin returns a shell in which builtin:eating finds its encoder.
func withBuiltin(t *testing.T) shell {
	sh := newShell(t, t.TempDir())
	transformertest.Download(t, "openai/whisper-tiny")
	return sh
}

func numberIn(t *testing.T, cell string) float64 {
	number, err := strconv.ParseFloat(cell, 64)
	require.NoError(t, err)
	return number
}

func TestTheSamplesMealsAreFoundAndTheirFoodsNamed(t *testing.T) {
	t.Parallel()
	sh := withBuiltin(t)
	truth, err := timeline.Read(testenv.Repo("examples", "day.txt"))
	require.NoError(t, err)
	sh.run("train", testenv.Repo("examples", "eating"), "--where", "label=Crisp", "--where", "label=Banana",
		"--features", "acoustic", "--out", "food.model")

	got := sh.run("meals", day, "--food", "food.model")
	assert.Contains(t, got.stderr, "2 meals in 6 min 0 s of audio")
	meals := parseRows(t, got.stdout)
	require.Len(t, meals, len(truth.Stretches))
	for i, meal := range truth.Stretches {
		assert.InDelta(t, meal.Start, numberIn(t, meals[i]["start"]), 6)
		assert.InDelta(t, meal.End, numberIn(t, meals[i]["end"]), 6)
		assert.InDelta(t, 0.8, numberIn(t, meals[i]["eating_seconds"])/(meal.End-meal.Start), 0.2)
	}
	assert.Equal(t, "Crisp", meals[0]["food"])
}

// The eaters of bites are none that the detector has learnt from, and nemo's speakers neither.
func TestTheBuiltinDetectorTellsNewEatersFromNewSpeakers(t *testing.T) {
	t.Parallel()
	sh := withBuiltin(t)
	eatingShare := func(args ...string) float64 {
		rows := parseRows(t, sh.run(append([]string{"predict", "builtin:eating"}, args...)...).stdout)
		return float64(len(lists.Where(rows, func(r row) bool { return r["predicted"] == "eating" }))) / float64(len(rows))
	}
	assert.Greater(t, eatingShare(testenv.Data(t, "bites", "cabbage"), testenv.Data(t, "bites", "carrot")), 0.95)
	assert.Less(t, eatingShare(testenv.Data(t, "nemo"), "--where", "label=neutral"), 0.05)
}

func TestTheBoundsOfEatingAreFoundBetweenWindows(t *testing.T) {
	t.Parallel()
	withBuiltin(t)
	read := func(parts ...string) []float32 {
		samples, err := audio.Read(t.Context(), audio.Segment{Path: testenv.Data(t, parts...)}, soundbite.SampleRate)
		require.NoError(t, err)
		return samples
	}
	speech := read("librispeech", "audio", "1688-142285-0000.flac")
	chewing := slices.Concat(read("bites", "cabbage", "clip_40.mp4"), read("bites", "cabbage", "clip_41.mp4"),
		read("bites", "cabbage", "clip_42.mp4"))
	detector, err := soundbite.Load("builtin:eating")
	require.NoError(t, err)
	predictor, err := soundbite.Open(t.Context(), detector, soundbite.Use{Events: true})
	require.NoError(t, err)
	defer predictor.Close()

	var misses []float64
	for start := 6.0; start < 9; start += 0.55 {
		recording := slices.Concat(speech[:int(start*soundbite.SampleRate)], chewing, speech[:6*soundbite.SampleRate])
		var eating []soundbite.Prediction
		for event, err := range predictor.Stream(t.Context(), slices.Chunk(recording, 4000)) {
			require.NoError(t, err)
			if event.Predicted == "eating" {
				eating = append(eating, event)
			}
		}
		require.Len(t, eating, 1)
		end := start + float64(len(chewing))/soundbite.SampleRate
		misses = append(misses, max(eating[0].Start-start, start-eating[0].Start), max(eating[0].End-end, end-eating[0].End))
	}
	slices.Sort(misses)
	assert.Less(t, misses[len(misses)/2], 0.3)
}
