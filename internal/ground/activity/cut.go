package activity

import "slices"

// A pause is at least minPause frames long, and margin frames of it stay beside each sound.
const minPause, margin = 30, 5

// Cut shortens each pause to 0.1 s, or 0.05 s at either end. It returns the samples themselves if they have
// no pause, and otherwise a copy.
func (r Rule) Cut(samples []float32) []float32 { return r.CutInto(nil, samples) }

// CutInto is Cut with any copy made in room, as far as that lasts.
func (r Rule) CutInto(room, samples []float32) []float32 {
	dead := r.pauses(samples)
	if !slices.Contains(dead, true) {
		return samples
	}
	kept := room[:0]
	joining := false
	for i := range dead {
		frame := samples[i*frameSize : min((i+1)*frameSize, len(samples))]
		if isCut(dead, i) {
			if !joining && len(kept) > 0 {
				kept, joining = append(kept, frame...), true
			}
			continue
		}
		if joining {
			crossfade(kept[len(kept)-frameSize:], frame)
		} else {
			kept = append(kept, frame...)
		}
		joining = false
	}
	return kept
}

// crossfade turns the first frame gradually into the second, so that a cut makes no click.
func crossfade(from, to []float32) {
	for i := range to {
		from[i] += (to[i] - from[i]) * float32(i) / frameSize
	}
}

// isCut reports whether a frame lies in a pause, and not in its margin.
func isCut(dead []bool, frame int) bool {
	return !slices.Contains(dead[max(0, frame-margin):min(len(dead), frame+margin+1)], false)
}

// Pauses returns how many pauses Cut would shorten, and by how many seconds in all.
func (r Rule) Pauses(samples []float32) (count int, seconds float64) {
	dead, frames := r.pauses(samples), 0
	for i := range dead {
		if !isCut(dead, i) {
			continue
		}
		frames++
		if i == 0 || !isCut(dead, i-1) {
			count++
		}
	}
	return count, float64(min(frames*frameSize, len(samples))) / rate
}
