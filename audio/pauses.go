package audio

import "soundbite/internal/ground/activity"

// pauseCounter measures what cutting pauses would take from a stream. It judges a long one in parts, to bound its memory.
type pauseCounter struct {
	pending []float32
	count   int
	seconds float64
}

func (p *pauseCounter) add(block []float32) {
	const longestPart = 5 * 60 * speechRate
	p.pending = append(p.pending, block...)
	if len(p.pending) >= longestPart {
		p.flush()
	}
}

// flush returns the totals so far.
func (p *pauseCounter) flush() (count int, seconds float64) {
	count, seconds = activity.ByBackground.Pauses(p.pending)
	p.pending, p.count, p.seconds = p.pending[:0], p.count+count, p.seconds+seconds
	return p.count, p.seconds
}
