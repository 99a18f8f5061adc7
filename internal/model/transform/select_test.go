package transform

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/stats"
)

func TestRelevanceMatchesOneColumnAtATime(t *testing.T) {
	clips, targets := noiseClips(50, 3, 6), make([]float64, 50)
	for i, clip := range clips {
		targets[i] = []float64{0, 1, 3, 3}[i%4] // class 2 is absent
		for j := range clip.Data {
			clip.Data[j] += 100 + float32(targets[i])*float32(j%6)/10
		}
	}
	ratios, explained := Relevance(clips, targets, 4), Relevance(clips, targets, 0)
	for j := range 6 {
		var means []float64
		for _, clip := range clips {
			means = append(means, stat.Mean(widen(pickColumns(clip, []int{j}).Data), nil))
		}
		var classes [][]float64
		for _, class := range members(targets) {
			classes = append(classes, lists.Pick(means, class))
		}
		assert.InEpsilon(t, stats.ANOVA(classes).Statistic, ratios[j], 1e-3)
		assert.InDelta(t, math.Pow(stat.Correlation(means, targets, nil), 2), explained[j], 1e-4)
	}
}

func TestSelectKeepsTheBestColumnsFirst(t *testing.T) {
	clips := noiseClips(40, 1, 4)
	for i, clip := range clips {
		clip.Data[0], clip.Data[3] = 0.1, float32(i%2)
		clip.Data[1] += float32(2 * (i % 2))
	}
	names, training := []string{"constant", "fair", "noise", "perfect"}, alternating(clips)
	for _, training.Classes = range []int{2, 0} {
		two, all := parse(t, "select(x,2)"), parse(t, "select(x)")
		state := fit(t, two, training)
		assert.Equal(t, []string{"perfect", "fair"}, two.Columns(state, names))
		assert.Equal(t, []float32{3, 1, 7, 5}, apply(t, two, state, matrix.Dense{Rows: 2, Cols: 4, Data: []float32{0, 1, 2, 3, 4, 5, 6, 7}})[0].Data)
		assert.Equal(t, []string{"perfect", "fair", "noise", "constant"}, all.Columns(fit(t, all, training), names))
	}
}

func TestNoiseStaysAtChanceOnHeldOutClips(t *testing.T) {
	eachTransform(t, func(t *testing.T, transform Transform) {
		const trained = 40
		clips := noiseClips(trained+200, 1, 5000)
		results := apply(t, transform, fit(t, transform, alternating(clips[:trained])), clips...)
		centres := [][]float64{make([]float64, results[0].Cols), make([]float64, results[0].Cols)}
		for i, result := range results[:trained] {
			floats.AddScaled(centres[i%2], 2.0/trained, widen(result.Data))
		}
		right := 0
		for i, result := range results[trained:] {
			if nearestCentre(widen(result.Data), centres) == i%2 {
				right++
			}
		}
		assert.InDelta(t, 100, right, 22)
	})
}
