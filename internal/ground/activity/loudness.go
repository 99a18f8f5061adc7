package activity

import "slices"

// quietFrames marks the pauses of [ByLoudness].
func quietFrames(samples []float32) []bool {
	// A knock or a slammed door, of fewer frames than briefest, does not set the level of the loud frames.
	// From maxDepth decibels below those, anything is a pause.
	const briefest, maxDepth = 10, 45
	levels := frameLevels(samples)
	dead := make([]bool, len(levels))
	if len(levels) <= minPause {
		return dead
	}
	loud := slices.Sorted(slices.Values(levels))[len(levels)-max(briefest, len(levels)/100)]
	for _, s := range stretchesOf(levels, minPause) {
		if loud-s.top >= maxDepth || s.isSteadyBelow(loud) {
			s.mark(dead)
		}
	}
	return dead
}
