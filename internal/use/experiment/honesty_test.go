package experiment

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/testenv"
)

const tinyNetwork = "rnn2(units=4,epochs=2)"

// everyKind covers each way in which a system can learn or choose.
var everyKind = []recipe.Recipe{
	gridOf("X", "ridge,svm,smo,pls"),
	gridOf("select(X,2),boaw(X,8),l2(power(fisher(X,components=2,dims=3)))", "ridge"),
	gridOf("vote(X,select(X,3),cbp(X,X,16))", "ridge"),
	gridOf("cbp(X,X,16)", tinyNetwork),
	gridOf("select(X,3)", "svr(c=list(0.1,1))"),
}

func forEveryKind(t *testing.T, check func(t *testing.T, r recipe.Recipe)) {
	for i, r := range everyKind {
		t.Run(fmt.Sprint(i, r.Classifier), func(t *testing.T) { check(t, r) })
	}
}

func TestAHeldOutSpeakersLabelsAndOtherClipsChangeNoPrediction(t *testing.T) {
	original := newCohort(4, 8, 1)
	changed := original.with("s0", func(i int, s *subject) {
		s.label = fmt.Sprint((i + 1) % cohortClasses)
		if i > 0 {
			s.values = testenv.Noise(uint64(1000+i), len(s.values))
			s.values[0] = 1000
		}
	})
	before, after := original.write(t), changed.write(t)
	forEveryKind(t, func(t *testing.T, r recipe.Recipe) {
		want, got := answersOf(predictionsOf(t, on(r, before)), nil), answersOf(predictionsOf(t, on(r, after)), nil)
		assert.Equal(t, want["0.wav"], got["0.wav"])
		assert.NotEqual(t, want["12.wav"], got["12.wav"], "the change must reach the folds that train on it")
	})
}

func TestTheTestPartitionChangesNoOtherPrediction(t *testing.T) {
	c := newCohort(4, 8, 1)
	with, without := c.in("test", "s3").write(t), c[:36].write(t)
	forEveryKind(t, func(t *testing.T, r recipe.Recipe) {
		want := answersOf(predictionsOf(t, on(r, without)), nil)
		r.Split = "partition"
		assert.Equal(t, want, answersOf(predictionsOf(t, on(r, with)), func(p prediction.Row) bool { return p.Speaker != "s3" }))
	})
}

func TestRowOrderAndThreadsChangeNothing(t *testing.T) {
	c := newCohort(3, 8, 1)
	forwards := c.write(t)
	slices.Reverse(c)
	backwards := c.write(t)
	forEveryKind(t, func(t *testing.T, r recipe.Recipe) {
		r.Threads = 1
		want := predictionsOf(t, on(r, forwards))
		r.Threads = 3
		got := predictionsOf(t, on(r, backwards))
		assert.Equal(t, answersOf(want, nil), answersOf(got, nil))
		assert.Equal(t, "35.wav", got.Rows[0].File, "rows keep the manifest's order")
	})
}

func TestPureNoiseStaysAtChance(t *testing.T) {
	dir := newCohort(8, 5000, 0).write(t)
	r := on(gridOf("X,select(X,20),boaw(X,16),l2(power(fisher(X,components=2,dims=4)))", "ridge"), dir)
	r.Split, r.InnerFolds = "kfold:2", 2
	tried, err := tryRecipe(t, r)
	require.NoError(t, err)
	const threeDeviations = 15 // of the UAR of 96 guesses among three classes
	headline, members, _ := scoreSystems(tried, nil)
	require.Len(t, members, 4)
	for _, system := range append(members, headline) {
		assert.InDelta(t, 100.0/cohortClasses, system.Score.Value, threeDeviations, system.Name)
	}
}

func TestEachFoldChoosesWhatAnEvaluationWithoutItsSpeakerScoresBest(t *testing.T) {
	c := newCohort(4, 30, 0.5)
	candidates := []string{"ridge(alpha=100)", "ridge(alpha=0.001)", "smo(c=1)", "pls(components=1)"}
	r := gridOf("X", "")
	r.Classifier, r.InnerFolds = candidates, 3
	dir := c.write(t)
	selected := predictionsOf(t, on(r, dir))
	for speaker := range 4 {
		fold, others := fmt.Sprint("s", speaker), slices.Delete(slices.Clone(c), 12*speaker, 12*speaker+12).write(t)
		best, highest := "", -1.0
		for _, candidate := range candidates {
			if summary, _ := headlineOf(t, on(gridOf("X", candidate), others)); summary.Score.Value > highest {
				best, highest = candidate, summary.Score.Value
			}
		}
		assert.Equal(t, answersOf(predictionsOf(t, on(gridOf("X", best), dir)), inFold(fold)), answersOf(selected, inFold(fold)))
	}
}

func TestEachSeedIsTheRunWithThatSeed(t *testing.T) {
	r := on(gridOf("cbp(X,X,8)", tinyNetwork), newCohort(3, 8, 2).write(t))
	r.Seed, r.Seeds = 5, 2
	tried, err := tryRecipe(t, r)
	require.NoError(t, err)
	first, second := tried.best(0).predictions(dataset.Recorded), tried.best(1).predictions(dataset.Recorded)
	assert.NotEqual(t, answersOf(first, nil), answersOf(second, nil))

	both, _, _ := scoreSystems(tried, nil)
	r.Seed, r.Seeds = 6, 0
	alone, predictions := headlineOf(t, r)
	assert.Equal(t, answersOf(second, nil), answersOf(predictions, nil))
	assert.Equal(t, []float64{both.Score.Value, alone.Score.Value}, both.Seeds)
}

func TestAdaptationRemovesASpeakersOffsetWithoutReadingLabels(t *testing.T) {
	c := newCohort(4, 8, 3)
	for i, s := range c {
		offset := testenv.Noise(uint64(500+i/12), 8)
		for j := range s.values {
			s.values[j] += 20 * offset[j%8]
		}
	}
	dir, relabelled := c.write(t), c.with("s0", func(i int, s *subject) { s.label = fmt.Sprint((i + 1) % cohortClasses) }).write(t)
	r := gridOf("X", "ridge")
	plain, _ := headlineOf(t, on(r, dir))
	assert.Less(t, plain.Score.Value, 70.0)
	r.Adapt = "speaker"
	adapted, predictions := headlineOf(t, on(r, dir))
	assert.Greater(t, adapted.Score.Value, 90.0)
	assert.Equal(t, answersOf(predictions, inFold("s0")), answersOf(predictionsOf(t, on(r, relabelled)), inFold("s0")))
}

func TestAVoteAveragesItsMembersScores(t *testing.T) {
	dir := newCohort(3, 8, 1).write(t)
	scores := func(features string) []float64 {
		r := on(gridOf(features, "ridge(alpha=1)"), dir)
		r.RawScores = true
		return predictionsOf(t, r).Rows[0].Scores
	}
	a, b, vote := scores("X"), scores("power(X)"), scores("vote(X,power(X))")
	for class := range cohortClasses {
		assert.InDelta(t, (a[class]+b[class])/2, vote[class], 1e-9)
	}
}
