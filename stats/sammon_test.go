package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// Table 11 of Hantke et al. 2016, in tenths of a percent.
var (
	foods   = []string{"Apple", "Nectarine", "Banana", "Haribo", "Biscuit", "Crisp", "No Food"}
	table11 = [][]int{
		{551, 240, 41, 51, 51, 51, 15},
		{219, 449, 148, 112, 36, 31, 5},
		{57, 181, 486, 224, 19, 5, 29},
		{69, 111, 79, 698, 5, 21, 16},
		{79, 64, 10, 10, 724, 108, 5},
		{67, 38, 10, 33, 124, 724, 5},
		{5, 14, 38, 10, 5, 5, 924},
	}
)

func TestSammonReproducesHantke(t *testing.T) {
	plane, err := Sammon(Dissimilarities(table11), 2)
	require.NoError(t, err)
	assert.InDelta(t, 0.0688, plane.Stress, 1e-4)
	assert.InDelta(t, 0.462, plane.R2, 1e-3)

	line, err := Sammon(Dissimilarities(table11), 1)
	require.NoError(t, err)
	assert.InDelta(t, 0.2156, line.Stress, 1e-4)
	assert.InDelta(t, 0.287, line.R2, 1e-3)

	positions, order := make([]float64, len(foods)), make([]int, len(foods))
	for i, point := range line.Points {
		positions[i] = point[0]
	}
	floats.Argsort(positions, order)
	var names []string
	for _, i := range order {
		names = append(names, foods[i])
	}
	assert.Equal(t, []string{"Biscuit", "Crisp", "No Food", "Apple", "Nectarine", "Banana", "Haribo"}, names)
}

func TestSammonRecoversAFlatFigure(t *testing.T) {
	triangle, err := Sammon([][]float64{{0, 3, 4}, {3, 0, 5}, {4, 5, 0}}, 2)
	require.NoError(t, err)
	assert.InDelta(t, 0, triangle.Stress, 1e-12)
	assert.InDelta(t, 5, distance(triangle.Points[1], triangle.Points[2]), 1e-6)
}

func TestSammonRefusesWhatHasNoMap(t *testing.T) {
	_, err := Sammon([][]float64{{0, 1}, {1, 0}}, 2)
	require.ErrorContains(t, err, "too few")
	_, err = Sammon([][]float64{{0, 0}, {0, 0}}, 1)
	require.ErrorContains(t, err, "no distance")
}
