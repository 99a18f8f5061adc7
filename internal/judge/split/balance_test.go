package split

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// speakersOf makes a speaker of each word, and a clip of each of its letters, which is the label.
func speakersOf(words string) (clips []corpus.Clip) {
	for speaker, word := range strings.Fields(words) {
		for _, label := range word {
			clips = append(clips, corpus.Clip{Speaker: fmt.Sprintf("%03d", speaker), Label: string(label)})
		}
	}
	return clips
}

func TestEveryTrainingSetHasTheSameClassCounts(t *testing.T) {
	for _, words := range []string{
		strings.Repeat("aa bb ", 5),
		strings.Repeat("aa aa aa bb ", 4) + "aa",
		strings.Repeat("a bbbbbb aaaa b cc ", 4),
		strings.Repeat("aaaaaaaabb bbbbbbbbaa aaaaaaaabb ", 4),
	} {
		clips := speakersOf(words)
		requireAlike := func(folds []Fold) {
			mixes := lists.Map(folds, func(fold Fold) string {
				counts := map[string]int{}
				for _, clip := range lists.Pick(clips, fold.Train) {
					counts[clip.Label]++
				}
				return fmt.Sprint(counts)
			})
			require.Len(t, lists.Distinct(mixes), 1, words)
		}
		for _, split := range []string{"loso", "kfold:3", "kfold:4"} {
			folds, err := divide(split, clips)
			require.NoError(t, err)
			requireAlike(folds)
			for _, fold := range folds {
				requireAlike(fold.Inner())
				assert.Greater(t, len(fold.Train), len(clips)/3)
			}
		}
	}
}

func TestSpeakersWithMuchTheSameLabelsAreAllTrainedOn(t *testing.T) {
	clips := speakersOf("aabbcc aaabbc abbcc aabb aabbccc")
	folds, err := divide("kfold:2", clips)
	require.NoError(t, err)
	assert.Equal(t, folds[0].Train, folds[1].Test)
	assert.Equal(t, folds[1].Train, folds[0].Test)
	assert.Len(t, folds[0].Test, 6+5+7)
}

func TestFoldsAreSeldomBalancedByChance(t *testing.T) {
	const corpora = 400
	random, balanced := rand.New(rand.NewPCG(2, 0)), map[Balance]int{}
	for range corpora {
		var clips []corpus.Clip
		for clip := range 10 * 9 {
			clips = append(clips, corpus.Clip{Speaker: strconv.Itoa(clip / 9), Label: strconv.Itoa(random.IntN(7))})
		}
		for _, balance := range []Balance{"", Eager, Never} {
			folds, err := Split{Kind: LOSO, Balance: balance}.Divide(clips)
			require.NoError(t, err)
			if slices.ContainsFunc(folds, func(fold Fold) bool { return fold.Dropped > 0 }) {
				balanced[balance]++
			}
		}
	}
	assert.LessOrEqual(t, balanced[""], corpora/40)
	assert.Greater(t, balanced[Eager], corpora/3)
	assert.Zero(t, balanced[Never])
}

// Luck puts a tenth of the variance between speakers with nine clips. These have a sixth, which is significant.
func TestASlightLeanOfFewClipsIsNotBalanced(t *testing.T) {
	clips := speakersOf(strings.Repeat("aaaaabbcd bbbbbccda cccccddab dddddaabc ", 12))
	for balance, want := range map[Balance]bool{"": false, Eager: true} {
		folds, err := Split{Kind: LOSO, Balance: balance}.Divide(clips)
		require.NoError(t, err)
		assert.Equal(t, want, slices.ContainsFunc(folds, func(fold Fold) bool { return fold.Dropped > 0 }), balance)
	}
}

func TestAClassThatOneSpeakerHoldsIsStillTrainedOn(t *testing.T) {
	folds, err := divide("loso", speakersOf("a a b b c"))
	require.NoError(t, err)
	assert.Equal(t, "000[1 3 4] [0]", describe(folds[0]))
}

func TestPredictingTheTrainingMeanOfNumbersScoresAboutZero(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, draw := range map[string]func() float64{"normal": random.NormFloat64, "skewed": random.ExpFloat64} {
		for _, split := range []Split{{Kind: LOSO, Numeric: true}, {Kind: KFold, Folds: 5, Numeric: true}} {
			var concordances []float64
			for range 50 {
				clips, truth, predicted := make([]corpus.Clip, 10), make([]float64, 10), make([]float64, 10)
				for i := range clips {
					truth[i] = draw()
					clips[i] = corpus.Clip{Speaker: strconv.Itoa(i), Label: fmt.Sprint(truth[i])}
				}
				folds, err := split.Divide(clips)
				require.NoError(t, err)
				for _, fold := range folds {
					for _, row := range fold.Test {
						predicted[row] = stat.Mean(lists.Pick(truth, fold.Train), nil)
					}
				}
				concordances = append(concordances, stats.Regress(truth, predicted).Concordance)
			}
			// Unbalanced folds give -0.22.
			assert.InDelta(t, 0, stat.Mean(concordances, nil), 0.05, "%s, %s", name, split.Kind)
			t.Log(name, split.Kind, stat.Mean(concordances, nil))
		}
	}
}

func TestTheDefaultSplitHasFewFoldsForManySpeakers(t *testing.T) {
	assert.Equal(t, "loso", Default(speakersOf(strings.Repeat("a b ", 50))).String())
	assert.Equal(t, "kfold:10", Default(speakersOf(strings.Repeat("a b ", 51))).String())
}
