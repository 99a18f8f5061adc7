package corpus_test

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/testenv"
)

// au returns a mono file of floats in the format with the simplest header.
func au(rate uint32, samples []float32) string {
	const headerSize, float32Encoding = 24, 6
	data, _ := binary.Append([]byte(".snd"), binary.BigEndian, []uint32{headerSize, uint32(4 * len(samples)), float32Encoding, rate, 1})
	data, _ = binary.Append(data, binary.BigEndian, samples)
	return string(data)
}

func TestCheckListsEveryProblemAtOnce(t *testing.T) {
	noise := func(seed uint64, n int) string { return au(16000, testenv.Noise(seed, n)) }
	root := folder(t, files{
		"manifest.csv": "file,speaker,label,partition,end\n" +
			"good.au,1,a,train\ncopy.au,2,b,train\ngone.au,1,b,train\ncut.au,1,b,train\ntiny.au,1,a,test\n" +
			"silent.au,2,a,train\nsilent2.au,3,a,train\nclipped.au,2,a,train\nslow.au,2,b,train\nbrief.au,2,b,train,9\n",
		"good.au": noise(1, 8000), "copy.au": noise(1, 8000), "cut.au": noise(2, 8000)[:999], "tiny.au": noise(3, 399), "brief.au": noise(4, 8000),
		"silent.au": au(16000, make([]float32, 8000)), "silent2.au": au(16000, make([]float32, 8000)),
		"clipped.au": au(16000, slices.Repeat([]float32{1, 1, -1, -1}, 2000)), "slow.au": au(8000, testenv.Noise(5, 8000)),
	})
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	c, err := corpus.Load(root, corpus.Options{})
	require.NoError(t, err)
	report, err := corpus.Check(t.Context(), c, 0)
	require.NoError(t, err)
	assert.True(t, report.Failed())

	var text strings.Builder
	require.NoError(t, report.Write(&text))
	got := strings.ReplaceAll(text.String(), root+string(filepath.Separator), "")
	for _, want := range []string{
		"speaker  a  b\n1        2  2\n2        2  3\n3        1  0\nall      5  5\n",
		"error: missing (1)\n  manifest.csv:4: gone.au does not exist",
		"error: unreadable (2)\n  manifest.csv:5: cut.au: it is cut short", "manifest.csv:11: brief.au: it lasts 0.500 s",
		"error: short (1)\n  manifest.csv:6: tiny.au has 24.9 ms",
		"error: leak (2)\n  manifest.csv:6: speaker 1 is in test here, and in train at manifest.csv:2",
		"manifest.csv:3: copy.au (speaker 2) holds the same audio as good.au (speaker 1)",
		"warning: silent (2)", "warning: clipped (1)", "warning: mixed rates (1)\n  1 at 8000 Hz, such as slow.au",
	} {
		assert.Contains(t, got, want)
	}
}

func TestARealCorpusPasses(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	c, err := corpus.Load(testenv.Data(t, "emodb"), corpus.Options{})
	require.NoError(t, err)
	report, err := corpus.Check(t.Context(), c, 0)
	require.NoError(t, err)
	assert.Empty(t, report.Errors)
	assert.InDelta(t, 25, report.Seconds/60, 0.5)
}
