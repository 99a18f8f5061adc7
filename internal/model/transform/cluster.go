package transform

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// clusterClips bounds the sample that groups are found in, because that takes quadratic time.
const clusterClips = 4096

// Cluster guesses which clips share a speaker, and returns each clip's group, counted from 0. It
// finds the number of groups itself, and each has at least [MinAdaptClips] clips unless there is
// only one.
//
// It goes by the distances between the clips' means, so give it the output of [Voices]: raw features
// lie apart by class as much as by speaker, and adapting to such groups erases the class.
func Cluster(clips []matrix.Dense, seed uint64) []int {
	points := make([][]float64, len(clips))
	for i, clip := range clips {
		for _, value := range meanRow(clip).Data {
			points[i] = append(points[i], float64(value))
		}
	}
	centres := findCentres(lists.Pick(points, draw(rand.New(rand.NewPCG(seed, 0)), len(points), clusterClips)))
	groups := make([]int, len(points))
	for len(centres) > 1 {
		sizes := make([]float64, len(centres))
		for i, point := range points {
			groups[i] = nearestCentre(point, centres)
			sizes[groups[i]]++
		}
		smallest := floats.MinIdx(sizes)
		if sizes[smallest] >= MinAdaptClips {
			return groups
		}
		centres = slices.Delete(centres, smallest, smallest+1)
	}
	clear(groups)
	return groups
}

func nearestCentre(point []float64, centres [][]float64) int {
	nearest, least := 0, squaredDistance(point, centres[0])
	for i, centre := range centres {
		if distance := squaredDistance(point, centre); distance < least {
			nearest, least = i, distance
		}
	}
	return nearest
}

func squaredDistance(a, b []float64) (sum float64) {
	for j, value := range b[:len(a)] {
		sum += (a[j] - value) * (a[j] - value)
	}
	return sum
}
