package experiment

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"

	"soundbite/encoder"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

const people = 8

func pitchOf(person int) float64 { return 200 * math.Pow(1.6, float64(person)) }

// tones returns a recipe on people who each sound at a pitch of their own. The even ones are labelled eating.
func tones(t *testing.T) recipe.Recipe {
	dir, manifest := t.TempDir(), "file,speaker,label\n"
	for person := range people {
		samples := make([]float32, 8*encoder.SampleRate)
		for i := range samples {
			samples[i] = float32(0.1 * math.Sin(2*math.Pi*pitchOf(person)*float64(i)/encoder.SampleRate))
		}
		testenv.WriteWAV(t, filepath.Join(dir, fmt.Sprint(person, ".wav")), samples)
		manifest += fmt.Sprintf("%d.wav,%d,%s\n", person, person, []string{"eating", "speech"}[person%2])
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest), 0o600))
	r := gridOf("acoustic", "ridge")
	r.Corpus, r.NoCache, r.Window, r.Overlay = dir, true, "1s", "eating"
	return r
}

// heardIn returns the people whose tone stands out of the samples, at one pitch in each third of them. The
// backgrounds have tones too, but those glide. A window's pitch is varied by less than half a step between people.
func heardIn(samples []float32) (heard []int) {
	const length = 5120 // nearly a third, and quick to transform
	spectra := lists.Map([]int{0, 1, 2}, func(third int) []float64 {
		part := lists.Map(samples[third*length:][:length], func(sample float32) float64 { return float64(sample) })
		return lists.Map(fourier.NewFFT(length).Coefficients(nil, window.Blackman(part)), cmplx.Abs)
	})
	hertzPerBin := float64(encoder.SampleRate) / float64(length)
	for person := range people {
		low, high := int(pitchOf(person)/1.26/hertzPerBin), min(int(pitchOf(person)*1.26/hertzPerBin), length/2)
		var peaks []int
		for _, spectrum := range spectra {
			band := spectrum[low:high]
			median, peak := slices.Sorted(slices.Values(band))[len(band)/2], floats.MaxIdx(band)
			isNeighbours := peak == 0 || peak == len(band)-1 // whose tone leaks over the edge
			if band[peak] > max(20*median, slices.Max(spectrum)/100) && !isNeighbours {
				peaks = append(peaks, peak)
			}
		}
		if len(peaks) == len(spectra) && slices.Max(peaks)-slices.Min(peaks) <= 1 {
			heard = append(heard, person)
		}
	}
	return heard
}

func TestNoOneIsHeardOnBothSidesOfAFold(t *testing.T) {
	s, err := openStudy(t.Context(), tones(t), toScore)
	require.NoError(t, err)
	defer s.Close()
	d := s.designs[0]
	heard := lists.Map(d.items, func(item dataset.Item) []int {
		samples, err := item.Samples(t.Context())
		require.NoError(t, err)
		return heardIn(samples)
	})
	side := func(clips []int, role dataset.Role) (everyone []int, mixtures int) {
		for _, row := range d.items.Within(clips, role) {
			everyone = lists.AppendNew(everyone, heard[row]...)
			if slices.ContainsFunc(heard[row], func(person int) bool { return person%2 == 0 }) {
				assert.Equal(t, "eating", d.items[row].Label, "%s of %s holds %v", d.items[row].Kind, d.items[row].Speaker, heard[row])
				mixtures += len(heard[row]) - 1
			}
		}
		return everyone, mixtures
	}

	laidOut, err := layOut(d, d.items)
	require.NoError(t, err)
	require.Len(t, laidOut.folds, people/2)
	scoredMixtures := 0
	for _, outer := range laidOut.folds {
		for _, fold := range append(outer.Inner(), outer) {
			trained, mixtures := side(fold.Train, dataset.Training)
			scored, _ := side(fold.Test, dataset.Scoring)
			assert.Len(t, scored, 2)
			assert.NotSubset(t, trained, scored[:1])
			assert.NotSubset(t, trained, scored[1:])
			assert.Greater(t, mixtures, 4)
		}
		_, mixtures := side(outer.Test, dataset.Scoring)
		scoredMixtures += mixtures
	}
	assert.Greater(t, scoredMixtures, 4)
}

func TestTheHeadlineOfAnOverlayIsOfRealWindows(t *testing.T) {
	run, err := Evaluate(t.Context(), tones(t), t.TempDir())
	require.NoError(t, err)
	assert.Equal(t, "64 clips of 8 speakers", run.Headline.Score.Size())
	assert.Equal(t, dataset.MixtureKinds, lists.Map(run.Mixtures, func(group score.Group) string { return group.Name }))
}

// Tempering would pull both a new eater and a household sound to the border between the classes.
func TestADetectorDoubtsNoSound(t *testing.T) {
	r := tones(t)
	r.Window = "2s"
	for overlay, doubts := range map[string]bool{"eating": false, "": true} {
		r.Overlay = overlay
		trained, err := Train(t.Context(), r)
		require.NoError(t, err)
		_, limit := trained.Heads[0].Novelty.Stored()
		assert.Equal(t, doubts, limit > 0, overlay)
	}
}
