package main_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite"
	"soundbite/internal/testenv"
)

// These tests ask more of some combinations of options than the pairs do.

func TestFineTuningRunsWithADevelPartition(t *testing.T) {
	t.Parallel()
	sh, corpus := newShell(t, t.TempDir()), newPlantedCorpus(values{"[devel rows] [test rows]"})
	flags := []string{corpus.write(t, sh.dir), "--encoder", toyWhisper, "--classifier", "finetune(epochs=1)"}
	sh.run(slices.Concat([]string{"train"}, flags, []string{"--out", "tuned.model"})...)
	sh.run(slices.Concat([]string{"evaluate"}, flags, []string{"--split", "partition", "--out", "run"})...)
	headline := readResults(t, sh.path("run")).Headline
	assert.Equal(t, []int{8, 8}, []int{headline.Score.Clips, headline.Test.Clips})
	assert.GreaterOrEqual(t, min(headline.Score.Value, headline.Test.Value), 100*leastFound)
}

// evaluatePeople returns the run of a classifier that decides for each of six speakers.
func evaluatePeople(sh shell, classifier string) string {
	run := sh.t.TempDir()
	sh.run("evaluate", filepath.Join(version2, "people.csv"), "--encoder", toyWhisper, "--precision", "float32",
		"--unit", "speaker", "--positive", "crunchy", "--sensitivity", "0.6", "--classifier", classifier, "--out", run)
	return run
}

func assertSameRun(t *testing.T, want, got string) {
	t.Helper()
	for _, name := range []string{"predictions.csv", "decisions.csv"} {
		assertRows(t, readRows(t, filepath.Join(want, name)), readRows(t, filepath.Join(got, name)), 1e-3)
	}
}

// It is chosen, calibrated and thresholded on the same inner folds, or it would win and lose by luck.
func TestAFineTuningThatChangesNothingIsRidge(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "")
	ridge := evaluatePeople(sh, "ridge")
	sweep := evaluatePeople(sh, "ridge,finetune(epochs=1,lr=1e-8)")
	assertSameRun(t, ridge, sweep)

	systems := readResults(t, sweep).Systems
	require.Len(t, systems, 2)
	assertRows(t, readRows(t, filepath.Join(ridge, "predictions.csv")),
		readRows(t, filepath.Join(sweep, "systems", systems[1].Name, "predictions.csv")), 1e-3)
	choices := readResults(t, sweep).Headline.Choices
	require.Len(t, choices, 6)
	for _, choice := range choices {
		assert.Equal(t, systems[0].Name, choice.System, "a tie goes to the earlier system")
	}
}

func TestARuinedFineTuningKeepsTheFrozenEncoderAndSaysSo(t *testing.T) {
	t.Parallel()
	const ruined = "finetune(lr=1,epochs=2)"
	sh := workbench(t, t.TempDir())
	corpus := newPlantedCorpus(nil).write(t, sh.dir)
	said := map[string]string{}
	for name, classifier := range map[string]string{"ridge": "ridge", "ruined": ruined} {
		flags := []string{corpus, "--encoder", "whisper", "--precision", "float32", "--classifier", classifier}
		evaluated := sh.run(slices.Concat([]string{"evaluate"}, flags, []string{"--positive", "1", "--out", name})...)
		trained := sh.run(slices.Concat([]string{"train"}, flags, []string{"--out", name + ".model"})...)
		sh.run("predict", name+".model", corpus, "--out", name+".csv")
		if classifier == ruined {
			said["evaluate"], said["train"] = evaluated.stdout, trained.stdout+trained.stderr
		}
	}
	assertSameRun(t, sh.path("ridge"), sh.path("ruined"))
	assertRows(t, readRows(t, sh.path("ridge.csv")), readRows(t, sh.path("ruined.csv")), sameAnswer)

	said["results.json"] = fmt.Sprint(readResults(t, sh.path("ruined")).Notes)
	for where, text := range said {
		assert.Contains(t, text, "frozen", "%s must say that the frozen encoder was kept", where)
	}
}

// Faint hiss has signal while it is too short to be judged, and none once the condition `long` has repeated it.
func TestEachStressConditionHasItsOwnClipsWithoutSignal(t *testing.T) {
	t.Parallel()
	sh := newShell(t, t.TempDir())
	hiss := func(seed uint64, pole float32) []float32 {
		samples := testenv.Noise(seed, soundbite.SampleRate*4/10)
		samples[0] = 0
		for i := 1; i < len(samples); i++ {
			samples[i] = 0.002*samples[i] + pole*samples[i-1]
		}
		return samples
	}
	var rows []row
	for i := range 12 {
		file := testenv.WriteWAV(t, sh.path(fmt.Sprint(i, ".wav")), hiss(uint64(i), []float32{0.7, -0.7}[i%2]))
		rows = append(rows, row{"file": file, "speaker": fmt.Sprint("voice", i/4), "label": []string{"dull", "sharp"}[i%2]})
	}
	writeRows(t, sh.path("manifest.csv"), rows)
	sh.run("train", ".", "--encoder", toyWhisper, "--augment", "0", "--out", "hiss.model")
	repeated := testenv.WriteWAV(t, filepath.Join(t.TempDir(), "long.wav"), slices.Repeat(hiss(0, 0.7), 5))
	require.Equal(t, "no signal", parseRows(t, sh.run("predict", "hiss.model", repeated).stdout)[0]["note"])

	sh.run("evaluate", ".", "--encoder", toyWhisper, "--augment", "0", "--stress", "--out", "run")
	results, scores := readResults(t, sh.path("run")), map[string]float64{}
	for _, condition := range results.Stress {
		scores[condition.Name] = condition.Value
	}
	assert.Greater(t, results.Headline.Score.Value, 90.0)
	require.Contains(t, scores, "long")
	assert.Zero(t, scores["long"], "a clip without signal counts as wrong")
}

func TestAnOverlaysHeadlineIsOfRealWindowsAndSpeakers(t *testing.T) {
	t.Parallel()
	sh, corpus := newShell(t, t.TempDir()), newPlantedCorpus(nil)
	got := sh.run("evaluate", corpus.write(t, sh.dir), "--encoder", toyWhisper, "--window", "300ms", "--overlay", "1",
		"--out", "run")
	assert.Regexp(t, `(?m)^UAR .* 48 \w+ of 6 speakers`, got.stdout)
	assert.Equal(t, 48, readResults(t, sh.path("run")).Headline.Score.Clips)
	assert.NotEmpty(t, readJSON[map[string]json.RawMessage](t, sh.path("run"), "results.json")["mixtures"])

	predictions := readRows(t, sh.path("run", "predictions.csv"))
	require.Equal(t, 48, len(predictions))
	for _, prediction := range predictions {
		clip, found := corpus.find(prediction)
		require.True(t, found, prediction["file"])
		want := corpus.row(clip)
		assert.Equal(t, []string{want["speaker"], want["label"]}, []string{prediction["speaker"], prediction["label"]})
	}
}

func TestSimulatedEatingIsEvaluatedWithAnUtterancesConditionsInOneFold(t *testing.T) {
	t.Parallel()
	sh := newShell(t, t.TempDir())
	var speech, chewing []row
	for i := range 10 {
		voice := fmt.Sprint("voice", 1+i/2)
		file := testenv.Repo("examples", "eating", "audio", fmt.Sprintf("%s_No_Food_%d.flac", voice, 1+i%2))
		speech = append(speech, row{"file": file, "speaker": voice, "text": "some words"})
	}
	for take := range 4 {
		file := testenv.WriteWAV(t, sh.path(fmt.Sprint(take, ".wav")), plantedSound(0, take))
		chewing = append(chewing, row{"file": file, "label": []string{"rice", "crisps"}[take%2]})
	}
	writeRows(t, sh.path("speech.csv"), speech)
	writeRows(t, sh.path("chewing.csv"), chewing)
	output, err := exec.CommandContext(t.Context(), testenv.Repo("scripts", "simulate-eating"),
		sh.path("speech.csv"), sh.path("chewing.csv"), sh.path("simulated")).CombinedOutput()
	require.NoError(t, err, "%s", output)

	sh.run("evaluate", "simulated", "--encoder", toyWhisper, "--out", "run")
	folds := map[string][]string{}
	for _, prediction := range readRows(t, sh.path("run", "predictions.csv")) {
		utterance := prediction["file"][:strings.LastIndex(prediction["file"], "_")]
		folds[utterance] = append(folds[utterance], prediction["fold"])
	}
	require.Len(t, folds, 6, "the other utterances are in the test partition")
	for utterance, own := range folds {
		assert.Equal(t, slices.Repeat(own[:1], 3), own, utterance)
	}
}

// The stored model was tuned from a folder that this machine does not have.
func TestATunedModelIsAnEncoderAfterItsOriginalHasMoved(t *testing.T) {
	t.Parallel()
	sh, out := newShell(t, version2), t.TempDir()
	extract := []string{"extract", "audio/knock-speech.flac", "audio/siren.flac", "--encoder", "tuned.model",
		"--features", "block2", "--format", "csv", "--out", out}
	assert.Contains(t, sh.try(extract...).stderr, "--tuned-from")
	assert.Contains(t, sh.try(append(extract, "--tuned-from", toyWav2vec2)...).stderr, "checksum")
	sh.run(append(extract, "--tuned-from", toyWhisper)...)
	assertRows(t, readRows(t, sh.path("tuned-block2.csv")), readRows(t, filepath.Join(out, "block2.csv")), 1e-4)

	assertPredicts(t, version2, "on-tuned.csv",
		"on-tuned.model", "new.csv", "--encoder", "tuned.model", "--tuned-from", toyWhisper)

	// What is trained on it remembers the new place.
	model := filepath.Join(t.TempDir(), "new.model")
	sh.run("train", "people.csv", "--encoder", "tuned.model", "--tuned-from", toyWhisper, "--out", model)
	sh.run("predict", model, "audio/siren.flac")
}

// Adapting would take their class away with their mean.
func TestClipsOfOneClassAreAnsweredUnadapted(t *testing.T) {
	t.Parallel()
	model, sh := trainPlanted(t, "[adapted]"), newShell(t, t.TempDir())
	var oneClass plantedCorpus
	for i := range manyTakes {
		oneClass.add(8, 21+2*i)
	}
	for _, prediction := range parseRows(t, sh.run("predict", model, oneClass.write(t, sh.dir)).stdout) {
		assert.Equal(t, "1", prediction["predicted"])
		assert.Contains(t, prediction["note"], "not adapted")
	}
	assert.NotContains(t, sh.run("predict", model, newSpeakers(nil).write(t, sh.dir)).stdout, "not adapted")
}

func TestADryRunAcceptsOnlyTheFolderOfItsOwnRun(t *testing.T) {
	t.Parallel()
	sh := workbench(t, t.TempDir())
	command := commandLine(values{"--encoder whisper"}, "evaluate", newPlantedCorpus(nil).write(t, sh.dir))
	sh.run(command...)
	before := readFile(t, sh.path("out", "results.json"))
	sh.run(append(command, "--dry-run")...)
	other := sh.try(append(command, "--dry-run", "--seed", "9")...)
	assert.NotZero(t, other.status)
	assert.Contains(t, other.stderr, "a run with other settings")
	assert.Equal(t, before, readFile(t, sh.path("out", "results.json")))
}
