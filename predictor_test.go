package soundbite_test

import (
	"math"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite"
	"soundbite/audio"
	"soundbite/encoder/transformer/transformertest"
	"soundbite/internal/testenv"
)

// throughWhisper is the default system on a toy Whisper.
func throughWhisper() soundbite.Recipe {
	r := baseline
	r.Encoder, r.Grid = []string{"encoder/whisper/testdata/small"}, soundbite.Grid{}
	return r
}

var paths = []string{clip, sample + "/audio/voice2_No_Food_1.flac", sample + "/audio/voice3_Apple_2.flac"}

func samplesOf(t testing.TB, path string) []float32 {
	samples, err := audio.Read(t.Context(), audio.Segment{Path: path}, soundbite.SampleRate)
	require.NoError(t, err)
	return samples
}

// eachAtOnce calls check for every path, several times over and all at once.
func eachAtOnce(t *testing.T, check func(i int, samples []float32)) {
	var callers sync.WaitGroup
	for n := range 4 * len(paths) {
		samples := samplesOf(t, paths[n%len(paths)])
		callers.Go(func() { check(n%len(paths), samples) })
	}
	callers.Wait()
}

func opened(t *testing.T, use soundbite.Use, inputs ...string) (*soundbite.Predictor, soundbite.Predictions) {
	model, err := soundbite.Fit(t.Context(), throughWhisper())
	require.NoError(t, err)
	use.NoCache = true
	fromFiles, err := model.Predict(t.Context(), inputs, use)
	require.NoError(t, err)
	predictor, err := soundbite.Open(t.Context(), model, use)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, predictor.Close()) })
	return predictor, fromFiles
}

func TestConcurrentPredictionsAreThoseOfTheFiles(t *testing.T) {
	predictor, want := opened(t, soundbite.Use{}, paths...)
	eachAtOnce(t, func(i int, samples []float32) {
		got, err := predictor.Predict(t.Context(), samples, soundbite.SampleRate)
		if assert.NoError(t, err) {
			assert.InDeltaSlice(t, want.Rows[i].Scores, got.Scores, 1e-2)
		}
	})
	_, err := predictor.Predict(t.Context(), make([]float32, 10), soundbite.SampleRate)
	assert.ErrorContains(t, err, "ms of audio")
	_, err = predictor.Predict(t.Context(), slices.Repeat([]float32{float32(math.NaN())}, 16000), soundbite.SampleRate)
	assert.Error(t, err)

	eachAtOnce(t, func(i int, samples []float32) {
		if i == 0 {
			assert.NoError(t, predictor.Close())
		} else if _, err := predictor.Predict(t.Context(), samples, soundbite.SampleRate); err != nil {
			assert.ErrorContains(t, err, "closed")
		}
	})
}

func TestConcurrentExtractionsAreThoseOfTheFiles(t *testing.T) {
	r := throughWhisper()
	r.Where, r.Features, r.Pool = nil, []string{"block1", "cbp(block1,block2,32)", "acoustic"}, []string{"chunks:500ms"}
	want, err := soundbite.Extract(t.Context(), r, paths...)
	require.NoError(t, err)
	extractor, err := soundbite.NewExtractor(t.Context(), r)
	require.NoError(t, err)
	defer extractor.Close()
	assert.Equal(t, r.Features, extractor.Names)
	eachAtOnce(t, func(i int, samples []float32) {
		got, err := extractor.Extract(t.Context(), samples, soundbite.SampleRate)
		assert.NoError(t, err)
		for set, rows := range got {
			assert.Less(t, testenv.RelativeError(want[set].Values[i].Data, rows.Data), 1e-4)
		}
	})
}

func TestAStreamGivesTheFilesRowsBeforeItEnds(t *testing.T) {
	samples := slices.Concat(samplesOf(t, paths[0]), make([]float32, 2*soundbite.SampleRate), samplesOf(t, paths[1]))
	path := testenv.WriteWAV(t, filepath.Join(t.TempDir(), "long.wav"), samples)
	for _, use := range []soundbite.Use{{Window: time.Second, Hop: 300 * time.Millisecond}, {Window: 600 * time.Millisecond, Events: true}} {
		predictor, want := opened(t, use, path)
		given, row := 0, 0
		blocks := func(yield func([]float32) bool) {
			for block := range slices.Chunk(samples, 777) {
				if given += len(block); !yield(block) {
					return
				}
			}
		}
		for got, err := range predictor.Stream(t.Context(), blocks) {
			require.NoError(t, err)
			assert.Equal(t, []any{want.Rows[row].Start, want.Rows[row].End, want.Rows[row].Predicted}, []any{got.Start, got.End, got.Predicted})
			assert.InDeltaSlice(t, want.Rows[row].Scores, got.Scores, 1e-2)
			assert.Less(t, float64(given)/soundbite.SampleRate, got.End+1.5, "a row comes soon after its end")
			row++
		}
		assert.Equal(t, len(want.Rows), row)
		assert.Greater(t, row, 2)
	}
}

func TestTheDefaultSystemKnowsEmotionsOfUnseenSpeakers(t *testing.T) {
	emodb := testenv.Data(t, "emodb")
	transformertest.Download(t, "openai/whisper-small")
	r := soundbite.Recipe{Corpus: emodb, Machine: soundbite.Machine{NoCache: true}}
	r.Where = []string{"speaker=03", "speaker=08", "speaker=09", "label=anger", "label=neutral", "label=happiness"}
	run, err := soundbite.Evaluate(t.Context(), r, t.TempDir())
	require.NoError(t, err)
	assert.Greater(t, run.Headline.Score.Value, 75.0)
}

// BenchmarkPredictor gives the default system 3 s of speech.
func BenchmarkPredictor(b *testing.B) {
	model, err := soundbite.Fit(b.Context(), soundbite.Recipe{Corpus: sample})
	require.NoError(b, err)
	predictor, err := soundbite.Open(b.Context(), model, soundbite.Use{})
	require.NoError(b, err)
	defer predictor.Close()
	speech := samplesOf(b, "internal/model/models/synthetic.flac")[:3*soundbite.SampleRate]
	predict := func() {
		_, err := predictor.Predict(b.Context(), speech, soundbite.SampleRate)
		require.NoError(b, err)
	}
	predict() // which packs the weights
	for b.Loop() {
		predict()
	}
}
