package whisper

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	check "soundbite/encoder/transformer/transformertest"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

const small = "testdata/small"

var forms = map[string]Form{"padded": Padded, "trimmed": Trimmed}

func opener(dir string, form Form) check.Opener {
	return func() (encoder.Encoder, error) { return Open(dir, form, "") }
}

func TestBothFormsMatchTransformers(t *testing.T) {
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			check.AssertMatches(t, small+"-"+name+".npz", check.Alone(t, opener(small, form), check.Speech(t)))
			check.Conform(t, opener(small, form))
		})
	}
}

func TestKeptPaddingMatchesTransformers(t *testing.T) {
	batch := encoder.Batch{Clips: [][]float32{check.Speech(t)}, KeepPadding: true}
	check.AssertMatches(t, small+"-kept.npz", check.Encode(t, opener(small, Padded), torch.Full, batch)[0])
	check.AssertMatches(t, small+"-trimmed.npz", check.Encode(t, opener(small, Trimmed), torch.Full, batch)[0])
}

func TestRealModelMatchesTransformers(t *testing.T) {
	dir := check.Download(t, "openai/whisper-tiny")
	for name, form := range forms {
		check.AssertMatches(t, "testdata/whisper-tiny-"+name+".npz", check.Alone(t, opener(dir, form), check.Speech(t)))
	}
}

func TestStoredPaddingIsNearTheRealOne(t *testing.T) {
	dir, speech := check.Download(t, "openai/whisper-tiny"), check.Speech(t)
	padded := check.Alone(t, opener(dir, Padded), speech)
	check.AssertClose(t, padded, check.Alone(t, opener(dir, Stored), speech), 0.15)
	long := slices.Repeat(speech, 20)[:12*encoder.SampleRate]
	check.AssertClose(t, check.Alone(t, opener(dir, Padded), long), check.Alone(t, opener(dir, Stored), long), 0.1)
	assert.Greater(t, testenv.RelativeError(padded["block4"].Data, check.Alone(t, opener(dir, Trimmed), speech)["block4"].Data), 0.3)
}

func TestStoredPaddingIsTheSameFromTheCache(t *testing.T) {
	check.Conform(t, opener(small, Stored))
	dir, clip := t.TempDir(), check.Speech(t)[:4000]
	open := func() (encoder.Encoder, error) { return Open(small, Stored, dir) }
	want := check.Alone(t, opener(small, Stored), clip)
	check.Encode(t, open, torch.Int8, encoder.Batch{Clips: [][]float32{clip}})
	kept, err := filepath.Glob(filepath.Join(dir, "*", "*", "block*"))
	require.NoError(t, err)
	require.Len(t, kept, 2)
	assert.Equal(t, want, check.Alone(t, open, clip))
	require.NoError(t, os.WriteFile(kept[1], []byte("damaged"), 0o600))
	assert.Equal(t, want, check.Alone(t, open, clip))
}

func TestHalvedFramesAreNearTheMeansOfPairs(t *testing.T) {
	check.Conform(t, opener(small, Halved))
	dir, speech := check.Download(t, "openai/whisper-tiny"), check.Speech(t)[:51*frameSamples]
	whole, halved := check.Alone(t, opener(dir, Stored), speech), check.Alone(t, opener(dir, Halved), speech)
	assert.Equal(t, whole["block0"], halved["block0"])
	for tap, tolerance := range map[string]float64{"block1": 1e-6, "block2": 0.3} {
		require.Equal(t, 26, halved[tap].Rows)
		var means []float64
		for row := range 25 {
			means = append(means, matrix.Measure(whole[tap].Slice(2*row, 2*row+2)).Mean...)
		}
		want := lists.Map(means, func(mean float64) float32 { return float32(mean) })
		assert.Less(t, testenv.RelativeError(want, halved[tap].Slice(0, 25).Data), tolerance, tap)
	}
}

func TestAFullWindowHasNoPadding(t *testing.T) {
	clip := check.Speech(t)[:50*frameSamples]
	check.AssertClose(t, check.Alone(t, opener(small, Padded), clip), check.Alone(t, opener(small, Stored), clip), check.Tolerance)
}

func TestOnlyRealFramesAreGivenAndNothingIsCut(t *testing.T) {
	dir := check.Download(t, "openai/whisper-tiny")
	long := testenv.Noise(1, 31*encoder.SampleRate)
	batch := encoder.Batch{Clips: [][]float32{long, long[30*encoder.SampleRate:]}, Taps: []string{"block1"}}
	for _, form := range forms {
		clips := check.Encode(t, opener(dir, form), torch.Full, batch)
		whole, lastSecond := clips[0]["block1"], clips[1]["block1"]
		require.Equal(t, []int{1550, 50}, []int{whole.Rows, lastSecond.Rows})
		assert.Less(t, testenv.RelativeError(lastSecond.Data, whole.Slice(1500, 1550).Data), check.Tolerance)
	}
}

func TestFormsHaveTheirOwnChecksums(t *testing.T) {
	checksums := map[string]bool{}
	for _, form := range append(Suffixes, Stored) {
		e, err := Open(small, form, "")
		require.NoError(t, err)
		checksums[e.Info().Checksum] = true
		require.NoError(t, e.Close())
	}
	assert.Len(t, checksums, 4)
}

func TestFaultyFoldersAreRefused(t *testing.T) {
	for _, fault := range []struct{ file, old, replacement, message string }{
		{"model.safetensors", "encoder.conv2.bias", "encoder.conv3.bias", "lacks the tensor encoder.conv2.bias"},
		{"config.json", `"num_mel_bins": 128`, `"num_mel_bins": 80`, "has shape [16 128 3], but config.json calls for [16 80 3]"},
		{"config.json", `"max_source_positions": 50`, `"max_source_positions": 0`, "0 positions"},
		{"config.json", `"model_type": "whisper"`, `"model_type": "bert"`, `model_type is "bert"`},
		{"preprocessor_config.json", `"hop_length": 160`, `"hop_length": 80`, "Hop:80"},
	} {
		_, err := Open(check.Edited(t, small, fault.file, fault.old, fault.replacement), Padded, "")
		assert.ErrorContains(t, err, fault.message)
	}
}

func TestInt8OfARealModelIsTheSameInAnyBatch(t *testing.T) {
	check.CheckInt8Alone(t, opener(check.Download(t, "openai/whisper-tiny"), Trimmed))
}

func TestAGPUMakesOneFFTPlanAndMasksNoFullWindow(t *testing.T) {
	const window = 50 * frameSamples
	count, open := tensors.PretendGPU(t, 1024), opener("testdata/small", Stored)
	for _, samples := range []int{3000, 5000, 9000} {
		check.Encode(t, open, torch.Auto, encoder.Batch{Clips: [][]float32{testenv.Noise(1, samples)}})
	}
	work := count()
	assert.Equal(t, 1, work.FFTPlans)
	assert.Positive(t, work.MaskedAttentions)

	check.Encode(t, open, torch.Auto, encoder.Batch{Clips: [][]float32{testenv.Noise(1, 3*window)}})
	assert.Zero(t, count().MaskedAttentions)
}
