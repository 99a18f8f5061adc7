package activity

import (
	"iter"
	"math"
	"slices"

	"soundbite/internal/plumbing/lists"
)

const (
	// A stretch of longPause frames is judged against the whole recording. A shorter one is judged only against what
	// lies that near it, so that the gaps of quiet chewing do not become pauses because someone spoke earlier.
	longPause = 100
	// A click sets no level against which others are judged: that takes heldFrames. Nor does a knock make anything
	// faint: that takes a level which minPause frames reach.
	heldFrames = 5
	// From faintDepth decibels below that level, anything is background. From distantDepth, any steady noise is.
	faintDepth, distantDepth = 40, 28
	// Higher up, steady noise is background only within aboveFloor decibels of the recording's quietest stretch.
	aboveFloor = 6
)

// backgroundFrames marks the pauses of [ByBackground].
func backgroundFrames(samples []float32) []bool {
	levels := frameLevels(samples)
	dead := make([]bool, len(levels))
	if len(levels) <= minPause {
		return dead
	}
	short, nearby := stretchesOf(levels, minPause), nearbyLevels(levels)
	peak, floor := slices.Max(nearby), floorOf(short)
	sustained := slices.Sorted(slices.Values(levels))[len(levels)-max(minPause, len(levels)/100)]

	steady := make([]bool, len(levels))
	judge := func(s stretch, loud float64) {
		depth := min(loud, sustained) - s.top
		if depth >= faintDepth {
			s.mark(dead)
		} else if (depth >= distantDepth || s.top <= floor+aboveFloor) && s.isSteadyBelow(loud) {
			s.mark(steady)
		}
	}
	for _, s := range short {
		judge(s, nearby[s.first])
	}
	for _, s := range stretchesOf(levels, longPause) {
		judge(s, peak)
	}
	markDistant(dead, levels, nearby, sustained)
	for first, end := range runs(steady) {
		markUnvoiced(dead[first:end], samples[first*frameSize:min(end*frameSize, len(samples))])
	}
	return dead
}

// markDistant marks what stays distantDepth below the main sound for long, and lies next to it: the dog next door
// between two sentences. A lull in quiet chewing lies between two chews instead.
func markDistant(dead []bool, levels, nearby []float64, sustained float64) {
	const shortest, mainDepth = 150, 10 // frames, and decibels below the sustained level
	distant := make([]bool, len(levels))
	for _, s := range stretchesOf(levels, shortest) {
		if sustained-s.top >= distantDepth {
			s.mark(distant)
		}
	}
	for first, end := range runs(distant) {
		if max(nearby[first], nearby[end-minPause]) >= sustained-mainDepth {
			stretch{first: first, end: end}.mark(dead)
		}
	}
}

// nearbyLevels returns, for the shortest pause that might start at each frame, the highest level that is held near it.
func nearbyLevels(levels []float64) []float64 {
	held := lists.Map(stretchesOf(levels, heldFrames), func(s stretch) float64 { return s.bottom })
	beyond := slices.Repeat([]float64{math.Inf(-1)}, longPause)
	around := stretchesOf(slices.Concat(beyond, held, beyond), longPause+minPause-heldFrames+1+longPause)
	return lists.Map(around, func(s stretch) float64 { return s.top })
}

// floorOf returns the highest level within the quietest stretch that has no digital silence.
func floorOf(stretches []stretch) float64 {
	floor, faintest := math.Inf(1), decibels(silence/10)
	for _, s := range stretches {
		if s.bottom > faintest {
			floor = min(floor, s.top)
		}
	}
	return floor
}

// markUnvoiced marks the frames of some steady samples, except where a voice or a tone is heard in them. A hoarse
// voice has no pitch at times, so whatever is about as loud as a voiced part stays too.
func markUnvoiced(dead []bool, samples []float32) {
	const aboutAsLoud = 6 // dB
	levels := make([]float64, (len(samples)+toneSize-1)/toneSize)
	var allPeaks []float64
	quietestVoiced := math.Inf(1)
	for i := range levels {
		part := samples[i*len(samples)/len(levels) : (i+1)*len(samples)/len(levels)]
		levels[i] = levelOf(part)
		if peaks := voicedPeaks(part); len(peaks) > 0 {
			allPeaks, quietestVoiced = append(allPeaks, peaks...), min(quietestVoiced, levels[i])
		}
	}
	noVoice := isHum(allPeaks, samples)
	for i, level := range levels {
		if noVoice || level < quietestVoiced-aboutAsLoud {
			stretch{first: i * len(dead) / len(levels), end: (i + 1) * len(dead) / len(levels)}.mark(dead)
		}
	}
}

// runs yields the start and end of each run of marked frames.
func runs(marked []bool) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for first := 0; first < len(marked); first++ {
			end := first
			for end < len(marked) && marked[end] {
				end++
			}
			if end > first && !yield(first, end) {
				return
			}
			first = end
		}
	}
}
