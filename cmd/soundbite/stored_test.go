package main_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

// These folders hold what commits 798ad3f and d4790a7 wrote, as users have it too. Never write their files again: if
// a test here fails, mend the reader. The recordings in them are synthetic.
var (
	version1 = testenv.Repo("testdata", "version1")
	version2 = testenv.Repo("testdata", "version2")
)

const (
	// storedRoot is where the repository lay when those files were written.
	storedRoot = "/data/soundbite"
	// storedTolerance allows for another processor's rounding.
	storedTolerance = 1e-3
)

// relocated returns a copy of a stored recipe or model, whose paths lead into this repository.
func relocated(t *testing.T, path string) string {
	t.Helper()
	move := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte(storedRoot), []byte(testenv.Repo())) }
	var content bytes.Buffer
	if filepath.Ext(path) == ".toml" {
		content.Write(move(readFile(t, path)))
	} else {
		stored, err := zip.OpenReader(path)
		require.NoError(t, err)
		defer stored.Close()
		archive := zip.NewWriter(&content)
		for _, member := range stored.File {
			data, err := fs.ReadFile(stored, member.Name)
			require.NoError(t, err)
			file, err := archive.CreateHeader(&zip.FileHeader{Name: member.Name, Method: zip.Store})
			require.NoError(t, err)
			_, err = file.Write(move(data))
			require.NoError(t, err)
		}
		require.NoError(t, archive.Close())
	}
	moved := filepath.Join(t.TempDir(), filepath.Base(path))
	require.NoError(t, os.WriteFile(moved, content.Bytes(), 0o600))
	return moved
}

// assertPredicts checks that `predict`, in a folder, prints the rows of a file there.
func assertPredicts(t *testing.T, dir, stored string, args ...string) {
	t.Helper()
	got := newShell(t, dir).run(append([]string{"predict"}, args...)...)
	assertRows(t, readRows(t, filepath.Join(dir, stored)), parseRows(t, got.stdout), storedTolerance)
}

// rerun runs the recipe of a stored run, and returns the new run's folder.
func rerun(t *testing.T, stored string) string {
	t.Helper()
	sh := newShell(t, t.TempDir())
	sh.run("run", relocated(t, filepath.Join(stored, "recipe.toml")), "--out", "run")
	return sh.path("run")
}

// assertRepeats checks that a stored run's recipe gives each of its tables of predictions and decisions again.
func assertRepeats(t *testing.T, stored string) (again string) {
	t.Helper()
	again = rerun(t, stored)
	require.FileExists(t, filepath.Join(stored, "predictions.csv"))
	err := fs.WalkDir(os.DirFS(stored), ".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".csv" {
			t.Log(name)
			want, got := readRows(t, filepath.Join(stored, name)), readRows(t, filepath.Join(again, name))
			assertRows(t, want, got, storedTolerance)
		}
		return err
	})
	require.NoError(t, err)
	return again
}

func TestVersion1ModelsOfEachEncoderPredictAsTheyDid(t *testing.T) {
	t.Parallel()
	wav2vec2Toys := filepath.Dir(toyWav2vec2)
	for name, encoder := range map[string]string{
		"whisper":        toyWhisper,
		"whisper-kept":   toyWhisper,
		"whisper-padded": toyWhisper + "@padded",
		"wav2vec2":       toyWav2vec2,
		"wav2vec2-asr":   toyWav2vec2,
		"hubert":         wav2vec2Toys + "/hubert",
		"wavlm":          wav2vec2Toys + "/wavlm",
		"wavlm-large":    wav2vec2Toys + "/wavlm-large",
		"xls-r":          wav2vec2Toys + "/xls-r",
		"torch7":         testenv.Repo("testdata", "wav2letter", "torch7", "toy-gpu61.bin"),
		"flashlight":     testenv.Repo("testdata", "wav2letter", "flashlight", "toy-conv-glu.bin"),
		"acoustic":       "",
		"wave":           "",
	} {
		t.Run(name, func(t *testing.T) {
			args := []string{name + ".model", ".", "--where", "partition=test"}
			if encoder != "" {
				args = append(args, "--encoder", encoder)
			}
			assertPredicts(t, version1, name+".csv", args...)
		})
	}
}

func TestAVersion1ModelStillHeedsThePreprocessorFileThatItWasTrainedBy(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(toyWav2vec2)))
	newer := []byte(`{"feature_extractor": {"do_normalize": false}}`)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "processor_config.json"), newer, 0o600))
	assertPredicts(t, version1, "wav2vec2.csv", "wav2vec2.model", ".", "--where", "partition=test", "--encoder", folder)
}

func TestVersion1ModelsOfATablePredictAsTheyDid(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"rnn2", "smo", "svm", "vote"} {
		t.Run(name, func(t *testing.T) {
			assertPredicts(t, filepath.Join(version1, "table"), name+".csv",
				name+".model", ".", "--where", "partition=test", "--table", "table.csv")
		})
	}
}

// The run's sketches, codebooks and networks are random, so this also holds the seeds to what they were.
func TestAVersion1RunRepeats(t *testing.T) {
	t.Parallel()
	stored := filepath.Join(version1, "run")
	again := rerun(t, stored)
	want, got := readResults(t, stored).Systems, readResults(t, again).Systems
	require.Len(t, got, len(want))
	for i := range want { // whose folders have since been given plainer names
		assertRows(t, readRows(t, filepath.Join(stored, "systems", want[i].Name, "predictions.csv")),
			readRows(t, filepath.Join(again, "systems", got[i].Name, "predictions.csv")), storedTolerance)
	}
}

// Each of these speakers has one label, so later versions would balance the folds.
func TestAVersion1RunKeepsItsFolds(t *testing.T) {
	t.Parallel()
	assertRepeats(t, filepath.Join(version1, "table", "run"))
}

func TestAVersion1RecipeWithGridsAndSeedsRuns(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	newShell(t, version1).run("run", "table/recipe.toml", "--out", out)
	headline := readResults(t, out).Headline
	assert.Equal(t, []int{18, 6, 2}, []int{headline.Score.Clips, headline.Test.Clips, len(headline.Seeds)})
}

// Besides speech, new.csv has silence, a steady tone, hiss, quiet sound after a knock, and long pauses. So the rows
// also hold a stored model to its own rules for pauses, for `no signal` and for `unlike the training clips`.
func TestVersion2ModelsPredictAsTheyDid(t *testing.T) {
	t.Parallel()
	for stored, command := range map[string]string{
		"default":          "default.model new.csv --encoder WHISPER",
		"default-windows":  "default.model audio/pauses.flac --window 1s --encoder WHISPER",
		"wav2vec2":         "wav2vec2.model new.csv --encoder WAV2VEC2",
		"acoustic":         "acoustic.model new.csv",
		"tuned":            "tuned.model new.csv --encoder WHISPER",
		"lora":             "lora.model new.csv --encoder WHISPER",
		"windowed":         "windowed.model new.csv --encoder WHISPER",
		"windowed-windows": "windowed.model audio/pauses.flac --window 600ms --hop 400ms --encoder WHISPER",
		"windowed-events":  "windowed.model audio/pauses.flac --events --hop 200ms --encoder WHISPER",
		"overlay":          "overlay.model new.csv --encoder WHISPER",
		"overlay-events":   "overlay.model audio/pauses.flac --events --hop 200ms --encoder WHISPER",
		"targets":          "targets.model new.csv --encoder WHISPER",
		"targets-one":      "targets.model new.csv --target speech_type --encoder WHISPER",
		"targets-events": "targets.model audio/pauses.flac --events --window 900ms --hop 300ms --target speech_type " +
			"--encoder WHISPER",
		"threshold":           "threshold.model new.csv --encoder WHISPER",
		"threshold-decisions": "threshold.model new.csv --unit speaker --encoder WHISPER",
		"unit":                "unit.model new.csv --encoder WHISPER",
		"unit-decisions":      "unit.model new.csv --unit speaker --encoder WHISPER",
		"regression":          "regression.model new.csv --encoder WHISPER",
		"vote":                "vote.model new.csv --encoder WHISPER",
		"adapted":             "adapted.model . --where partition=test --encoder WHISPER",
		"table":               "table.model . --where partition=test --table features/block2.npy",
	} {
		t.Run(stored, func(t *testing.T) {
			args := strings.Fields(command)
			for i, arg := range args {
				args[i] = strings.NewReplacer("WHISPER", toyWhisper, "WAV2VEC2", toyWav2vec2).Replace(arg)
			}
			assertPredicts(t, version2, stored+".csv", args...)
		})
	}
}

func TestVersion2TunedModelsServeAsEncoders(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"tuned", "lora"} {
		t.Run(name, func(t *testing.T) {
			out := t.TempDir()
			newShell(t, version2).run("extract", "audio/knock-speech.flac", "audio/siren.flac", "--features", "block2",
				"--encoder", relocated(t, filepath.Join(version2, name+".model")), "--format", "csv", "--out", out)
			want := readRows(t, filepath.Join(version2, name+"-block2.csv"))
			assertRows(t, want, readRows(t, filepath.Join(out, "block2.csv")), 1e-4) // tuning moved them little
		})
	}
	t.Run("beneath another model", func(t *testing.T) {
		tuned := relocated(t, filepath.Join(version2, "tuned.model"))
		assertPredicts(t, version2, "on-tuned.csv", "on-tuned.model", "new.csv", "--encoder", tuned)
	})
}

func TestVersion2RunsRepeat(t *testing.T) {
	t.Parallel()
	// In "balanced" each speaker has one label. In "uneven" the labels go with speakers only as chance might have it.
	for _, name := range []string{"default", "sweep", "balanced", "uneven"} {
		t.Run(name, func(t *testing.T) {
			stored := filepath.Join(version2, "runs", name)
			want, got := readResults(t, stored), readResults(t, assertRepeats(t, stored))
			assert.InDelta(t, want.Headline.Score.Value, got.Headline.Score.Value, storedTolerance)
			require.Len(t, got.Stress, len(want.Stress))
			for i, condition := range want.Stress {
				assert.Equal(t, condition.Name, got.Stress[i].Name)
				assert.InDelta(t, condition.Value, got.Stress[i].Value, storedTolerance, condition.Name)
			}
		})
	}
}

// Fine-tuning and mixing may improve, so these recipes need not give the same predictions.
func TestVersion2RecipesThatTuneOrMixRun(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"finetune", "overlay"} {
		t.Run(name, func(t *testing.T) {
			again := rerun(t, filepath.Join(version2, "runs", name))
			assert.Greater(t, readResults(t, again).Headline.Score.Value, 60.0, "chance is 50")
		})
	}
}

func TestVersion2ResultsAreComparedAndScaled(t *testing.T) {
	t.Parallel()
	sh := newShell(t, filepath.Join(version2, "runs"))
	assert.Regexp(t, `(?m)^uneven +finetune +\+4\.5 +1:1 `, sh.run("compare", "uneven", "finetune").stdout)
	assert.Contains(t, sh.run("compare", "balanced", "sweep/targets/label").stdout, "30 clips of 6 speakers")
	assert.Regexp(t, `(?m)^Crisp +-6\.4459 `, sh.run("scale", "default", "--from", "centres").stdout)

	scale := filepath.Join(t.TempDir(), "scale.csv")
	sh.run("scale", "default", "--out", scale)
	assertRows(t, readRows(t, filepath.Join(version2, "scale.csv")), readRows(t, scale), storedTolerance)
}

func TestVersion2FeaturesAreExtractedAgain(t *testing.T) {
	t.Parallel()
	stored, out := filepath.Join(version2, "features"), t.TempDir()
	newShell(t, version2).run("extract", ".", "--encoder", toyWhisper, "--features", "block2",
		"--precision", "float32", "--out", out)

	// Scripts read these keys, and Python's `extract` does.
	want, got := readJSON[map[string]any](t, stored, "features.json"), readJSON[map[string]any](t, out, "features.json")
	for _, key := range []string{"version", "pool", "features"} {
		assert.Equal(t, want[key], got[key], key)
	}
	assertRows(t, readRows(t, filepath.Join(stored, "index.csv")), readRows(t, filepath.Join(out, "index.csv")), 0)
	assertPredicts(t, version2, "table.csv",
		"table.model", ".", "--where", "partition=test", "--table", filepath.Join(out, "block2.npy"))
}
