package experiment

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
	r, err := LoadRecipe(filepath.Join(dir, "r.toml"))
	require.NoError(t, err)
	want := Recipe{
		Corpus: dir + "/data", SkipBad: true, Decoding: Decoding{LMWeight: new(0.0)}, Map: []string{"a=b", dir + "/scale.csv"},
		Grid:  Grid{Pool: []string{"mean"}},
		Grids: []Grid{{Name: "first", Features: []string{"select(file(" + dir + "/My Table (2).csv),3)"}}, {Classifier: []string{"svm", "ridge"}}},
	}
	assert.Equal(t, want, r)

	again, err := readRecipe(strings.NewReader(r.text()))
	require.NoError(t, err)
	want.Version = recipeVersion
	assert.Equal(t, want, again)
}

func TestMistakesInARecipeAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`clasifier = "svm"`:                    `no setting "clasifier"`,
		"[[grid]]\nsplit = 'loso'":             "go above the first [[grid]]",
		"seed = 1\nSeed = 2":                   "seed is set twice",
		`seed = "1"`:                           "seed: write a whole number",
		`seed = 1.5`:                           "seed: write a whole number",
		`skip-bad = "yes"`:                     "skip-bad: write true or false",
		`map = {a = "b"}`:                      "map: write text in quotes",
		`grid = 2020-01-01`:                    "grid: write a table",
		"\nfeatures = “acoustic”":              "line 2",
		"version = 2\nnew = 1":                 "format version 2",
		"a = " + strings.Repeat("[", 1<<19):    "line 1",
		strings.Repeat("#", maxRecipeSize+100): "at most",
	} {
		_, err := readRecipe(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestFlagsOverrideEveryGrid(t *testing.T) {
	r := Recipe{Seed: 1, SkipBad: true, Split: "loso", Grids: []Grid{{Features: []string{"a"}, Pool: []string{"mean"}}, {Features: []string{"b"}}}}
	got := r.Overridden(Recipe{Grid: Grid{Pool: []string{"chunks"}}}, func(key string) bool { return key == "pool" || key == "seed" })
	assert.Equal(t, []Grid{{Features: []string{"a"}, Pool: []string{"chunks"}}, {Features: []string{"b"}, Pool: []string{"chunks"}}}, got.grids())
	assert.Equal(t, []any{0, true, "loso"}, []any{got.Seed, got.SkipBad, got.Split})
	assert.Equal(t, []string{"mean"}, r.Grids[0].Pool)
}

func TestSystemsGetDistinctSafeNames(t *testing.T) {
	taken := names{}
	assert.Equal(t, "a:block3", taken.add("a:block3"))
	assert.Equal(t, "select_file_t.csv_3", taken.add("select(file(/some/where/t.csv),3)"))
	seen := map[string]bool{}
	for _, text := range []string{"x", "x", "X", "x", "..", "../..", "苹果", strings.Repeat("long", 99), strings.Repeat("long", 99)} {
		name := taken.add(text)
		assert.True(t, filepath.IsLocal(name) && len(name) <= maxNameLength && !seen[strings.ToLower(name)], name)
		seen[strings.ToLower(name)] = true
	}
}

func rewrite(t *testing.T, data []byte) {
	if r, err := readRecipe(strings.NewReader(string(data))); err == nil {
		_, err := readRecipe(strings.NewReader(r.anchored(".").text()))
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
