package asr

import (
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"codeberg.org/sbinet/npyio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/encoder/glu"
	"soundbite/internal/testenv"
	"soundbite/matrix"
)

// ctc returns an alphabet of the blank _, the boundary |, and the given letters.
func ctc(letters string) encoder.Alphabet {
	return encoder.Alphabet{Tokens: strings.Split("_|"+letters, ""), Boundary: 1}
}

// asg returns an alphabet of the boundary, the given letters and the repeats, with seeded transitions.
func asg(letters string, seed uint64) encoder.Alphabet {
	tokens := strings.Split("|"+letters+"12", "")
	return encoder.Alphabet{Tokens: tokens, Blank: -1, Transitions: testenv.NoiseMatrix(seed, len(tokens), len(tokens))}
}

// saying returns scores that are sure of one token a frame.
func saying(alphabet encoder.Alphabet, path string) matrix.Dense {
	tokens := strings.Split(path, "")
	scores := matrix.New(len(tokens), len(alphabet.Tokens))
	for t, token := range tokens {
		scores.Row(t)[slices.Index(alphabet.Tokens, token)] = 12
	}
	return scores
}

func mustDecoder(t testing.TB, alphabet encoder.Alphabet, options Options) *Decoder {
	t.Helper()
	decoder, err := NewDecoder(alphabet, options)
	require.NoError(t, err)
	return decoder
}

func TestSpelling(t *testing.T) {
	marked := ctc("äß語")
	marked.Tokens = append(marked.Tokens, "<unk>")
	unknown := saying(marked, "ä_ä")
	unknown.Row(1)[5] = 30
	for _, beam := range []int{0, 1, 20} {
		decode := func(alphabet encoder.Alphabet, path string) string {
			return mustDecoder(t, alphabet, Options{Beam: beam}).Decode(saying(alphabet, path)).Text
		}
		assert.Equal(t, "ääß 語", decode(marked, "|_ää_äß||_|語語|"))
		assert.Equal(t, "a1 2", decode(ctc("a12"), "a1|2"), "digits are letters in CTC")
		assert.Equal(t, "abb aaa", decode(asg("ab", 1), "1|aab11|a2|1"))
		assert.Empty(t, decode(marked, "__"))
		assert.Empty(t, decode(marked, ""))
		assert.Equal(t, "ää", mustDecoder(t, marked, Options{Beam: beam}).Decode(unknown).Text)
	}
}

func TestBestPathMatchesWav2letter(t *testing.T) {
	read := func(name string, into any) {
		file, err := os.Open(testenv.Repo("testdata", "wav2letter", "torch7", name))
		require.NoError(t, err)
		defer file.Close()
		require.NoError(t, npyio.Read(file, into))
	}
	network, err := glu.Open(testenv.Repo("testdata", "wav2letter", "torch7", "toy-gpu61.bin"))
	require.NoError(t, err)
	defer network.Close()
	var scores []float32
	var want []int64
	read("modules/61.npy", &scores)
	read("viterbi_path_1based.npy", &want)

	decoder := mustDecoder(t, *network.Info().Alphabet, Options{})
	path, _ := decoder.alphabet.bestPath(matrix.Dense{Rows: len(want), Cols: len(scores) / len(want), Data: scores})
	for frame, token := range want {
		require.EqualValues(t, token-1, path[frame], "frame %d", frame)
	}
}

// everyPath returns the probability of each text, and that of the likeliest path.
func everyPath(a *alphabet, scores matrix.Dense) (texts map[string]float64, best float64) {
	texts = map[string]float64{}
	total, path := 0.0, make([]int, scores.Rows)
	for code := range int(math.Round(math.Pow(float64(scores.Cols), float64(scores.Rows)))) {
		score := 0.0
		for t := range path {
			path[t], code = code%scores.Cols, code/scores.Cols
			if score += float64(scores.Row(t)[path[t]]); a.isASG() && t > 0 {
				score += float64(a.Transitions.Row(path[t])[path[t-1]])
			}
		}
		texts[a.spell(path)] += math.Exp(score)
		total, best = total+math.Exp(score), max(best, math.Exp(score))
	}
	for text := range texts {
		texts[text] /= total
	}
	return texts, best / total
}

func TestSearchesEqualAnExhaustiveOne(t *testing.T) {
	model := readCats(t)
	for seed := range uint64(30) {
		alphabet := []encoder.Alphabet{ctc("cat"), asg("at", seed+100)}[seed%2]
		scores := testenv.NoiseMatrix(seed, 5, len(alphabet.Tokens))
		greedy := mustDecoder(t, alphabet, Options{})
		texts, bestPath := everyPath(greedy.alphabet, scores)
		assert.InDelta(t, math.Log(bestPath), greedy.Decode(scores).LogLikelihood, 1e-9)

		for _, lm := range []*LanguageModel{nil, model} {
			want, top := "", math.Inf(-1)
			for text, probability := range texts {
				score := math.Log(probability)
				if lm != nil {
					score += 0.4*sentenceScore(lm, text, -math.Log(5)) + 1.5*float64(len(strings.Fields(text)))
				}
				if score > top {
					want, top = text, score
				}
			}
			got := mustDecoder(t, alphabet, Options{Beam: 10_000, Threshold: 100, LM: lm, LMWeight: 0.4, WordScore: 1.5}).Decode(scores)
			assert.Equal(t, want, got.Text, "seed %d", seed)
			assert.InDelta(t, math.Log(texts[want]), got.LogLikelihood, 1e-9, "seed %d", seed)
		}
	}
}

// Doubts pile up in a long recording, and must not crowd out the later ones or raise the effort.
func TestLanguageModelSettlesDoubtsThroughoutALongRecording(t *testing.T) {
	alphabet := ctc("ABCKT")
	sentence := saying(alphabet, "A|KAT|BAB|")
	sentence.Row(2)[4] = 11.5 // C
	decoder := mustDecoder(t, alphabet, Options{Beam: 8, LM: readCats(t), LMWeight: 0.2})
	repeated := func(times int) Hypothesis {
		return decoder.Decode(matrix.Stack(slices.Repeat([]matrix.Dense{sentence}, times)...))
	}
	assert.Equal(t, "A KAT BAB", mustDecoder(t, alphabet, Options{Beam: 8}).Decode(sentence).Text)
	assert.Equal(t, strings.TrimSpace(strings.Repeat("A CAT BAB ", 500)), repeated(500).Text)

	decoder = mustDecoder(t, alphabet, Options{Beam: 1000, Threshold: 5})
	assert.InEpsilon(t, 10*repeated(50).Effort, repeated(500).Effort, 0.05)
}

func TestDecoderIsSafeForConcurrentUse(t *testing.T) {
	decoder, scores := mustDecoder(t, ctc("abct"), Options{Beam: 20, LM: readCats(t), LMWeight: 1}), testenv.NoiseMatrix(1, 200, 6)
	want := decoder.Decode(scores)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { assert.Equal(t, want, decoder.Decode(scores)) })
	}
	group.Wait()
}

func TestBadDecodersAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"from 0": {Beam: -1}, "needs a beam": {LM: readCats(t)}, "threshold": {Threshold: math.NaN()},
		"weight": {LMWeight: -1}, "word score": {WordScore: math.Inf(1)}, "can spell none": {Beam: 5, LM: readCats(t)},
	} {
		_, err := NewDecoder(ctc("語"), options)
		assert.ErrorContains(t, err, want)
	}
	_, err := NewDecoder(encoder.Alphabet{Tokens: []string{"|", "a"}, Blank: -1}, Options{})
	assert.ErrorContains(t, err, "no transitions")
}

func TestNormalise(t *testing.T) {
	const latin = "abcdefghijklmnopqrstuvwxyz"
	for _, c := range []struct{ letters, text, want string }{
		{strings.ToUpper(latin) + "'", " It’s a well-known\tfact, No. 7! ", "IT'S A WELL KNOWN FACT NO 7"},
		{latin, "it's Straße, Ü", "its strasse ü"},
		{latin + "äß", "Gefa\u0308ß GRO\u00adẞ", "gefäß groß"},
		{strings.ToUpper(latin) + "Ä", "gefäß", "GEFÄSS"},
		{"ıiklş", "IŞIK İl", "ışık il"},
		{"дан", "«Да», НЕТ", "да нет"},
		{"你好", "你好。", "你好"},
		{"हिंदी", "हिंदी।", "हिंदी"},
	} {
		assert.Equal(t, c.want, mustDecoder(t, ctc(c.letters), Options{}).Normalise(c.text))
	}
}

func TestFeatures(t *testing.T) {
	alphabet := ctc("abct")
	features, err := NewFeatures(alphabet, Options{Threshold: 8})
	require.NoError(t, err)
	assert.Equal(t, []string{"wer", "cer", "ll", "rtf"}, features.Names())

	clear, err := features.Measure(saying(alphabet, "a|bat"), 0.1, "A cat!")
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float32{0.5, 0.2, 0, 50}, clear, 1e-3)
	mumbled, err := features.Measure(testenv.NoiseMatrix(1, 5, 6), 0.1, "A cat!")
	require.NoError(t, err)
	assert.Less(t, mumbled[2], clear[2])
	assert.Greater(t, mumbled[3], clear[3])
	_, err = features.Measure(testenv.NoiseMatrix(1, 5, 6), 0.1, "?")
	assert.ErrorContains(t, err, "asr(ll,rtf)")

	features, err = NewFeatures(alphabet, Options{}, "walltime", "ll")
	require.NoError(t, err)
	values, err := features.Measure(testenv.NoiseMatrix(1, 5, 6), 0.1, "")
	require.NoError(t, err)
	assert.True(t, values[0] > 0 && values[1] < 0)
	_, err = NewFeatures(alphabet, Options{}, "per")
	assert.ErrorContains(t, err, `no feature "per"`)
}

// BenchmarkBeamSearch decodes noise, the worst case: every token is plausible in every frame.
func BenchmarkBeamSearch(b *testing.B) {
	decoder, scores := mustDecoder(b, ctc("abcdefghijklmnopqrstuvwxyz'"), Options{Beam: DefaultBeam}), testenv.NoiseMatrix(1, 1000, 29)
	for b.Loop() {
		decoder.Decode(scores)
	}
}
