package main_test

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

// These tests run every pair of the values in pairs_table_test.go. To keep a failed run's folder, pass -artifacts.

// leastFound is the share of right answers from which a planted effect counts as found. Chance is a half.
const leastFound = 0.7

func evaluateTable(t *testing.T) optionTable {
	return newOptionTable(t,
		slices.Concat(learningOptions, evaluateOptions), slices.Concat(learningRefusals, evaluateRefusals))
}

func trainTable(t *testing.T) optionTable {
	return newOptionTable(t,
		slices.Concat(learningOptions, trainOptions), slices.Concat(learningRefusals, trainRefusals))
}

func predictTable(t *testing.T) optionTable {
	return newOptionTable(t, predictOptions, predictRefusals)
}

var flagPattern = regexp.MustCompile(`--[a-z-]+`)

func TestEveryFlagIsInThePairs(t *testing.T) {
	helpLine := regexp.MustCompile(`(?m)^  (?:-\w,|   ) (--[a-z-]+) .*  `)
	tables := map[string]optionTable{"evaluate": evaluateTable(t), "train": trainTable(t), "predict": predictTable(t)}
	for command, table := range tables {
		listed := append(flagPattern.FindAllString(fmt.Sprint(table.options), -1), changeNoResult...)
		_, help, _ := strings.Cut(newShell(t, "").run(command, "--help").stdout, "\nFlags:")
		lines := helpLine.FindAllStringSubmatch(help, -1)
		require.Greater(t, len(lines), 20)
		for _, line := range lines {
			assert.Contains(t, listed, line[1], "add %s's %s to pairs_table_test.go", command, line[1])
		}
	}
}

// workbench returns a shell in a new folder, with the encoders and other files that the tables name.
func workbench(t *testing.T, cache string) shell {
	skipIfShort(t)
	dir, err := os.MkdirTemp(t.ArtifactDir(), "")
	require.NoError(t, err)
	sh := shell{t: t, dir: dir, cache: cache}
	for name, target := range map[string]string{
		"whisper":     toyWhisper,
		"wav2vec2":    toyWav2vec2,
		"moved":       toyWhisper,
		"tuned.model": relocated(t, filepath.Join(version2, "tuned.model")),
		"words.arpa":  testenv.Repo("asr", "testdata", "cats.arpa"),
	} {
		require.NoError(t, os.Symlink(target, sh.path(name)))
	}
	require.NoError(t, os.WriteFile(sh.path("recipe.toml"), []byte("corpus = 'another'\nseed = 3\n"), 0o600))
	require.NoError(t, os.Mkdir(sh.path("backgrounds"), 0o750))
	for i := range 4 {
		hiss := testenv.Noise(uint64(i), clipSamples)
		for j := range hiss {
			hiss[j] /= 20
		}
		testenv.WriteWAV(t, sh.path("backgrounds", fmt.Sprint(i, ".wav")), hiss)
	}
	return sh
}

// commandLine gives each run one thread, as the runs share the cores.
func commandLine(chosen values, start ...string) []string {
	return slices.Concat(start, chosen.args(), []string{"--threads", "1", "--quiet", "--out", "out"})
}

// eachRun checks runs that hold every working pair between them, and returns when all have ended.
// SOUNDBITE_PAIRS_THIRD=0, 1 or 2 keeps a third of the runs.
func eachRun(t *testing.T, table optionTable, check func(t *testing.T, number int, chosen values)) {
	third := os.Getenv("SOUNDBITE_PAIRS_THIRD")
	t.Run("works", func(t *testing.T) {
		for i, run := range table.cover() {
			if third != "" && third != strconv.Itoa(i%3) {
				continue
			}
			t.Run(fmt.Sprintf("%02d", i), func(t *testing.T) {
				t.Parallel()
				t.Log(table.values(run))
				check(t, i, table.values(run))
			})
		}
	})
}

// eachRefusal checks that every refused pair is refused by name, with nothing extracted or written.
func eachRefusal(t *testing.T, table optionTable, attempt func(sh shell, chosen values) outcome) {
	for i, terms := range table.refusals {
		runs := table.refusedRuns(i)
		assert.NotEmpty(t, runs, "the refusal %v follows from the others", terms)
		for _, run := range runs {
			t.Run(fmt.Sprint("refuses ", i), func(t *testing.T) {
				t.Parallel()
				t.Log(table.values(run))
				sh := workbench(t, t.TempDir())
				got := attempt(sh, table.values(run))
				require.NotZero(t, got.status, "it is not refused")
				message, _, _ := strings.Cut(got.stderr, "\nSee `")
				assert.True(t, strings.HasPrefix(message, "soundbite: "), message)
				for _, term := range terms[:min(2, len(terms))] {
					assert.Regexp(t, table.names(term), message, "the message must name %q", term.text)
				}
				assert.Zero(t, countFiles(t, sh.cache), "it is refused only after extraction: %s", message)
				_, err := os.Stat(sh.path("out"))
				assert.ErrorIs(t, err, fs.ErrNotExist, "it is refused, and leaves something at --out")
			})
		}
	}
}

// names returns a pattern for the ways in which a message may name a term.
func (table optionTable) names(term term) string {
	names := strings.Split(strings.TrimPrefix(term.text, "no "), "|")
	if option := fmt.Sprint(table.options[term.option]); !kindPattern.MatchString(strings.Trim(option, "[]")) {
		names = append(names, flagPattern.FindString(option))
	}
	for i, name := range names {
		names[i] = regexp.QuoteMeta(strings.TrimPrefix(name, "--"))
	}
	if other, found := otherNames[term.text]; found {
		names = append(names, other)
	}
	return strings.Join(names, "|")
}

func countFiles(t *testing.T, dir string) (count int) {
	require.NoError(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			count++
		}
		return err
	}))
	return count
}

// tally counts clips, and how many of them got the right answer. A clip's windows share its one count.
type tally struct{ right, clips float64 }

func (a tally) share() float64 { return a.right / a.clips }

// assertAtChance allows four standard deviations. They are 1.5 times a coin's, because each fold has learnt from the
// others' labels. One run has too few clips to tell, so a tally adds up the runs that share a value.
func (a tally) assertAtChance(t *testing.T, about string) {
	t.Helper()
	deviation := 1.5 * 0.5 / math.Sqrt(a.clips)
	assert.InDelta(t, 0.5, a.share(), 4*deviation, "noise is not at chance on %.0f clips %s", a.clips, about)
}

// isRight takes a class or a number.
func isRight(predicted string, want int) bool {
	number, err := strconv.ParseFloat(predicted, 64)
	return err == nil && (number > 0.5) == (want == 1)
}

// answer returns a row's prediction for the target whose columns end in a suffix. A threshold for --sensitivity lies
// among the positives' scores and misses some by design, so there it is the class with the higher score.
func answer(chosen values, prediction row, suffix string) string {
	first, firstErr := strconv.ParseFloat(prediction["score"+suffix+"_0"], 64)
	second, secondErr := strconv.ParseFloat(prediction["score"+suffix+"_1"], 64)
	switch {
	case !chosen.has("--sensitivity") || firstErr != nil || secondErr != nil:
		return prediction["predicted"+suffix]
	case second > first:
		return "1"
	}
	return "0"
}

// score counts the right answers for ordinary clips, and checks that all rows are of real, wanted clips.
func (c plantedCorpus) score(t *testing.T, chosen values, predictions []row, target, suffix string) (total tally) {
	t.Helper()
	type speakerAndTake [2]int
	byClip, strangers := map[speakerAndTake]tally{}, []string{}
	for _, prediction := range predictions {
		clip, found := c.find(prediction)
		if !found || clip.take == unwantedTake {
			strangers = append(strangers, prediction["file"])
		} else if clip.take < manyTakes || clip.take > damagedTake {
			windows := byClip[speakerAndTake{clip.speaker, clip.take}]
			windows.clips++
			if isRight(answer(chosen, prediction, suffix), clip.targets[target]) {
				windows.right++
			}
			byClip[speakerAndTake{clip.speaker, clip.take}] = windows
		}
	}
	assert.Empty(t, strangers[:min(3, len(strangers))], "%d rows are of no clip of the corpus", len(strangers))
	for _, windows := range byClip {
		total = tally{total.right + windows.share(), total.clips + 1}
	}
	require.Positive(t, total.clips)
	// Clips that seem to come from a test clip's recording are left out, with a note.
	if !c.kinds.has("--group file") || !c.kinds.has("[test rows]", "[a test corpus]") {
		assert.Zero(t, int(total.clips)%c.takes, "some of a speaker's clips have no prediction")
	}
	return total
}

func targetsOf(chosen values) []string {
	switch {
	case chosen.has("--target label,side"):
		return []string{"label", "side"}
	case chosen.has("--target side"):
		return []string{"side"}
	}
	return []string{"label"}
}

// evaluatePlanted runs `evaluate`, and returns the folder of each target's results.
func evaluatePlanted(t *testing.T, corpus plantedCorpus, cache string) map[string]string {
	sh := workbench(t, cache)
	sh.run(commandLine(corpus.kinds, "evaluate", corpus.write(t, sh.dir))...)
	folders, targets := map[string]string{}, targetsOf(corpus.kinds)
	for _, target := range targets {
		folders[target] = sh.path("out")
		if len(targets) > 1 {
			folders[target] = sh.path("out", "targets", target)
		}
	}
	return folders
}

// assertReportsTheEffect checks an evaluation's own account of a planted effect.
func assertReportsTheEffect(t *testing.T, chosen values, folder string) {
	t.Helper()
	least := 100 * (leastFound - 0.05) // a clip without signal counts as wrong here
	if chosen.has("--regress", "svr") {
		least = 0.3 // of concordance
	}
	assert.GreaterOrEqual(t, readResults(t, folder).Headline.Score.Value, least, "the headline misses the effect")
	written := string(readFile(t, filepath.Join(folder, "results.json")))
	for flag, key := range resultKeys {
		if chosen.has(flag) {
			assert.True(t, strings.Contains(written, `"`+key+`":`), "results.json has no %q for %s", key, flag)
		}
	}
}

func (c plantedCorpus) assertSpeakersStayInOneFold(t *testing.T, predictions []row) {
	t.Helper()
	if c.kinds.has("time:") { // which holds out blocks of each speaker's time
		return
	}
	folds := map[string]string{}
	for _, prediction := range predictions {
		clip, found := c.find(prediction)
		speaker := fmt.Sprint(clip.speaker)
		if c.kinds.has("--group file") {
			speaker = clip.file
		}
		if fold, seen := folds[speaker]; found && seen {
			require.Equal(t, fold, prediction["fold"], "speaker %s is in two folds", speaker)
		} else if found {
			folds[speaker] = prediction["fold"]
		}
	}
}

func TestPairsOfEvaluate(t *testing.T) {
	skipIfShort(t)
	table, cache := evaluateTable(t), t.TempDir()
	var mutex sync.Mutex
	noiseByValue := map[string]tally{}
	eachRun(t, table, func(t *testing.T, number int, chosen values) {
		corpus := newPlantedCorpus(chosen)
		for target, folder := range evaluatePlanted(t, corpus, cache) {
			predictions := readRows(t, filepath.Join(folder, "predictions.csv"))
			found := corpus.score(t, chosen, predictions, target, "")
			assert.GreaterOrEqual(t, found.share(), leastFound, "the effect on %s is not found", target)
			corpus.assertSpeakersStayInOneFold(t, predictions)
			assertReportsTheEffect(t, chosen, folder)
		}

		corpus.shuffle(uint64(number))
		target := targetsOf(chosen)[0]
		predictions := readRows(t, filepath.Join(evaluatePlanted(t, corpus, cache)[target], "predictions.csv"))
		noise := corpus.score(t, chosen, predictions, target, "")
		mutex.Lock()
		defer mutex.Unlock()
		for _, value := range append(values{"any values"}, chosen...) {
			noiseByValue[value] = tally{noiseByValue[value].right + noise.right, noiseByValue[value].clips + noise.clips}
		}
	})
	for value, noise := range noiseByValue {
		noise.assertAtChance(t, "of the runs with "+value)
	}
	eachRefusal(t, table, func(sh shell, chosen values) outcome {
		return sh.try(commandLine(chosen, "evaluate", newPlantedCorpus(chosen).write(sh.t, sh.dir))...)
	})
}

// A model is asked about speakers whom it has never heard, so there is no leak here for noise to show.
func TestPairsOfTrain(t *testing.T) {
	skipIfShort(t)
	table, cache := trainTable(t), t.TempDir()
	train := func(sh shell, chosen values) outcome {
		return sh.try(commandLine(chosen, "train", newPlantedCorpus(chosen).write(sh.t, sh.dir))...)
	}
	eachRun(t, table, func(t *testing.T, _ int, chosen values) {
		sh := workbench(t, cache)
		trained := train(sh, chosen)
		require.Zero(t, trained.status, trained.stderr)

		corpus := newSpeakersFor(chosen)
		args := []string{"predict", "out", filepath.Join("new", corpus.write(t, sh.path("new"))), "--threads", "1"}
		if chosen.has("file(") {
			args = append(args, "--table", "new/features.csv")
		}
		if chosen.has("--window") {
			args = append(args, "--window", "300ms")
		}
		predictions, targets := parseRows(t, sh.run(args...).stdout), targetsOf(chosen)
		for _, target := range targets {
			suffix := ""
			if len(targets) > 1 {
				suffix = "_" + target
			}
			found := corpus.score(t, chosen, predictions, target, suffix)
			assert.GreaterOrEqual(t, found.share(), leastFound, "the effect on %s is not found", target)
		}
	})
	eachRefusal(t, table, train)
}

// plantedModels gives the flags that train each kind of model. Copies, being shorter, prepare a toy for short windows.
var plantedModels = map[string]string{
	"[classes]":          "",
	"[a number]":         "--regress --features select(concat(toy:block2,acoustic),20)",
	"[several targets]":  "--target label,side",
	"[a threshold]":      "--positive 1 --sensitivity 0.9",
	"[windows]":          "--window 600ms --augment 3",
	"[tuned]":            "--classifier finetune(epochs=2,lr=0.001)",
	"[adapted]":          "--adapt speaker",
	"[a table]":          "--features file(features.csv)",
	"[a language model]": "--features concat(toy:block2,asr(ll)) --encoder ctc=wav2vec2 --beam 2 --lm words.arpa --augment 6",
}

// trainPlanted returns the path of a model of some kind.
func trainPlanted(t *testing.T, kind string, flags ...string) string {
	sh := workbench(t, t.TempDir())
	chosen := append(values{"--encoder toy=whisper", plantedModels[kind]}, flags...)
	sh.run(commandLine(chosen, "train", newPlantedCorpus(chosen).write(t, sh.dir))...)
	return sh.path("out")
}

// answerPatterns find the classes or numbers in each format of `predict` but CSV.
var answerPatterns = map[string]*regexp.Regexp{
	"jsonl":       regexp.MustCompile(`(?m)^.*?"predicted":"?([-\d.e]+)`),
	"textgrid":    regexp.MustCompile(`text = "(.+)"`),
	"eaf":         regexp.MustCompile(`<ANNOTATION_VALUE>(.+?)<`),
	"audacity":    regexp.MustCompile(`(?m)^[\d.]+\t[\d.]+\t(.+)$`),
	"compare2015": regexp.MustCompile(`(?m)^'?[^@,\n]+,'?(\d)`),
	"eat2018":     regexp.MustCompile(`(?m)^'.*';'(\d)'$`),
}

// answersIn returns the first target's answers, in their order.
func answersIn(t *testing.T, chosen values, output string) (answers []string) {
	for format, pattern := range answerPatterns {
		if chosen.has(format) {
			for _, match := range pattern.FindAllStringSubmatch(output, -1) {
				answers = append(answers, match[1])
			}
			return answers
		}
	}
	for _, cells := range parseRows(t, output) {
		if answer := cells["predicted"] + cells["predicted_label"]; answer != "" {
			answers = append(answers, answer)
		}
	}
	return answers
}

// predictPlanted runs `predict` on new speakers. One recording holds only the second half of their clips.
func predictPlanted(sh shell, model string, chosen values) outcome {
	if !chosen.has("[one recording]", "pipe") {
		return sh.try(commandLine(chosen, "predict", model, newSpeakers(chosen).write(sh.t, sh.dir))...)
	}
	corpus := plantedCorpus{kinds: values{"[segments]"}}
	for _, clip := range newSpeakers(nil).clips[manyTakes/2:] {
		corpus.add(clip.speaker, clip.take)
	}
	corpus.write(sh.t, sh.dir)
	recording := filepath.Join("audio", corpus.clips[0].file)
	if chosen.has("[one recording]") {
		return sh.try(commandLine(chosen, "predict", model, recording)...)
	}
	stream := readFile(sh.t, sh.path(recording))
	if chosen.has("--raw") {
		stream = stream[len(stream)-4*clipSamples*len(corpus.clips):]
	}
	return sh.pipe(stream, commandLine(chosen, "predict", model, "-")...)
}

func TestPairsOfPredict(t *testing.T) {
	table, cache, models := predictTable(t), t.TempDir(), map[string]string{}
	for kind := range plantedModels {
		models[kind] = trainPlanted(t, kind)
	}
	predict := func(sh shell, chosen values) outcome { return predictPlanted(sh, models[chosen[0]], chosen) }
	eachRun(t, table, func(t *testing.T, _ int, chosen values) {
		sh := workbench(t, cache)
		got := predict(sh, chosen)
		require.Zero(t, got.status, got.stderr)
		output := string(readFile(t, sh.path("out")))
		answers := answersIn(t, chosen, output)
		require.NotEmpty(t, answers, output)

		first, second := 0, 1
		if chosen.has("--target side") && !chosen.has("--unit") { // units are in the order of their names
			first, second = 1, 0
		}
		if chosen.has("[one recording]", "pipe") {
			first = second
		}
		// The halves need not have equally many events, so the middle third is not counted.
		var found tally
		for i := range (len(answers) + 2) / 3 {
			for _, right := range []bool{isRight(answers[i], first), isRight(answers[len(answers)-1-i], second)} {
				found.clips++
				if right {
					found.right++
				}
			}
		}
		assert.GreaterOrEqual(t, found.share(), leastFound, "the effect is not found in %v", answers)
	})
	eachRefusal(t, table, predict)
}
