package audit

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/stats"
)

// nearestLearner predicts the label of the training row whose vector is nearest.
type nearestLearner struct {
	table prediction.Table
	folds []Fold
	// nearest holds a training row for each test row.
	nearest map[int]int
}

func newNearestLearner(p prediction.Table, vectors [][]float32, folds []Fold) nearestLearner {
	// In a large corpus a sample of the training rows serves, so that the search stays near a second.
	const mostPairs, fewestCandidates = 50_000_000, 1000
	most := max(fewestCandidates, mostPairs/len(testedRows(folds)))
	random := rand.New(rand.NewPCG(1, 0))
	l := nearestLearner{table: p, folds: folds, nearest: map[int]int{}}
	for _, fold := range folds {
		candidates := slices.DeleteFunc(slices.Clone(fold.Train), func(row int) bool { return len(vectors[row]) == 0 })
		random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
		for _, row := range fold.Test {
			// A row without a vector can only guess.
			l.nearest[row] = fold.Train[random.IntN(len(fold.Train))]
			if len(vectors[row]) > 0 && len(candidates) > 0 {
				l.nearest[row] = nearestTo(vectors[row], vectors, candidates[:min(most, len(candidates))])
			}
		}
	}
	return l
}

func nearestTo(vector []float32, vectors [][]float32, candidates []int) int {
	nearest, least := candidates[0], float32(math.MaxFloat32)
	for _, candidate := range candidates {
		var distance float32
		for i, value := range vectors[candidate] {
			distance += (value - vector[i]) * (value - vector[i])
			if distance >= least {
				break
			}
		}
		if distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

func (l nearestLearner) guesses() prediction.Table {
	neighboursLabel := func(row int) string { return l.table.Rows[l.nearest[row]].Label }
	return crossValidate(l.table, l.folds, func(int) predictor { return neighboursLabel })
}

// luck shuffles the training labels too. Which row is nearest does not depend on them, so each shuffle is a whole
// new training, and the test needs no allowance for that.
func (l nearestLearner) luck(shuffles int) float64 {
	tested := testedRows(l.folds)
	neighbours := lists.Map(tested, func(row int) int { return l.nearest[row] })
	used := slices.Clone(tested)
	for _, fold := range l.folds {
		used = lists.Distinct(append(used, fold.Train...))
	}
	place := func(row int) int { return sort.SearchInts(used, row) }
	tested, neighbours = lists.Map(tested, place), lists.Map(neighbours, place)

	rows := l.table.Pick(used)
	metric := score.NewMetric(rows)
	agreement := func(labels []float64) float64 {
		return metric.Agreement(lists.Pick(labels, tested), lists.Pick(labels, neighbours))
	}
	labels, _ := metric.Numbers(rows)
	return stats.AboveChance(agreement(labels), stats.Shuffles(labels, score.Exchangeable(rows), shuffles, agreement))
}
