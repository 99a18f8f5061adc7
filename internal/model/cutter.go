package model

import (
	"time"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
)

// cutter cuts a stream into windows, and those into groups.
type cutter struct {
	clip    corpus.Clip
	windows recipe.Windows
	// group is the number of windows in each but the first, which has one, and the last.
	group int
	// kept is how much audio stays at hand before the windows that wait.
	kept time.Duration

	// ready holds the complete groups, and open the windows since.
	ready [][]Audio
	open  []Audio
	next  int
	// held is the audio from a time on, and heard the length of all so far.
	held        []float32
	from, heard time.Duration
}

// add takes the windows that a block makes final.
func (c *cutter) add(block []float32) {
	c.held = append(c.held, block...)
	c.heard += time.Duration(len(block)) * encoder.SampleTime
	for c.next < c.windows.Count(c.heard)-1 {
		c.take((c.next % c.group) == 0)
	}
}

// finish takes the last window, and returns it.
func (c *cutter) finish() *Audio {
	c.take(true)
	group := c.ready[len(c.ready)-1]
	return &group[len(group)-1]
}

func (c *cutter) take(endsGroup bool) {
	start, end := c.windows.Span(c.next, c.heard)
	c.open = append(c.open, Audio{dataset.Window(c.clip, c.windows, c.next, c.heard), c.between(start, end)})
	c.next++
	if endsGroup {
		c.ready, c.open = append(c.ready, c.open), nil
	}
}

// between returns the samples between two times, which count from the clip's start.
func (c *cutter) between(start, end time.Duration) []float32 {
	return c.held[(start-c.from)/encoder.SampleTime : (end-c.from)/encoder.SampleTime]
}

// forget lets go of the complete groups, and of their audio.
func (c *cutter) forget() {
	waiting := time.Duration(c.next-len(c.open)) * c.windows.Hop
	from := min(max(c.from, waiting-c.kept), c.heard)
	c.ready, c.held, c.from = nil, c.between(from, c.heard), from
}
