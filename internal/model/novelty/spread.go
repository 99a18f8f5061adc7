package novelty

import (
	"math"

	"soundbite/matrix"
)

// spreadDistance is the mean number of standard deviations by which a clip's values differ from the training clips'
// means. Stored models depend on it as it is.
func spreadDistance(spread, clip matrix.Dense) float64 {
	const leastDeviation = 1e-18
	var sum float64
	means, deviations := spread.Row(0), spread.Row(1)
	for row := range clip.Rows {
		for j, value := range clip.Row(row) {
			sum += min(maxDeviations, math.Abs(float64(value-means[j]))/max(float64(deviations[j]), leastDeviation))
		}
	}
	return sum / float64(len(clip.Data))
}
