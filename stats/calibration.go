package stats

import (
	"math"
	"slices"
)

// Calibration says whether predictions are right as often as their probabilities claim.
type Calibration struct {
	// Error is the expected calibration error: the mean gap, over clips, between Confidence and Accuracy.
	Error float64 `json:"expected_error"`
	// Bins are the tenths of the range of probabilities that hold clips.
	Bins []Bin `json:"bins"`
}

// Bin is some predictions of about the same probability.
type Bin struct {
	Clips      int     `json:"clips"`
	Confidence float64 `json:"confidence"`
	Accuracy   float64 `json:"accuracy"`
}

// Reliability compares the probability of each prediction with whether it was right.
func Reliability(right []bool, confidence []float64) (c Calibration) {
	bins := make([]Bin, 10)
	for i, p := range confidence {
		bin := &bins[max(0, int(math.Ceil(p*float64(len(bins))))-1)]
		bin.Clips++
		bin.Confidence += p
		if right[i] {
			bin.Accuracy++
		}
	}
	for _, sums := range slices.DeleteFunc(bins, func(bin Bin) bool { return bin.Clips == 0 }) {
		c.Error += math.Abs(sums.Confidence-sums.Accuracy) / float64(len(right))
		c.Bins = append(c.Bins, Bin{sums.Clips, sums.Confidence / float64(sums.Clips), sums.Accuracy / float64(sums.Clips)})
	}
	return c
}
