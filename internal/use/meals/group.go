package meals

// bite is a stretch of eating, with the detector's mean score.
type bite struct{ start, end, score float64 }

func secondsOf(bites []bite) (seconds float64) {
	for _, b := range bites {
		seconds += b.end - b.start
	}
	return seconds
}

// A meal is a run of bites over which evidence adds up. Joining all that lie close together would not do: a detector's
// stray alarms would stretch a meal, and chain into false ones.
const (
	// Each second of a bite adds its score, less this share of the threshold.
	doubt = 0.6
	// Each bite costs so much, which leaves next to nothing of a lone, uncertain window.
	biteCost = 0.5
	// Each second between bites costs so much.
	pauseCost = 0.1
	// A meal of the least duration needs so much evidence for each second.
	leastEvidence = 0.3
)

// group returns the bites of each meal.
func group(bites []bite, threshold, maxGap, minDuration float64) (meals [][]bite) {
	for len(bites) > 0 {
		count, evidence := bestRun(bites, threshold, maxGap)
		if count > 0 && secondsOf(bites[:count]) >= minDuration && evidence >= leastEvidence*minDuration {
			meals = append(meals, bites[:count])
		}
		bites = bites[max(1, count):]
	}
	return meals
}

// bestRun adds up evidence from the first bite on, and returns how many bites bring it to its peak. It stops when
// none is left, or as much is lost as in a pause of maxGap.
func bestRun(bites []bite, threshold, maxGap float64) (count int, peak float64) {
	var sum float64
	for i, b := range bites {
		if i > 0 {
			sum -= pauseCost * (b.start - bites[i-1].end)
		}
		if sum < 0 || peak-sum > pauseCost*maxGap {
			break
		}
		sum += (b.end-b.start)*(b.score-doubt*threshold) - biteCost
		if sum > peak {
			count, peak = i+1, sum
		}
	}
	return count, peak
}
