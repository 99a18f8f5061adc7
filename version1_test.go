package soundbite_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite"
	"soundbite/internal/judge/record"
	"soundbite/internal/model/prediction"
)

// version1 holds models and a run that commit 798ad3f wrote, as users have them too. Never write them
// again: if these tests fail, mend the reader.
const version1 = "testdata/version1"

const wav2vec2Toys = "encoder/wav2vec2/testdata/"

var version1Encoders = map[string]string{
	"whisper":        "encoder/whisper/testdata/small",
	"whisper-kept":   "encoder/whisper/testdata/small",
	"whisper-padded": "encoder/whisper/testdata/small@padded",
	"wav2vec2":       wav2vec2Toys + "base",
	"wav2vec2-asr":   wav2vec2Toys + "base",
	"hubert":         wav2vec2Toys + "hubert",
	"wavlm":          wav2vec2Toys + "wavlm",
	"wavlm-large":    wav2vec2Toys + "wavlm-large",
	"xls-r":          wav2vec2Toys + "xls-r",
	"torch7":         "testdata/wav2letter/torch7/toy-gpu61.bin",
	"flashlight":     "testdata/wav2letter/flashlight/toy-conv-glu.bin",
	"acoustic":       "",
	"wave":           "",
}

func assertAsStored(t *testing.T, path string, got soundbite.Predictions) {
	t.Helper()
	want, err := prediction.Read(path)
	require.NoError(t, err)
	require.Len(t, got.Rows, len(want.Rows))
	for i, row := range want.Rows {
		if want.Classes == nil {
			assert.InDelta(t, number(t, row.Predicted), number(t, got.Rows[i].Predicted), 1e-3, path)
			continue
		}
		assert.Equal(t, row.Predicted, got.Rows[i].Predicted, path)
		assert.InDeltaSlice(t, row.Scores, got.Rows[i].Scores, 2e-3, path)
	}
}

func assertPredictsAsItDid(t *testing.T, stem string, use soundbite.Use) {
	t.Helper()
	model, err := soundbite.Load(stem + ".model")
	require.NoError(t, err)
	use.Where, use.NoCache = []string{"partition=test"}, true
	got, err := model.Predict(t.Context(), []string{filepath.Dir(stem)}, use)
	require.NoError(t, err)
	assertAsStored(t, stem+".csv", got)
}

func TestAVersion1ModelStillHeedsThePreprocessorFileThatItWasTrainedBy(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(version1Encoders["wav2vec2"])))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "processor_config.json"), []byte(`{"feature_extractor": {"do_normalize": false}}`), 0o600))
	var use soundbite.Use
	use.Encoder = []string{folder}
	assertPredictsAsItDid(t, filepath.Join(version1, "wav2vec2"), use)
}

func TestVersion1ModelsOfEachEncoderPredictAsTheyDid(t *testing.T) {
	for name, encoder := range version1Encoders {
		t.Run(name, func(t *testing.T) {
			var use soundbite.Use
			use.Encoder = strings.Fields(encoder)
			assertPredictsAsItDid(t, filepath.Join(version1, name), use)
		})
	}
}

func TestVersion1ModelsOfATablePredictAsTheyDid(t *testing.T) {
	for _, name := range []string{"rnn2", "smo", "svm", "vote"} {
		t.Run(name, func(t *testing.T) {
			assertPredictsAsItDid(t, filepath.Join(version1, "table", name), soundbite.Use{Tables: []string{version1 + "/table/table.csv"}})
		})
	}
}

// The run's sketches, codebooks and networks are random, so this also holds the seeds to what they were.
func TestAVersion1RunRepeats(t *testing.T) {
	text, err := os.ReadFile(version1 + "/run/recipe.toml")
	require.NoError(t, err)
	root, err := os.Getwd()
	require.NoError(t, err)
	moved, out := filepath.Join(t.TempDir(), "recipe.toml"), t.TempDir()
	require.NoError(t, os.WriteFile(moved, []byte(strings.ReplaceAll(string(text), "/data/soundbite", root)), 0o600))
	recipe, err := soundbite.LoadRecipe(moved)
	require.NoError(t, err)
	recipe.NoCache = true
	run, err := soundbite.Evaluate(t.Context(), recipe, out)
	require.NoError(t, err)

	stored, err := record.Read(version1 + "/run")
	require.NoError(t, err)
	require.Len(t, run.Systems, len(stored.Systems))
	for i, system := range stored.Systems {
		got, err := prediction.Read(filepath.Join(out, record.SystemsDir, run.Systems[i].Name, record.PredictionsFile))
		require.NoError(t, err)
		assertAsStored(t, filepath.Join(version1, "run", record.SystemsDir, system.Name, record.PredictionsFile), got)
	}
}

func TestAVersion1RecipeWithGridsAndSeedsRuns(t *testing.T) {
	recipe, err := soundbite.LoadRecipe(version1 + "/table/recipe.toml")
	require.NoError(t, err)
	recipe.NoCache = true
	run, err := soundbite.Evaluate(t.Context(), recipe, t.TempDir())
	require.NoError(t, err)
	assert.Equal(t, []int{18, 6, 2}, []int{run.Headline.Score.Clips, run.Headline.Test.Clips, len(run.Headline.Seeds)})
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return value
}
