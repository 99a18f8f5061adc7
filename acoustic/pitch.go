package acoustic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/ground/spill"
	"soundbite/matrix"
)

// The threshold and costs are Praat's defaults for 10 ms steps.
const (
	voicingThreshold = 0.45
	voicingCost      = 0.14 // of starting or stopping
	octaveCost       = 0.35 // of a jump by one octave
	// quietShare of the clip's RMS is the level below which a frame is unvoiced, even if it hums.
	quietShare = 0.03
)

// A pitchFrame holds a frame's states: its candidates, then the unvoiced state.
type pitchFrame struct {
	hz   [candidates + 1]float32
	from [candidates + 1]uint8 // the previous frame's state on the best path to each
}

// describePitch fills the voicing column, and F0 with the best path through each frame's
// candidates, found by the Viterbi algorithm. It needs the RMS column.
func describePitch(samples []float32, descriptors matrix.Dense) {
	finder := pitchFinder{spectrum: newAnalyser(pitchWindow)}
	quiet := quietLevel(descriptors)
	frames, free := spill.Make[pitchFrame](descriptors.Rows)
	defer free()
	var scores [candidates + 1]float64
	for t := range frames {
		row := descriptors.Row(t)
		strengths := [candidates + 1]float64{candidates: voicingThreshold}
		for i, c := range finder.propose(samples, t) {
			row[colVoicing] = max(row[colVoicing], c.periodicity)
			if row[colRMS] > quiet {
				frames[t].hz[i], strengths[i] = c.hz, float64(c.strength)
			}
		}
		scores = frames[t].link(&frames[max(t-1, 0)], scores)
		for state, strength := range strengths {
			scores[state] += strength
		}
	}
	state := uint8(floats.MaxIdx(scores[:]))
	for t := len(frames) - 1; t >= 0; t-- {
		descriptors.Row(t)[colF0] = frames[t].hz[state]
		state = frames[t].from[state]
	}
}

func quietLevel(descriptors matrix.Dense) float32 {
	power := 0.0
	for t := range descriptors.Rows {
		rms := float64(descriptors.Row(t)[colRMS])
		power += rms * rms
	}
	return float32(quietShare * math.Sqrt(ratio(power, float64(descriptors.Rows))))
}

// link finds the best way into each state from the previous frame, and returns its score.
func (f *pitchFrame) link(previous *pitchFrame, scores [candidates + 1]float64) (best [candidates + 1]float64) {
	for state, hz := range f.hz {
		best[state] = math.Inf(-1)
		for from, fromHz := range previous.hz {
			if score := scores[from] - transitionCost(fromHz, hz); score > best[state] {
				best[state], f.from[state] = score, uint8(from)
			}
		}
	}
	return best
}

func transitionCost(fromHz, toHz float32) float64 {
	switch {
	case fromHz == 0 && toHz == 0:
		return 0
	case fromHz == 0 || toHz == 0:
		return voicingCost
	default:
		return octaveCost * math.Abs(log2(float64(toHz/fromHz)))
	}
}
