package experiment

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/results"
)

// version1 holds files in the first format, which users have too. Never write them again: if these
// tests fail, mend the reader.
const version1 = "testdata/version1"

func TestVersion1ModelsPredictAsTheyDid(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(version1, "*.model"))
	require.NoError(t, err)
	require.Len(t, paths, 4)
	for _, path := range paths {
		model, err := LoadModel(path)
		require.NoError(t, err)
		got, err := model.Predict(t.Context(), []string{version1}, Use{
			Recipe: Recipe{Where: []string{"partition=test"}, Machine: Machine{NoCache: true}},
			Tables: []string{filepath.Join(version1, "table.csv")},
		})
		require.NoError(t, err, path)
		want, err := results.ReadPredictions(strings.TrimSuffix(path, ".model") + ".csv")
		require.NoError(t, err)
		require.Len(t, got.Rows, len(want.Rows))
		for i, row := range want.Rows {
			assert.Equal(t, row.Predicted, got.Rows[i].Predicted, path)
			assert.InDeltaSlice(t, row.Scores, got.Rows[i].Scores, 1e-4, path)
		}
	}
}

func TestAVersion1RecipeRuns(t *testing.T) {
	r, err := LoadRecipe(filepath.Join(version1, recipeFile))
	require.NoError(t, err)
	r.NoCache = true
	summary, _ := headlineOf(t, r)
	assert.Equal(t, []int{18, 6, 2}, []int{summary.Score.Clips, summary.Test.Clips, len(summary.Seeds)})
}
