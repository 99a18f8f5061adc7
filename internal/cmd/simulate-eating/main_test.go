package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/testenv"
)

func writeCorpus(t *testing.T, manifest string, samples []float32) string {
	dir := t.TempDir()
	testenv.WriteWAV(t, filepath.Join(dir, "a.wav"), samples)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest), 0o600))
	return dir
}

func TestSimulationKeepsTheTextAndMeetsTheRatio(t *testing.T) {
	voice, out := testenv.Noise(1, 8000), filepath.Join(t.TempDir(), "simulation")
	speech := writeCorpus(t, "file,speaker,text\na.wav,01,\"ja, gut\"\n", voice)
	// The second recording, which the first speaker must get, is a constant.
	chewing := writeCorpus(t, "file,start,end,label\na.wav,0,0.1,rice\na.wav,0.2,0.3,rice\na.wav,0.1,0.2,apple\nabsent.wav,,,tofu\n",
		append(testenv.Noise(2, 3000), slices.Repeat([]float32{0.1}, 2000)...))
	require.NoError(t, simulate(t.Context(), speech, chewing, out, 6))
	assert.ErrorContains(t, simulate(t.Context(), speech, chewing, out, 6), "name a new folder")

	simulation, err := load(out)
	require.NoError(t, err)
	require.Len(t, simulation.Clips, 2)
	for i, want := range []struct {
		label string
		added float64
	}{{noFood, 0}, {"rice", math.Pow(10, -6.0/20)}} {
		clip := simulation.Clips[i]
		assert.Equal(t, []string{"01", want.label, "test", "ja, gut"}, []string{clip.Speaker, clip.Label, clip.Partition, clip.Text})
		samples, err := audio.Read(t.Context(), clip.Segment, encoder.SampleRate)
		require.NoError(t, err)
		assert.InDelta(t, want.added, testenv.RelativeError(voice, samples), 1e-5)
		assert.InDelta(t, samples[0]-voice[0], samples[99]-voice[99], 1e-5)
	}
}
