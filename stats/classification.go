package stats

import "gonum.org/v1/gonum/floats"

// Confusion counts the clips of each true class (row) by predicted class (column). A clip whose
// prediction is negative has none, and is left out.
func Confusion(truth, predicted []int, classes int) [][]int {
	counts := make([][]int, classes)
	for class := range counts {
		counts[class] = make([]int, classes)
	}
	for i, class := range truth {
		if predicted[i] >= 0 {
			counts[class][predicted[i]]++
		}
	}
	return counts
}

// UAR returns the unweighted average recall: the mean recall of the classes present in truth.
func UAR(truth, predicted []int, classes int) float64 {
	return RecallSums(truth, predicted, classes).UAR()
}

// Sums are a metric's sufficient statistics. Those of two sets of clips add up to those of their
// union, so speakers can be resampled without going back to their clips.
type Sums []float64

// Total adds up the sums of at least one speaker.
func Total(speakers []Sums) Sums {
	total := make(Sums, len(speakers[0]))
	for _, speaker := range speakers {
		floats.Add(total, speaker)
	}
	return total
}

// RecallSums returns the number of correct clips of each class, followed by the number of clips.
func RecallSums[Class int | float64](truth, predicted []Class, classes int) Sums {
	sums := make(Sums, 2*classes)
	for i, class := range truth {
		if predicted[i] == class {
			sums[int(class)]++
		}
		sums[classes+int(class)]++
	}
	return sums
}

func (s Sums) halves() (correct, clips []float64) { return s[:len(s)/2], s[len(s)/2:] }

// UAR returns the unweighted average recall of RecallSums, or 0 if they hold no clip.
func (s Sums) UAR() float64 {
	correct, clips := s.halves()
	var recalls, present float64
	for class, count := range clips {
		if count > 0 {
			recalls += correct[class] / count
			present++
		}
	}
	return ratio(recalls, present)
}

// ratio is 0 where the quotient is undefined, since a result must fit in JSON.
func ratio(numerator, denominator float64) float64 {
	if denominator <= 0 {
		return 0
	}
	return numerator / denominator
}
