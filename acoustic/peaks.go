package acoustic

import "iter"

// prominence is the share of the range by which a contour must turn back for a peak or valley to count.
const prominence = 0.1

// peaks describes the turning points. Distances are in seconds, and slopes per second.
var peaks = functional{
	[]string{
		"peak_mean", "peak_mean_over_mean", "peak_mean_in_range", "peak_range", "peak_range_in_range", "valley_mean",
		"peak_distance_mean", "peak_distance_std", "rise_mean", "rise_std", "fall_mean", "fall_std",
	},
	func(features []float64, c *contour) []float64 {
		var tops, bottoms, distances, rises, falls tally
		lastTurn, lastPeak := -1, -1
		for t, isPeak := range turns(c.values, prominence*c.span()) {
			heights, slopes := &bottoms, &falls
			if isPeak {
				heights, slopes = &tops, &rises
				if lastPeak >= 0 {
					distances.add(float64(t-lastPeak) * frameSeconds)
				}
				lastPeak = t
			}
			heights.add(c.values[t])
			if lastTurn >= 0 {
				slopes.add((c.values[t] - c.values[lastTurn]) / (float64(t-lastTurn) * frameSeconds))
			}
			lastTurn = t
		}
		// Where a contour never turns, its extremes stand in: 0 could be far outside its range.
		if tops.count == 0 {
			tops.add(c.most)
		}
		if bottoms.count == 0 {
			bottoms.add(c.least)
		}
		peakRange := tops.most - tops.least
		return append(features,
			tops.mean(), tops.mean()-c.mean, ratio(tops.mean()-c.least, c.span()), peakRange, ratio(peakRange, c.span()), bottoms.mean(),
			distances.mean(), distances.deviation(), rises.mean(), rises.deviation(), falls.mean(), falls.deviation())
	},
}

// turns yields the frames of peaks (true) and valleys (false), which alternate. On both sides of
// each, the contour moves away by more than threshold.
func turns(values []float64, threshold float64) iter.Seq2[int, bool] {
	return func(yield func(frame int, isPeak bool) bool) {
		at, direction := firstMove(values, threshold)
		extreme := direction * values[at]
		for t := at + 1; t < len(values); t++ {
			switch value := direction * values[t]; {
			case value > extreme:
				at, extreme = t, value
			case value < extreme-threshold:
				if !yield(at, direction > 0) {
					return
				}
				at, extreme, direction = t, -value, -direction
			}
		}
	}
}

// firstMove returns the frame by which the contour has first risen (+1) or fallen (-1) by more than threshold.
func firstMove(values []float64, threshold float64) (frame int, direction float64) {
	least, most := values[0], values[0]
	for t, value := range values {
		switch {
		case value-least > threshold:
			return t, 1
		case most-value > threshold:
			return t, -1
		}
		least, most = min(least, value), max(most, value)
	}
	return len(values) - 1, 1
}
