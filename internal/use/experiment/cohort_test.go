package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/record"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/testenv"
)

// subject is a clip without audio. Its features are two rows of a table, so they can be pooled or taken for frames.
type subject struct {
	file, speaker, label, partition string
	values                          []float32
}

// cohort is a made-up corpus.
type cohort []subject

const cohortClasses = 3

// newCohort gives each speaker 12 clips of noise, in which signal raises one column for each class.
func newCohort(speakers, width int, signal float32) (c cohort) {
	for i := range speakers * 12 {
		values := testenv.Noise(uint64(i), 2*width)
		values[i%cohortClasses] += signal
		values[width+i%cohortClasses] += signal
		c = append(c, subject{fmt.Sprintf("%d.wav", i), fmt.Sprintf("s%d", i/12), fmt.Sprint(i % cohortClasses), "", values})
	}
	return c
}

// with returns a copy in which a speaker's clips are changed.
func (c cohort) with(speaker string, change func(i int, s *subject)) cohort {
	c = slices.Clone(c)
	for i := range c {
		if c[i].speaker == speaker {
			change(i, &c[i])
		}
	}
	return c
}

func (c cohort) in(partition, speaker string) cohort {
	return c.with(speaker, func(_ int, s *subject) { s.partition = partition })
}

// write returns a folder with manifest.csv and table.csv.
func (c cohort) write(t testing.TB) string {
	var manifest, table strings.Builder
	manifest.WriteString("file,speaker,label,partition\n")
	table.WriteString("file,chunk")
	width := len(c[0].values) / 2
	for column := range width {
		fmt.Fprintf(&table, ",f%d", column)
	}
	for _, s := range c {
		fmt.Fprintf(&manifest, "%s,%s,%q,%s\n", s.file, s.speaker, s.label, s.partition)
		for i, value := range s.values {
			if i%width == 0 {
				fmt.Fprintf(&table, "\n%s,%d", s.file, i/width)
			}
			fmt.Fprintf(&table, ",%.4f", value)
		}
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest.String()), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "table.csv"), []byte(table.String()), 0o600))
	return dir
}

// gridOf is a recipe in whose features X stands for a cohort's table.
func gridOf(features, classifier string) recipe.Recipe {
	return recipe.Recipe{Grid: recipe.Grid{Features: []string{features}, Classifier: []string{classifier}}}
}

// on points the recipe at a folder that a cohort wrote.
func on(r recipe.Recipe, dir string) recipe.Recipe {
	r.Corpus, r.NoCache = dir, true
	r.Features = []string{strings.ReplaceAll(r.Features[0], "X", "file("+filepath.Join(dir, "table.csv")+")")}
	return r
}

// tryRecipe is Evaluate without its files.
func tryRecipe(t testing.TB, r recipe.Recipe) (sweep, error) {
	s, err := openStudy(t.Context(), r, toScore)
	if err != nil {
		return sweep{}, err
	}
	defer s.Close()
	return runDesign(t.Context(), s.designs[0], s.store, "", recipe.Share{})
}

// answers maps each file to its prediction and scores.
type answers map[string]string

func answersOf(p prediction.Table, keep func(prediction.Row) bool) answers {
	all := answers{}
	for _, row := range p.Rows {
		if keep == nil || keep(row) {
			all[row.File] = fmt.Sprint(row.Predicted, row.Scores)
		}
	}
	return all
}

func inFold(name string) func(prediction.Row) bool {
	return func(row prediction.Row) bool { return row.Fold == name }
}

func headlineOf(t testing.TB, r recipe.Recipe) (record.System, prediction.Table) {
	t.Helper()
	tried, err := tryRecipe(t, r)
	require.NoError(t, err)
	headline, _, _ := scoreSystems(tried, nil)
	return headline, tried.best(0).predictions(dataset.Recorded)
}

func predictionsOf(t testing.TB, r recipe.Recipe) prediction.Table {
	t.Helper()
	_, predictions := headlineOf(t, r)
	return predictions
}
