package run

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

func TestAMixtureJoinsNoClipsOfTwoFolds(t *testing.T) {
	const people = 7
	pitch := func(person int) float64 { return float64(500 + 400*person) }
	dir, manifest := t.TempDir(), "file,speaker,label\n"
	for person := range people {
		samples := make([]float32, 4*encoder.SampleRate)
		for i := range samples {
			samples[i] = float32(0.1 * math.Sin(2*math.Pi*pitch(person)*float64(i)/encoder.SampleRate))
		}
		testenv.WriteWAV(t, filepath.Join(dir, fmt.Sprint(person, ".wav")), samples)
		manifest += fmt.Sprintf("%d.wav,%d,%s\n", person, person, []string{"eating", "speech"}[min(person/3, 1)])
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest), 0o600))
	r := gridOf("acoustic", "ridge")
	r.Corpus, r.NoCache, r.Window, r.Overlay = dir, true, "1s", "eating"
	e, err := openEvaluation(t.Context(), r)
	require.NoError(t, err)
	defer e.Close()

	// A window's name holds those of the files that it was made from.
	heardIn := func(rows []int) (files []string, mixtures int) {
		for _, clip := range lists.Pick(e.Job.Clips, rows) {
			files = lists.AppendNew(files, regexp.MustCompile(`\d\.wav`).FindAllString(clip.File, -1)...)
			if strings.Contains(clip.File, "(over ") {
				mixtures++
				assert.Equal(t, "eating", clip.Label)
			} else if strings.Contains(clip.File, background) {
				assert.Equal(t, "speech", clip.Label)
			}
		}
		return files, mixtures
	}
	folds, err := e.split.Divide(e.Job.Clips)
	require.NoError(t, err)
	require.Len(t, folds, 3)
	for _, fold := range folds {
		trained, _ := heardIn(fold.Train)
		tested, mixtures := heardIn(fold.Test)
		assert.Len(t, lists.Distinct(append(trained, tested...)), len(trained)+len(tested))
		assert.GreaterOrEqual(t, mixtures, 4)
	}
}
