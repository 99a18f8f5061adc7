package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// The limits of a window, and the one that events take if neither the user nor the model names one.
const (
	minWindow, maxWindow = 100 * time.Millisecond, 24 * time.Hour
	minHop               = 10 * time.Millisecond
	defaultWindow        = 3 * time.Second
)

// Windows cuts a recording into pieces of one Length, each a Hop after the one before. The zero value leaves it whole.
type Windows struct{ Length, Hop time.Duration }

func newWindows(length, hop time.Duration) (Windows, error) {
	switch hop = cmp.Or(hop, length); {
	case length < minWindow || length > maxWindow:
		return Windows{}, fmt.Errorf("--window is at least %v, and at most 24h", minWindow)
	case hop < minHop || hop > length:
		return Windows{}, fmt.Errorf("--hop is at least %v, and at most the window, %v", minHop, length)
	}
	return Windows{length, hop}, nil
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

// Needed is how much must follow a window's start for it not to be the last. A remainder shorter than
// 100 ms, or than a fifth of a hop, joins the window before it.
func (w Windows) Needed() time.Duration { return w.Length + max(minWindow, w.Hop/5) }

// Windowed returns a model's plan with the windows that a use asks for.
func (p Plan) Windowed(use Use) (_ Plan, err error) {
	p.Windows, err = use.windows(p.Recipe)
	p.Events = use.Events
	return p, Usage(err)
}

// windows are by default those that the model was trained on. Those of events overlap.
func (u Use) windows(model Recipe) (Windows, error) {
	if u.Window == 0 && u.Hop == 0 && !u.Events {
		return Windows{}, nil
	}
	trained, err := parseWindow(model.Window)
	if err != nil {
		return trained, err
	}
	length, hop := cmp.Or(u.Window, trained.Length, defaultWindow), u.Hop
	if u.Events {
		if model.Regress {
			return Windows{}, errors.New("an event is a stretch of one class, and this model predicts a number (use --window)")
		}
		hop = cmp.Or(hop, (length / 3).Truncate(minHop))
	}
	return newWindows(length, hop)
}
