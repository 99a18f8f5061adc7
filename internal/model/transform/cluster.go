package transform

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// clusterClips bounds the sample that groups are found in, because that takes quadratic time.
const clusterClips = 4096

// leastLabelVariance is the share of the usual variance along the labels' axes that a group must have: half the spread.
const leastLabelVariance = 0.25

// Cluster guesses which clips share a speaker, and returns each clip's group, counted from 0. It
// finds the number of groups itself, and each has at least [MinAdaptClips] clips unless there is
// only one.
//
// It goes by the distances between the clips' means, so give it the output of [Voices]: raw features
// lie apart by class as much as by speaker, and adapting to such groups erases the class. One speaker's
// classes may lie apart even then, so a group that hardly varies along the [LabelAxes] joins the others.
func Cluster(clips []matrix.Dense, labelAxes matrix.Dense, seed uint64) []int {
	points := lists.Map(clips, func(clip matrix.Dense) []float64 { return widen(meanRow(clip).Data) })
	centres := findCentres(lists.Pick(points, draw(rand.New(rand.NewPCG(seed, 0)), len(points), clusterClips)))
	along := lists.Map(lists.UpTo(labelAxes.Rows), func(i int) []float64 {
		axis := widen(labelAxes.Row(i))
		return lists.Map(points, func(point []float64) float64 { return floats.Dot(point, axis) })
	})
	for len(centres) > 1 {
		groups, own := make([]int, len(points)), make([][]int, len(centres))
		for i, point := range points {
			groups[i] = nearestCentre(point, centres)
			own[groups[i]] = append(own[groups[i]], i)
		}
		unfit := leastLikeASpeaker(own, along)
		if unfit < 0 {
			return groups
		}
		centres = slices.Delete(centres, unfit, unfit+1)
	}
	return make([]int, len(points))
}

// leastLikeASpeaker returns a group that is too small or seems to have one label, or -1. Along holds the points'
// places on each of the labels' axes.
func leastLikeASpeaker(groups [][]int, along [][]float64) int {
	sizes := lists.Map(groups, func(group []int) float64 { return float64(len(group)) })
	if floats.Min(sizes) < MinAdaptClips {
		return floats.MinIdx(sizes)
	}
	variance := func(points []int) (mean float64) {
		for _, places := range along {
			mean += stat.Variance(lists.Pick(places, points), nil) / float64(len(along))
		}
		return mean
	}
	// Axes that were learnt from few clips fit new ones less, so all those together may vary by less than 1.
	usual, variances := min(1, variance(slices.Concat(groups...))), lists.Map(groups, variance)
	if floats.Min(variances) < leastLabelVariance*usual {
		return floats.MinIdx(variances)
	}
	return -1
}

func widen(values []float32) []float64 {
	return lists.Map(values, func(value float32) float64 { return float64(value) })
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
