package report

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/testenv"
)

const version1 = "../../judge/record/testdata/version1"

func stored(t *testing.T) (*record.Run, string) {
	run, err := record.Read(version1)
	require.NoError(t, err)
	data, err := os.ReadFile(filepath.Join(version1, record.RunFile))
	require.NoError(t, err)
	return run, string(data)
}

func TestVersion1IsPrinted(t *testing.T) {
	run, _ := stored(t)
	for _, want := range []string{
		"on the held-out speakers, 6 clips of 2 speakers (speaker-adapted)",
		"System (speaker-adapted)", "True / predicted (speaker-adapted)", "block2 / mean / svm (best, optimistic)",
		"Over 2 seeds: 58.3 ± 11.8", "--skip-bad left out 1 clip", "Note: Most speakers have one class.",
	} {
		assert.Contains(t, printed(run), want)
	}
}

func TestADamagedRunDoesNotPanic(t *testing.T) {
	_, text := stored(t)
	dir := t.TempDir()
	testenv.Mutate(t, []byte(strings.Join(strings.Fields(text), "")), 500, func(data []byte) {
		save(t, filepath.Join(dir, record.RunFile), string(data))
		if run, err := record.Read(dir); err == nil {
			PrintRun(io.Discard, run)
			for _, from := range score.ScaleSources {
				_, _ = run.Scale(from)
			}
		}
	})
}

func TestAScaleFeedsARegression(t *testing.T) {
	run, _ := stored(t)
	scale, err := run.Scale("centres")
	require.NoError(t, err)
	csv := written(t, scale.WriteCSV)
	assert.Equal(t, "label,position\nNo Food,-1.6667\nCrisp,0.3333\nApple,1.3333\n", csv)
	assert.Contains(t, printed(scale), "--map 'No Food=-1.6667'")

	pairs, err := prediction.ReadScale(save(t, filepath.Join(t.TempDir(), "scale.csv"), csv))
	require.NoError(t, err)
	manifest := save(t, filepath.Join(t.TempDir(), "manifest.csv"), "file,label\n1.wav,Apple\n2.wav,Crisp\n3.wav,No Food\n")
	c, err := corpus.Load(manifest, corpus.Options{Map: pairs})
	require.NoError(t, err)
	assert.Equal(t, "-1.6667", c.Clips[2].Label)

	_, err = prediction.ReadScale(manifest)
	assert.ErrorContains(t, err, "label,position")
}
