package wav2vec2

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"soundbite/encoder"
	check "soundbite/encoder/transformer/transformertest"
	"soundbite/internal/testenv"
	"soundbite/matrix"
	"soundbite/torch"
)

const base = "testdata/base"

func opener(dir string) check.Opener {
	return func() (encoder.Encoder, error) { return Open(dir) }
}

func describe(t *testing.T, dir string) encoder.Info {
	e, err := Open(dir)
	require.NoError(t, err)
	require.NoError(t, e.Close())
	return e.Info()
}

func TestEveryLayoutMatchesTransformers(t *testing.T) {
	for _, name := range []string{"base", "xls-r", "hubert", "wavlm", "wavlm-large"} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("testdata", name)
			check.AssertMatches(t, dir+".npz", check.Alone(t, opener(dir), check.Speech(t)))
			check.Conform(t, opener(dir))
		})
	}
}

func TestRealModelMatchesTransformers(t *testing.T) {
	dir := check.Download(t, "facebook/wav2vec2-base-960h")
	check.AssertMatches(t, "testdata/wav2vec2-base-960h.npz", check.Alone(t, opener(dir), check.Speech(t)))
	alphabet := describe(t, dir).Alphabet
	assert.Equal(t, []string{"<pad>", "|"}, []string{alphabet.Tokens[alphabet.Blank], alphabet.Tokens[alphabet.Boundary]})
}

func TestInt8OfARealModelIsTheSameInAnyBatch(t *testing.T) {
	check.CheckInt8Alone(t, opener(check.Download(t, "facebook/wav2vec2-base-960h")))
}

func TestInfo(t *testing.T) {
	info := describe(t, "testdata/xls-r")
	assert.Equal(t, 400, info.MinSamples)
	assert.Equal(t, encoder.Tap{Name: "block0", Width: 16, Step: 20 * time.Millisecond, Window: 40 * time.Second}, info.Taps[0])
	assert.Equal(t, &encoder.Alphabet{
		Tokens: []string{"a", "ß", "|", "[UNK]", "[PAD]", "<unk>", "<unk>"}, Boundary: 2, Blank: 4,
	}, info.Alphabet)
	assert.Nil(t, describe(t, "testdata/hubert").Alphabet)
}

func TestVocabularyMakesARecogniser(t *testing.T) {
	dir := check.Edited(t, base, "vocab.json", "", "")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tokenizer_config.json"), []byte(`{"word_delimiter_token": {"content": "a"}}`), 0o600))
	assert.Equal(t, 0, describe(t, dir).Alphabet.Boundary)

	require.NoError(t, os.Remove(filepath.Join(dir, "vocab.json")))
	info := describe(t, dir)
	assert.Nil(t, info.Alphabet)
	assert.Len(t, info.Taps, 3)
}

func TestChecksumFollowsContentAndSettings(t *testing.T) {
	original := describe(t, base).Checksum
	assert.Equal(t, original, describe(t, check.Edited(t, base, "config.json", `"layerdrop": 0.1`, `"layerdrop": 0.2`)).Checksum)

	file, err := os.ReadFile(filepath.Join(base, "model.safetensors"))
	require.NoError(t, err)
	middle := string(file[len(file)*3/4:][:8])
	assert.NotEqual(t, original, describe(t, check.Edited(t, base, "model.safetensors", middle, strings.Repeat("\x00", 8))).Checksum)

	raw := check.Edited(t, base, "preprocessor_config.json", `"do_normalize": true`, `"do_normalize": false`)
	assert.NotEqual(t, original, describe(t, raw).Checksum)
}

func TestTheProcessorFileWinsExceptForAModelTrainedOtherwise(t *testing.T) {
	torn := check.Edited(t, base, "config.json", "{", "{")
	require.NoError(t, os.WriteFile(filepath.Join(torn, "processor_config.json"), []byte(`{"feature_extractor": {"do_normalize": false}}`), 0o600))
	frames := func(dir string, trainedOn ...string) any {
		batch := encoder.Batch{Clips: [][]float32{check.Speech(t)}, Taps: []string{"block1"}}
		return check.Encode(t, func() (encoder.Encoder, error) { return Open(dir, trainedOn...) }, torch.Full, batch)
	}
	raw := frames(check.Edited(t, base, "preprocessor_config.json", `"do_normalize": true`, `"do_normalize": false`))
	assert.NotEqual(t, raw, frames(base))
	assert.Equal(t, raw, frames(torn))
	assert.Equal(t, raw, frames(torn, "another"))
	assert.Equal(t, frames(base), frames(torn, describe(t, base).Checksum))
}

func TestFaultyFoldersAreRefused(t *testing.T) {
	for _, fault := range []struct{ file, old, replacement, message string }{
		{"model.safetensors", "original1", "original9", "lacks the tensor wav2vec2.encoder.pos_conv_embed.conv.parametrizations.weight.original1"},
		{"config.json", `"num_hidden_layers": 2`, `"num_hidden_layers": 3`, "lacks the tensor wav2vec2.encoder.layers.2."},
		{"config.json", `"intermediate_size": 24`, `"intermediate_size": 25`, "has shape [24 16], but config.json calls for [25 16]"},
		{"config.json", `"num_hidden_layers": 2`, `"num_hidden_layers": 2000000000`, "not 1 to 256"},
		{"config.json", `"num_attention_heads": 2`, `"num_attention_heads": 0`, "heads must divide"},
		{"config.json", "\"conv_dim\": [\n    8", `"conv_dim": [900000000`, "values for each sample"},
		{"config.json", `"hidden_act": "gelu"`, `"hidden_act": "relu"`, "only gelu"},
		{"config.json", `"model_type": "wav2vec2"`, `"model_type": "bert"`, `model_type is "bert"`},
		{"config.json", `"adapter_attn_dim": null`, `"adapter_attn_dim": 16`, "adapter_attn_dim"},
		{"config.json", `"pad_token_id": 4`, `"pad_token_id": 7`, "pad_token_id 7"},
		{"preprocessor_config.json", "16000", "8000", "8000 Hz"},
		{"vocab.json", "{", "[", "vocab.json"},
	} {
		_, err := Open(check.Edited(t, base, fault.file, fault.old, fault.replacement))
		assert.ErrorContains(t, err, fault.message)
	}
}

func TestDamagedConfigNeverPanics(t *testing.T) {
	dir := check.Edited(t, "testdata/wavlm-large", "config.json", "", "")
	path := filepath.Join(dir, "config.json")
	valid, err := os.ReadFile(path)
	require.NoError(t, err)
	testenv.Mutate(t, valid, 1000, func(data []byte) {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		if e, err := Open(dir); err == nil {
			assert.NoError(t, e.Close())
		}
	})
}

func TestWindowsCoverAnyClipOnce(t *testing.T) {
	front, audio := &frontEnd{config: config{Kernels: []int{400}, Strides: []int{320}}}, make([]float32, 10*windowSamples)
	rapid.Check(t, func(t *rapid.T) {
		clip := audio[:rapid.OneOf(rapid.IntRange(400, len(audio)), rapid.IntRange(windowSamples, len(audio))).Draw(t, "samples")]
		next := 0
		for _, window := range front.Cut(clip, false) {
			assert.Equal(t, next, window.First)
			assert.LessOrEqual(t, len(window.Samples), windowSamples)
			assert.Equal(t, front.Frames(len(window.Samples), false), window.Rows)
			assert.Equal(t, cap(clip)-320*(window.First-window.Skipped), cap(window.Samples), "the window's first sample")
			next += window.Kept
		}
		assert.Equal(t, front.Frames(len(clip), false), next)
	})
}

func TestLongClipIsSeenInWindowsWithContext(t *testing.T) {
	clip := testenv.Noise(3, 50*encoder.SampleRate+80)
	whole := check.Alone(t, opener(base), clip, "block2")["block2"]
	second := check.Alone(t, opener(base), clip[23*encoder.SampleRate:], "block2")["block2"]
	check.AssertClose(t, map[string]matrix.Dense{"": second.Slice(100, 1350)}, map[string]matrix.Dense{"": whole.Slice(1250, 2500)}, check.Tolerance)
}
