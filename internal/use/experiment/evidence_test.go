package experiment

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/judge/audit"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

// patients has speakers of three clips and one label each, the first of them ill. signal raises a column for those.
func patients(seed uint64, ill, well, width int, signal float32) (c cohort) {
	for i := range 3 * (ill + well) {
		label, values := "well", testenv.Noise(1000*seed+uint64(i), 2*width)
		if i/3 < ill {
			label, values[0] = "ill", values[0]+signal
		}
		c = append(c, subject{fmt.Sprintf("%d.wav", i), fmt.Sprintf("s%d", i/3), label, "", values})
	}
	return c
}

func TestNoiseScoresChanceWithOneLabelASpeaker(t *testing.T) {
	const seeds = 5
	var mean float64
	for seed := range uint64(seeds) {
		headline, _ := headlineOf(t, on(gridOf("X", "ridge"), patients(seed, 5, 5, 1000, 0).write(t)))
		mean += headline.Score.Value / seeds
	}
	assert.InDelta(t, 50, mean, 12)
}

// SOUNDBITE_ROUNDS raises the number of corpora, to measure the level closely.
func TestNoiseIsSeldomAboveChance(t *testing.T) {
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("SOUNDBITE_ROUNDS"), "10"))
	for name, label := range map[string]func(clip int) string{
		"one class a speaker":  func(clip int) string { return fmt.Sprint(clip / 3 % 2) },
		"both classes":         func(clip int) string { return fmt.Sprint(clip % 2) },
		"one number a speaker": func(clip int) string { return fmt.Sprint(clip / 3) },
	} {
		yes := 0
		for seed := range uint64(rounds) {
			c := patients(seed, 10, 10, 30, 0)
			for i := range c {
				c[i].label = label(i)
			}
			r := on(gridOf("X", "ridge"), c.write(t))
			r.Split, r.Regress = "kfold:5", name == "one number a speaker"
			if chance, _ := audit.AboveChance(predictionsOf(t, r)); chance.Above {
				yes++
			}
		}
		t.Logf("%s: %d of %d", name, yes, rounds)
		assert.LessOrEqual(t, yes, 2+rounds/20, name)
	}
}

func TestAFoldsThresholdOwesNothingToItsOwnSpeakers(t *testing.T) {
	thresholds := func(c cohort) []float64 {
		r := on(gridOf("X", "ridge"), c.write(t))
		r.Unit, r.Positive, r.Sensitivity = "speaker", "ILL", 0.8
		tried, err := tryRecipe(t, r)
		require.NoError(t, err)
		require.Equal(t, "s0", tried.task.folds[0].Name)
		return []float64{tried.best(0).threshold(0), tried.best(0).threshold(1)}
	}
	c := patients(1, 6, 6, 4, 3)
	before := thresholds(c)
	after := thresholds(c.with("s0", func(_ int, s *subject) { s.values = testenv.Noise(uint64(len(s.file))+uint64(s.file[0]), 8) }))
	assert.InDelta(t, before[0], after[0], 1e-6)
	assert.NotEqual(t, before[1], after[1])
}

// shortcutsIn checks 48 synthetic bursts of 16 speakers, who are sorted by class. change alters those of one class.
func shortcutsIn(t *testing.T, change func(random *rand.Rand, samples []float32) []float32) []string {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	random, dir := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	manifest := "file,speaker,diagnosis,copy,case,person_id,since,age\n"
	for i := range 48 {
		samples, label, since := testenv.Noise(uint64(i), 16000+random.IntN(3000)), "well", ""
		gain := 0.02 + 0.1*random.Float32()
		for k := range samples {
			samples[k] *= gain
		}
		if i >= 24 {
			samples, label, since = change(random, samples), "ill", "2020"
		}
		testenv.WriteWAV(t, filepath.Join(dir, fmt.Sprint(i, ".wav")), samples)
		manifest += fmt.Sprintf("%d.wav,s%d,%s,%[3]s,%[1]d,%[4]d,%s,%d\n", i, i/3, label, 1000*(i/3), since, 30+i/3*7%40)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest), 0o600))
	c, err := corpus.Load(dir, corpus.Options{Target: "diagnosis", Map: []string{"ill=1", "well=0"}})
	require.NoError(t, err)
	report, err := corpus.Check(t.Context(), c, 1)
	require.NoError(t, err)
	return lists.Map(Shortcuts(c, report.Survey), func(p corpus.Problem) string { return p.Message })
}

func TestShortcutsInTheAudio(t *testing.T) {
	assert.Empty(t, shortcutsIn(t, func(_ *rand.Rand, samples []float32) []float32 { return samples }))

	longer := shortcutsIn(t, func(_ *rand.Rand, samples []float32) []float32 { return append(samples, samples[:8000]...) })
	require.Len(t, longer, 1)
	assert.Contains(t, longer[0], "duration alone gives UAR 100.0%")

	hissing := shortcutsIn(t, func(random *rand.Rand, samples []float32) []float32 {
		return slices.Concat(lists.Map(samples[:8000], func(float32) float32 { return 0.0003 * float32(random.NormFloat64()) }), samples[8000:])
	})
	assert.Contains(t, fmt.Sprint(hissing), "leading silence alone gives UAR 100.0%")
	assert.NotContains(t, fmt.Sprint(hissing), "duration")
}
