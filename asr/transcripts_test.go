package asr

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/encoder/transformer/transformertest"
	"soundbite/encoder/wav2vec2"
	"soundbite/internal/testenv"
	"soundbite/torch"
)

// The hashes come from scripts/reference/transcripts.py.
func TestGreedyTranscriptsEqualThoseOfTransformers(t *testing.T) {
	text, err := os.ReadFile("testdata/transcripts.json")
	require.NoError(t, err)
	var hashes map[string]string
	require.NoError(t, json.Unmarshal(text, &hashes))
	files := slices.Sorted(maps.Keys(hashes))
	require.NotEmpty(t, files)

	batch := encoder.Batch{Taps: []string{encoder.Scores}}
	for _, file := range files {
		samples, err := audio.Read(t.Context(), audio.Segment{Path: testenv.Data(t, "librispeech", file)}, encoder.SampleRate)
		require.NoError(t, err)
		batch.Clips = append(batch.Clips, samples)
	}
	network, err := wav2vec2.Open(transformertest.Download(t, "facebook/wav2vec2-base-960h"))
	require.NoError(t, err)
	decoder := mustDecoder(t, *network.Info().Alphabet, Options{})
	for i, taps := range transformertest.Encode(t, func() (encoder.Encoder, error) { return network, nil }, torch.Full, batch) {
		heard := decoder.Decode(taps[encoder.Scores]).Text
		assert.Equal(t, hashes[files[i]], fmt.Sprintf("%x", sha256.Sum256([]byte(heard))), "%s: %s", files[i], heard)
	}
}
