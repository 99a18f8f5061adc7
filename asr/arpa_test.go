package asr

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

//go:embed testdata/cats.arpa
var cats string

func readCats(t testing.TB) *LanguageModel {
	t.Helper()
	model, err := ReadARPA("testdata/cats.arpa")
	require.NoError(t, err)
	return model
}

// sentenceScore returns a sentence's log probability, with that of each letter of an unknown word.
func sentenceScore(model *LanguageModel, sentence string, letter float64) (total float64) {
	context := model.start
	for _, word := range append(strings.Fields(sentence), "</s>") {
		probability, next := model.score(context, cmp.Or(model.words[word], model.unknown))
		if total, context = total+probability, next; model.words[word] == 0 {
			total += letter * float64(len(word))
		}
	}
	return total
}

func TestBackOff(t *testing.T) {
	for sentence, base10 := range map[string]float64{
		"":            -0.5 - 1,
		"a cat":       -0.2 - 0.05 + (-0.15 - 0.1),
		"a bat":       -0.2 + (-0.25 - 0.9) - 1,
		"a cat tab":   -0.2 - 0.05 - 0.7 + (-0.1 - 1), // "cat tab" is not listed
		"a cat a cat": -0.2 - 0.05 + (-0.15 - 0.4) + (-0.35 - 0.3) + (-0.15 - 0.1),
		"a dog":       -0.2 + (-0.25 - 0.3 - 3) - 1,
	} {
		assert.InDelta(t, base10*math.Ln10, sentenceScore(readCats(t), sentence, 0), 1e-5, sentence)
	}
}

func TestARPAAsToolkitsWriteIt(t *testing.T) {
	_, body, _ := strings.Cut(cats, "\n\n")
	for name, text := range map[string]string{
		"Windows": "\ufeff" + strings.ReplaceAll(body, "\n", "\r\n"),
		"spaces":  strings.NewReplacer("\t", " ", "=", " =  ").Replace(cats),
		"capital": strings.NewReplacer("<unk>", "<UNK>", "-99", "-inf").Replace(cats),
	} {
		model, err := parseARPA(strings.NewReader(text), name)
		require.NoError(t, err)
		assert.Equal(t, sentenceScore(readCats(t), "a cat dog", 0), sentenceScore(model, "a cat dog", 0), name)
		assert.NotEqual(t, readCats(t).Checksum, model.Checksum)
	}
}

func TestGzippedARPA(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(cats))
	require.NoError(t, cmp.Or(err, writer.Close()))
	path := filepath.Join(t.TempDir(), "cats.arpa.gz")
	require.NoError(t, os.WriteFile(path, packed.Bytes(), 0o600))
	model, err := ReadARPA(path)
	require.NoError(t, err)
	assert.Equal(t, readCats(t).Checksum, model.Checksum)

	require.NoError(t, os.Truncate(path, int64(packed.Len()-3)))
	_, err = ReadARPA(path)
	assert.ErrorContains(t, err, "unexpected EOF")
}

func TestDamagedARPAIsRefusedByLine(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`\data\`, "mmap lm", `no \data\ line`},
		{"2=5", "2=99999999999", "lm:5: the model is past the limits"},
		{"2=5", "3=5", "lm:5: expected ngram 2=COUNT"},
		{"2=5", "2=6", "lm:25: expected 2-gram 6 of 6"},
		{"2=5", "2=4", `lm:23: expected \3-grams:`},
		{"-1.5", "NaN", "lm:15: expected 1-gram 7 of 8"},
		{"a bat", "a dog", `lm:21: the word "dog" is not among the 1-grams`},
		{"a bat", "a cat", `lm:21: "a cat" is listed twice`},
		{"a cat tab", "tab cat a", `lm:27: the context "tab cat" is not among the 2-grams`},
		{"CAB", strings.Repeat("x", 2000), "lm:13: a word is past the limit"},
		{"CAB", strings.Repeat("x", 100_000), "too long"},
		{`\end\`, "", "unexpected EOF"},
	} {
		_, err := parseARPA(strings.NewReader(strings.Replace(cats, c.old, c.new, 1)), "lm")
		assert.ErrorContains(t, err, c.want)
	}
}

// parseAndDecode checks that a model that is accepted can be used.
func parseAndDecode(t *testing.T, data []byte) {
	model, err := parseARPA(bytes.NewReader(data), "lm")
	if err != nil {
		return
	}
	if decoder, err := NewDecoder(ctc("abct"), Options{Beam: 4, LM: model, LMWeight: 1}); err == nil {
		assert.Negative(t, decoder.Decode(testenv.NoiseMatrix(1, 20, 6)).LogLikelihood)
	}
}

func TestMutatedARPA(t *testing.T) {
	testenv.Mutate(t, []byte(cats), 5000, func(data []byte) { parseAndDecode(t, data) })
}

func FuzzARPA(f *testing.F) {
	f.Add([]byte(cats))
	f.Fuzz(parseAndDecode)
}
