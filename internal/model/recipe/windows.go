package recipe

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"soundbite/encoder"
)

// The limits of a window, and the one that events take if neither the user nor the model names one.
const (
	MinWindow, maxWindow = 100 * time.Millisecond, 24 * time.Hour
	minHop               = 10 * time.Millisecond
	defaultWindow        = 3 * time.Second
)

// EventHops is the number of hops in a window of events, unless the user names a hop.
const EventHops = 3

// Windows cuts a recording into pieces of one Length, each a Hop after the one before. The zero value leaves it whole.
type Windows struct{ Length, Hop time.Duration }

func newWindows(length, hop time.Duration) (Windows, error) {
	hop = cmp.Or(hop, length)
	switch {
	case length < MinWindow || length > maxWindow:
		return Windows{}, fmt.Errorf("--window is at least %v, and at most 24h", MinWindow)
	case hop < minHop || hop > length:
		return Windows{}, fmt.Errorf("--hop is at least %v, and at most the --window, %v", minHop, length)
	}
	return Windows{length.Round(encoder.SampleTime), hop.Round(encoder.SampleTime)}, nil
}

func parseWindow(text string) (Windows, error) {
	if text == "" {
		return Windows{}, nil
	}
	length, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil {
		return Windows{}, fmt.Errorf("--window %s: give a length with its unit, as in 3s", text)
	}
	return newWindows(length, 0)
}

// Windows returns those that a question asks of a model that was trained on some, or on none.
func (q Question) Windows(trained Windows) (Windows, error) {
	if err := q.check(); err != nil {
		return Windows{}, Usage(err)
	}
	if !q.HasWindows() {
		return Windows{}, nil
	}
	length, hop := cmp.Or(q.Window, trained.Length, defaultWindow), q.Hop
	if q.Events {
		hop = cmp.Or(hop, (length / EventHops).Truncate(minHop))
	}
	windows, err := newWindows(length, hop)
	return windows, Usage(err)
}

// Count returns how many windows a recording has. A remainder shorter than 100 ms, or than a fifth of a hop,
// joins the window before it. More audio changes only the last window, so the others are final in a stream.
func (w Windows) Count(recording time.Duration) int {
	spare := recording - w.Length - max(MinWindow, w.Hop/5)
	if w.Length == 0 || spare < 0 {
		return 1
	}
	return 2 + int(spare/w.Hop)
}

// Span returns where a window starts and ends in a recording.
func (w Windows) Span(window int, recording time.Duration) (start, end time.Duration) {
	start = time.Duration(window) * w.Hop
	if window == w.Count(recording)-1 {
		return start, recording
	}
	return start, start + w.Length
}
