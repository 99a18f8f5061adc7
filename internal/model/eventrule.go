package model

import (
	"slices"

	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// NoteNoEvent says why a stretch with a signal has no class.
const NoteNoEvent = "no event"

// eventRule tells a model's events from what lies between them.
type eventRule struct {
	head *Head
	// events and background are the head's classes of each sort.
	events, background []string
	// threshold, unless it is 0, is the score that an event needs.
	threshold float64
}

// newEventRule takes the class that a model detects for its only event. In other models every class is one, but
// for those named as a background.
func newEventRule(m *Model, threshold float64) eventRule {
	head, detected := m.Heads[0], m.Detected()
	r := eventRule{head: head, threshold: threshold}
	for _, class := range head.Classes {
		if class == detected || detected == "" && !prediction.IsBackground(class) {
			r.events = append(r.events, class)
		} else {
			r.background = append(r.background, class)
		}
	}
	return r
}

func (r eventRule) isEvent(class string) bool { return slices.Contains(r.events, class) }

// classOf returns the class that some scores decide for, which is none without scores.
func (r eventRule) classOf(scores []float64) string {
	switch event := r.likeliest(r.events, scores); {
	case scores == nil:
		return ""
	case r.threshold == 0:
		return r.head.Rule.Class(r.head.Classes, scores, r.head.Threshold)
	case event != "" && r.score(event, scores) >= r.threshold:
		return event
	}
	return r.likeliest(r.background, scores)
}

// likeliest returns one of some classes, or "" if there are none.
func (r eventRule) likeliest(classes []string, scores []float64) string {
	if len(classes) == 0 || scores == nil {
		return ""
	}
	own := lists.Map(classes, func(class string) float64 { return r.score(class, scores) })
	return classes[slices.Index(own, slices.Max(own))]
}

func (r eventRule) score(class string, scores []float64) float64 {
	return scores[slices.Index(r.head.Classes, class)]
}
