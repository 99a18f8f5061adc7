package experiment

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/part/degrade"
	"soundbite/internal/testenv"
	"soundbite/internal/use/predict"
)

// hoot is 0.6 s of a wavering tone in faint noise, which differs with the seed.
func hoot(seed int, hertz float64) []float32 {
	samples := make([]float32, 6*encoder.SampleRate/10)
	for i := range samples {
		seconds := float64(i) / encoder.SampleRate
		samples[i] = float32(0.1 * math.Sin(2*math.Pi*(hertz+float64(seed))*seconds) * (1.2 + math.Sin(float64(20+seed)*seconds)))
	}
	return degrade.Mix(samples, testenv.Noise(uint64(seed), len(samples)), 20)
}

func hiss(seed int) []float32 {
	return degrade.AtLevel(testenv.Noise(uint64(seed), encoder.SampleRate), -40)
}

// sounds returns a recipe on 3 speakers with 10 clips each, of which clip gives the label and the samples.
func sounds(t *testing.T, clip func(i int) (string, []float32)) recipe.Recipe {
	dir, manifest := t.TempDir(), "file,speaker,label\n"
	for i := range 30 {
		label, samples := clip(i)
		manifest += fmt.Sprintf("%s,s%d,%s\n", filepath.Base(testenv.WriteWAV(t, filepath.Join(dir, fmt.Sprint(i, ".wav")), samples)), i/10, label)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest), 0o600))
	r := gridOf("lld", "ridge(alpha=1)")
	r.Corpus = dir
	return r
}

func lowOrHigh(i int) (string, []float32) {
	return []string{"low", "high"}[i%2], hoot(i, []float64{230, 630}[i%2])
}

func TestAHeldOutSpeakersCopiesChangeNoPrediction(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	for _, adapt := range []string{"", "speaker"} {
		predict := func(augment int, clip func(i int) (string, []float32)) answers {
			r := sounds(t, clip)
			r.Adapt, r.Augment = adapt, &augment
			return answersOf(predictionsOf(t, r), inFold("s0"))
		}
		want := predict(2, lowOrHigh)
		assert.NotEqual(t, want, predict(0, lowOrHigh))
		assert.Equal(t, want, predict(2, func(i int) (string, []float32) {
			label, samples := lowOrHigh(i)
			if i < 10 {
				label, _ = lowOrHigh(i + 1)
			}
			return label, samples
		}))
	}
}

func TestOnlyAModelThatLearntHissAnswersIt(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	pause := make([]float32, 3*encoder.SampleRate)
	clips := [][]float32{hiss(99), slices.Concat(pause, hoot(99, 630), pause)}
	answer := func(r recipe.Recipe) (answers []string) {
		trained, err := modelOf(trainedFile(t, r))
		require.NoError(t, err)
		predictor, err := trained.OpenForSamples(t.Context(), recipe.Use{})
		require.NoError(t, err)
		defer predictor.Close()
		rows, err := predictor.Predict(t.Context(), model.Audio{Samples: clips[0]}, model.Audio{Samples: clips[1]})
		require.NoError(t, err)
		for i, row := range rows {
			file, err := predict.Files(t.Context(), trained, []string{testenv.WriteWAV(t, filepath.Join(t.TempDir(), "clip.wav"), clips[i])}, recipe.Use{})
			require.NoError(t, err)
			assert.Equal(t, row.Predicted+row.Note, file.Rows[0].Predicted+file.Rows[0].Note)
			answers = append(answers, row.Predicted)
		}
		return answers
	}
	tones := sounds(t, lowOrHigh)
	assert.Equal(t, []string{"", "high"}, answer(tones))
	tones.WholeClips = true
	assert.NotContains(t, answer(tones), "")
	assert.Equal(t, "rain", answer(sounds(t, func(i int) (string, []float32) {
		if i%2 == 0 {
			return "rain", hiss(i)
		}
		return lowOrHigh(i)
	}))[0])
}

func TestAnEvaluationLeavesUnansweredWhatItsModelWould(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	rows := predictionsOf(t, sounds(t, func(i int) (string, []float32) {
		if i == 0 {
			return "low", hiss(i)
		}
		return lowOrHigh(i)
	})).Rows
	assert.Equal(t, "no signal", rows[0].Note)
	assert.Equal(t, -1, slices.IndexFunc(rows[1:], func(row prediction.Row) bool { return row.Predicted == "" }))
}
