package recipe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

const looseRecipe = "\ufeff" + `Corpus = "data"
skip_bad = true
lm-weight = 0
map = ["a=b", "scale.csv"]
pooling = "mean"

[[grid]]
name = "first"
features = "select(file(My Table (2).csv),3)"

[[grid]]
classifiers = ["svm", "ridge"]
`

func TestARecipeIsReadAsPeopleWriteItAndWrittenBackAlike(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "r.toml"), []byte(looseRecipe), 0o600))
	r, err := Load(filepath.Join(dir, "r.toml"))
	require.NoError(t, err)
	want := Recipe{
		Corpus: dir + "/data", SkipBad: true, Decoding: Decoding{LMWeight: new(0.0)}, Map: []string{"a=b", dir + "/scale.csv"},
		Grid:  Grid{Pool: []string{"mean"}},
		Grids: []Grid{{Name: "first", Features: []string{"select(file(" + dir + "/My Table (2).csv),3)"}}, {Classifier: []string{"svm", "ridge"}}},
	}
	assert.Equal(t, want, r)

	again, err := Read(strings.NewReader(r.Text()))
	require.NoError(t, err)
	want.Version = version
	assert.Equal(t, want, again)
}

func TestMistakesInARecipeAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`clasifier = "svm"`:                    `no setting "clasifier"`,
		"[[grid]]\nsplit = 'loso'":             "go above the first [[grid]]",
		"seed = 1\nSeed = 2":                   "seed is set twice",
		`seed = "1"`:                           `seed cannot be the text "1"`,
		`seed = 1.5`:                           "seed cannot be 1",
		`skip-bad = "yes"`:                     `skip-bad cannot be the text "yes"`,
		`map = {a = "b"}`:                      "text goes in quotes",
		`grid = 2020-01-01`:                    "grid: write a table",
		"\nfeatures = “acoustic”":              "line 2",
		"version = 4\nnew = 1":                 "format version 4",
		"threads = 1":                          `no setting "threads"`,
		"a = " + strings.Repeat("[", 1<<19):    "line 1",
		strings.Repeat("#", maxRecipeSize+100): "at most",
	} {
		_, err := Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestFlagsOverrideEveryGrid(t *testing.T) {
	r := Recipe{Seed: 1, SkipBad: true, Split: "loso", Grids: []Grid{{Features: []string{"a"}, Pool: []string{"mean"}}, {Features: []string{"b"}}}}
	got, err := r.WithFlags(Recipe{Grid: Grid{Pool: []string{"chunks"}}}, []string{"pool", "seed", "out"})
	require.NoError(t, err)
	assert.Equal(t, []Grid{{Features: []string{"a"}, Pool: []string{"chunks"}}, {Features: []string{"b"}, Pool: []string{"chunks"}}}, got.AllGrids())
	assert.Equal(t, []any{0, true, "loso"}, []any{got.Seed, got.SkipBad, got.Split})
	assert.Equal(t, []string{"mean"}, r.Grids[0].Pool)
}

func rewrite(t *testing.T, data []byte) {
	if r, err := Read(strings.NewReader(string(data))); err == nil {
		_, err := Read(strings.NewReader(r.anchored(".").Text()))
		assert.NoError(t, err, "%q", data)
	}
}

func TestDamagedRecipesCauseNoPanic(t *testing.T) {
	testenv.Mutate(t, []byte(looseRecipe), 3000, func(data []byte) { rewrite(t, data) })
}

func FuzzRecipe(f *testing.F) {
	f.Add([]byte(looseRecipe))
	f.Fuzz(rewrite)
}

func TestEachClassifierGetsItsOwnDefaults(t *testing.T) {
	plan, err := Recipe{Grid: Grid{Classifier: []string{"ridge,svm", "rnn2,cnnrnn"}}}.ForTraining()
	require.NoError(t, err)
	assert.Equal(t, []Grid{
		{Pool: []string{"meanstd"}, Classifier: []string{"ridge", "svm"}},
		{Pool: []string{"chunks:500ms"}, Classifier: []string{"rnn2"}},
		{Features: []string{"wave"}, Pool: []string{"frames"}, Classifier: []string{"cnnrnn"}},
	}, plan.Grids)
}
