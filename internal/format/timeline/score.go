package timeline

import (
	"math"
	"slices"
	"sort"
)

// These are the defaults of sed_eval (Mesaros, Heittola and Virtanen 2016).
const (
	// Step is the length, in seconds, of the segments in which time is counted.
	Step = 1.0
	// Collar is how many seconds an event's start may be off. Its end may be off by that, or by
	// lengthShare of the true event's length.
	Collar      = 0.2
	lengthShare = 0.5
)

// Counts tallies segments or events.
type Counts struct{ True, Predicted, Hits int }

// ByTime counts the segments that stretches of one class and recording touch.
func ByTime(truth, predicted []Stretch) Counts {
	c := Counts{True: touched(truth), Predicted: touched(predicted)}
	c.Hits = c.True + c.Predicted - touched(slices.Concat(truth, predicted))
	return c
}

func touched(stretches []Stretch) (segments int) {
	reached := 0.0
	for _, s := range slices.SortedFunc(slices.Values(stretches), byStart) {
		first, end := max(reached, math.Floor(s.Start/Step)), math.Ceil(s.End/Step)
		segments, reached = segments+int(max(0, end-first)), max(reached, end)
	}
	return segments
}

// ByEvent pairs as many stretches of one class and recording as it can, each at most once.
func ByEvent(truth, predicted []Stretch) Counts {
	c := Counts{True: len(truth), Predicted: len(predicted)}
	predicted = slices.SortedFunc(slices.Values(predicted), byStart)
	partner, tried := make([]*Stretch, len(predicted)), make([]int, len(predicted))
	// pair finds an event a prediction, if need be by finding that one's partner another.
	var pair func(event *Stretch) bool
	pair = func(event *Stretch) bool {
		first := sort.Search(len(predicted), func(i int) bool { return event.Start-predicted[i].Start <= Collar })
		for i := first; i < len(predicted) && predicted[i].Start-event.Start <= Collar; i++ {
			if tried[i] <= c.Hits && math.Abs(event.End-predicted[i].End) <= max(Collar, lengthShare*(event.End-event.Start)) {
				if tried[i] = c.Hits + 1; partner[i] == nil || pair(partner[i]) {
					partner[i] = event
					return true
				}
			}
		}
		return false
	}
	for i := range truth {
		if pair(&truth[i]) {
			c.Hits++
		}
	}
	return c
}
