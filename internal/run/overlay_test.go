package run

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/dsp/fourier"

	"soundbite/encoder"
	"soundbite/internal/lists"
	"soundbite/internal/testenv"
)

// A maker of the overlay hums one pitch, and a talker another, so a window's spectrum tells who is in it.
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

	heardIn := func(rows []int) (heard []int, most int) {
		for _, row := range rows {
			if strings.Contains(e.Job.Clips[row].File, background) {
				assert.Equal(t, "speech", e.Job.Clips[row].Label)
				continue
			}
			samples, err := e.Job.Read(t.Context(), row)
			require.NoError(t, err)
			spectrum := fourier.NewFFT(len(samples)).Coefficients(nil, lists.Map(samples, func(x float32) float64 { return float64(x) }))
			own := slices.DeleteFunc(lists.UpTo(people), func(person int) bool {
				bin := int(pitch(person))
				return cmplx.Abs(spectrum[bin]) < 15*(cmplx.Abs(spectrum[bin-37])+cmplx.Abs(spectrum[bin+37]))+0.1
			})
			heard, most = lists.AppendNew(heard, own...), max(most, len(own))
		}
		return heard, most
	}
	folds, err := e.split.Divide(e.Job.Clips)
	require.NoError(t, err)
	require.Len(t, folds, 3)
	for _, fold := range folds {
		trained, _ := heardIn(fold.Train)
		tested, together := heardIn(fold.Test)
		assert.ElementsMatch(t, lists.UpTo(people), append(trained, tested...))
		assert.Equal(t, 2, together, "the overlay lies under speech")
	}
}
