package pipeline

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// NoteUnfamiliar marks a prediction for audio far from all that the model was trained on.
const NoteUnfamiliar = "unlike the training clips"

const (
	// maxDeviations bounds what one feature adds to a distance, so that a few wild ones do not decide it.
	maxDeviations = 5
	// A clip is unfamiliar beyond familiarMargin times the distance that familiarShare of the training clips stay within.
	familiarShare, familiarMargin = 0.99, 1.15
)

// Familiar describes the features of a model's training clips, so that it can tell those that are far from them.
type Familiar struct {
	// Spread has a row of each feature's mean, and one of its standard deviation.
	Spread matrix.Dense
	// Reach is the greatest familiar distance. It is 0 if nothing is described.
	Reach float64
}

func newFamiliar(clips []matrix.Dense) Familiar {
	measured := matrix.Measure(clips...)
	f := Familiar{Spread: matrix.New(2, clips[0].Cols)}
	for j, mean := range measured.Mean {
		f.Spread.Row(0)[j], f.Spread.Row(1)[j] = float32(mean), float32(measured.Deviation[j])
	}
	distances := lists.Map(clips, f.distance)
	slices.Sort(distances)
	// The training clips are nearer to their own mean than new ones of their kind, the more so the fewer they are.
	unseen := 1 + 3/float64(len(clips))
	f.Reach = familiarMargin * unseen * stat.Quantile(familiarShare, stat.Empirical, distances, nil)
	return f
}

// distance is the mean number of standard deviations by which a clip's values differ from the training clips' means.
func (f Familiar) distance(clip matrix.Dense) float64 {
	var sum float64
	means, deviations := f.Spread.Row(0), f.Spread.Row(1)
	for row := range clip.Rows {
		for j, value := range clip.Row(row) {
			sum += min(maxDeviations, math.Abs(float64(value-means[j]))/max(float64(deviations[j]), classify.LeastSpread))
		}
	}
	return sum / float64(len(clip.Data))
}

func (f Familiar) excludes(clip matrix.Dense) bool {
	return f.Reach > 0 && clip.Cols == f.Spread.Cols && f.distance(clip) > f.Reach
}
