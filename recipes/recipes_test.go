// Package recipes_test runs every recipe on the synthetic sample, laid out as each release of iHEARu-EAT.
package recipes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/use/experiment"
)

// layout is a release's form of audio path, label table and table row.
type layout struct{ audio, table, header, row string }

var (
	compare2015 = layout{"wav/%s_%04d.wav", "lab/labels.tsv", "name\tspeaker\tfood\tspeech_type\ttext\n", "%s_%04d.wav\tProb0%s\t%s\t%s\tder nordwind\n"}
	eat2018     = layout{"audio/%s_%03d.wav", "labels/eat.csv", "file_name;subject_id;food_type;speech_type;text\n", "%s_%03d;%s;%s;%s;der nordwind\n"}
)

const clipsPerSpeaker = 14

// release lays out some training speakers and one test speaker, whose labels are withheld.
func (l layout) release(t *testing.T, training int) string {
	voices := lists.Map(lists.UpTo(training+1), func(i int) string { return fmt.Sprint("speaker=voice", i+1) })
	sample, err := corpus.Load(testenv.Repo("examples", "eating"), corpus.Options{Where: voices})
	require.NoError(t, err)
	dir, table := t.TempDir(), l.header
	place := func(name string) string {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		return filepath.Join(dir, name)
	}
	for i, clip := range sample.Clips {
		partition, speaker := corpus.Train, strings.TrimPrefix(clip.Speaker, "voice")
		if speaker == fmt.Sprint(training+1) {
			partition, clip.Label = corpus.Test, "?"
		}
		if !strings.HasSuffix(clip.File, "_2.flac") {
			require.NoError(t, os.Symlink(clip.Path, place(fmt.Sprintf(l.audio, partition, i))))
			table += fmt.Sprintf(l.row, partition, i, speaker, clip.Label, clip.Columns["speech_type"])
		}
	}
	require.NoError(t, os.WriteFile(place(l.table), []byte(table), 0o600))
	return dir
}

var networks = regexp.MustCompile(`"(rnn1|rnn2|cnnrnn)\((.*?)(?:epochs=\d+,)?(balanced=false)\)"`)

// shortened loads a recipe with the toy encoder, a narrow beam, and networks that are small and train for one epoch.
func shortened(t *testing.T, name, dir string) recipe.Recipe {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	short := networks.ReplaceAllString(string(text), `"$1(units=4,epochs=1,$2$3)"`)
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(short), 0o600))
	r, err := recipe.Load(path)
	require.NoError(t, err)
	r.Corpus, r.Encoder, r.Beam = dir, []string{testenv.Repo("testdata", "wav2letter", "torch7", "toy-gpu61.bin")}, 2
	return r
}

var systems = map[string]int{
	"sertolli-table2.toml": 21, "sertolli-table3.toml": 5, "after-kaya.toml": 2,
	"hantke-table9.toml": 3, "hantke-table9-read.toml": 7, "hantke-table10-2way.toml": 3, "hantke-table10-7way.toml": 3,
}

func TestEveryRecipeGivesOneResultInBothLayouts(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	names, err := filepath.Glob("*.toml")
	require.NoError(t, err)
	manual, err := os.ReadFile(testenv.Repo("docs", "papers.md"))
	require.NoError(t, err)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, string(manual), name)
			var values []float64
			speakers := 3
			if name == "after-kaya.toml" { // whose folds each hold out several voices to tell apart
				speakers = 5
			}
			for _, layout := range []layout{compare2015, eat2018} {
				values = append(values, check(t, shortened(t, name, layout.release(t, speakers)), max(1, systems[name]), speakers))
			}
			assert.Equal(t, values[0], values[1])
		})
	}
}

// check runs a recipe, and returns its headline figure.
func check(t *testing.T, r recipe.Recipe, systems, speakers int) float64 {
	out := t.TempDir()
	scored, err := experiment.Evaluate(t.Context(), r, out)
	require.NoError(t, err)
	assert.Len(t, scored.Systems, systems)
	assert.Len(t, scored.Headline.Score.BySpeaker, speakers)
	assert.Len(t, scored.Headline.Score.ByColumn, len(r.By))
	if r.Split == "partition" {
		submissions, err := filepath.Glob(filepath.Join(out, "systems", "*", "submission.*"))
		require.NoError(t, err)
		require.Len(t, submissions, systems)
		submitted, err := prediction.Read(submissions[0])
		require.NoError(t, err)
		assert.Len(t, submitted.Rows, clipsPerSpeaker)
	}
	return scored.Headline.Score.Value
}

func TestARecipeNamesTheColumnThatAReleaseLacks(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	for name, column := range map[string]string{"hantke-table11.toml": "speech_type", "hantke-table9-read.toml": "text"} {
		without := eat2018
		without.header = strings.Replace(without.header, column, "other", 1)
		_, err := experiment.Evaluate(t.Context(), shortened(t, name, without.release(t, 3)), t.TempDir())
		assert.ErrorContains(t, err, "has no "+column+" column")
	}
}
