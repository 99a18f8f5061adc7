package audio

import (
	"fmt"
	"sync/atomic"
)

const (
	// noteInterval is the least time between two notes, in seconds of audio.
	noteInterval = 10
	// longestDamage is in seconds. Unusable samples that last longer are no accident.
	longestDamage = 0.25
)

// damage keeps account of the faults that a live stream passes over. A file has none, as it is refused instead.
type damage struct {
	note func(sentence string)
	// found is set by whichever goroutine meets a fault, and cleared when that is noted.
	found atomic.Bool
	// The rest are in seconds: what has been emitted, when the next note is due, and the current run of unusable samples.
	heard, nextNote, unusable float64
}

func (d *damage) mark() { d.found.Store(true) }

// excuse returns nil for a fault of a live stream, and otherwise the fault.
func (d *damage) excuse(fault error) error {
	if d == nil {
		return fault
	}
	d.mark()
	return nil
}

// checkSamples is [CheckSamples], except that it silences a live stream's few unusable blocks.
func (d *damage) checkSamples(block []float32, seconds float64) error {
	fault := CheckSamples(block)
	switch {
	case d == nil:
		return fault
	case fault == nil:
		d.unusable = 0
		return nil
	}
	d.unusable += seconds
	if d.unusable > longestDamage {
		return fault
	}
	clear(block)
	return d.excuse(fault)
}

// noting returns a sink that notes what was found before it passes a block on.
func (d *damage) noting(rate int, emit sink) sink {
	return func(block []float32) error {
		d.report()
		d.heard += float64(len(block)) / float64(rate)
		return emit(block)
	}
}

// report says where the stream is, which may be short of the fault, since decoders read ahead.
func (d *damage) report() {
	if d.found.Swap(false) && d.heard >= d.nextNote && d.note != nil {
		d.nextNote = d.heard + noteInterval
		d.note(fmt.Sprintf("the stream is damaged near %.0f s; what cannot be decoded is passed over", d.heard))
	}
}
