package asr

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
)

// confusedCorpus is synthetic. Its recogniser hears b as c in one condition, and a as t in another,
// though its hidden frames tell each condition's tokens apart.
func confusedCorpus() (clips []Utterance) {
	const width = 256
	alphabet, random := ctc("abct"), rand.New(rand.NewPCG(1, 1))
	confusions := []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("b", "c"), strings.NewReplacer("a", "t")}
	for i := range 8 * 3 * 4 {
		speaker, condition := i%8, i%3
		words := shuffled([]string{"bat", "cab", "cat", "tab"}, random)
		path := strings.Join(strings.Split(strings.Join(words, "|"), ""), "_")
		scores, hidden := saying(alphabet, confusions[condition].Replace(path)), testenv.NoiseMatrix(uint64(i), len(path), width)
		for t, token := range strings.Split(path, "") {
			sound := slices.Index(alphabet.Tokens, token)
			scores.Row(t)[sound] += 11.7
			for j, value := range testenv.NoiseMatrix(uint64(1000+10*condition+sound), 1, width).Data {
				hidden.Row(t)[j] += 3 * value
			}
		}
		clips = append(clips, Utterance{
			Name: fmt.Sprint("clip", i), Speaker: fmt.Sprint(speaker), Condition: []string{"quiet", "=b", "a\x1b"}[condition],
			Text: strings.ToUpper(strings.Join(words, ", ")), Hidden: loading(hidden), Scores: loading(scores),
		})
	}
	return clips
}

func loading(frames matrix.Dense) func() (matrix.Dense, error) {
	return func() (matrix.Dense, error) { return frames, nil }
}

func TestAdaptationMendsItsOwnCondition(t *testing.T) {
	result, err := AdaptByCondition(t.Context(), tensors.Runtime(t), ctc("abct"), confusedCorpus(), AdaptOptions{TestSpeakers: []string{"7", "2"}, Epochs: 10})
	require.NoError(t, err)
	var csv, printed strings.Builder
	require.NoError(t, errors.Join(result.WriteCSV(&csv), result.Print(&printed)))
	assert.Equal(t, "training,clips,'=b,a\x1b,quiet,(all)\n"+
		"(unadapted),0,75.00,100.00,0.00,58.33\n"+
		"'=b,24,0.00,100.00,0.00,33.33\n"+
		"a\x1b,24,75.00,0.00,0.00,25.00\n"+
		"quiet,24,75.00,100.00,0.00,58.33\n"+
		"(all),72,0.00,0.00,0.00,0.00\n", csv.String())
	assert.Contains(t, printed.String(), "96 words of the held-out speakers 2, 7")
	assert.NotContains(t, printed.String(), "\x1b")
}

func TestTestSpeakersAreDrawnBySeedAndNeverTrainedOn(t *testing.T) {
	decoder, clips := mustDecoder(t, ctc("abct"), Options{}), confusedCorpus()
	drawn := map[string]bool{}
	for seed := range uint64(8) {
		s, err := newStudy(decoder, clips, AdaptOptions{Seed: seed})
		require.NoError(t, err)
		slices.Reverse(clips)
		reversed, err := newStudy(decoder, clips, AdaptOptions{Seed: seed})
		require.NoError(t, err)
		assert.True(t, slices.EqualFunc(s.training, reversed.training, func(a, b Utterance) bool { return a.Name == b.Name }))

		held := distinct(s.test, speakerOf)
		require.Len(t, held, 1)
		assert.NotContains(t, distinct(s.training, speakerOf), held[0])
		drawn[held[0]] = true
	}
	assert.Greater(t, len(drawn), 2)
}

func TestBadStudiesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func([]Utterance, *AdaptOptions) []Utterance{
		"none would be left": func(clips []Utterance, _ *AdaptOptions) []Utterance { return clips[:1] },
		`"9" has no clips`:   func(clips []Utterance, o *AdaptOptions) []Utterance { o.TestSpeakers = []string{"9"}; return clips },
		"clip3: adaptation":  func(clips []Utterance, _ *AdaptOptions) []Utterance { clips[3].Text = "?"; return clips },
		"clip3 has 2 hidden": func(clips []Utterance, _ *AdaptOptions) []Utterance {
			clips[3].Hidden = loading(matrix.New(2, 256))
			return clips
		},
		"disk": func(clips []Utterance, _ *AdaptOptions) []Utterance {
			clips[3].Scores = func() (matrix.Dense, error) { return matrix.Dense{}, errors.New("disk") }
			return clips
		},
	} {
		options := AdaptOptions{Epochs: 1}
		clips := spoil(confusedCorpus(), &options)
		_, err := AdaptByCondition(t.Context(), tensors.Runtime(t), ctc("abct"), clips, options)
		assert.ErrorContains(t, err, want)
	}
	_, err := AdaptByCondition(t.Context(), tensors.Runtime(t), asg("ab", 1), nil, AdaptOptions{})
	assert.ErrorContains(t, err, "only a CTC recogniser")
}

func TestTargetsKeepTheRecognisersHabitAtTheEnds(t *testing.T) {
	tokens := ctc("ab")
	alphabet := mustDecoder(t, tokens, Options{}).alphabet
	for heard, want := range map[string][]int{"a|b": {2, 1, 3}, "a|b|_": {2, 1, 3, 1}, "_|b": {1, 2, 1, 3}, "_": {2, 1, 3}} {
		assert.Equal(t, want, alphabet.target("a 7 b", saying(tokens, heard)), heard)
	}
}
