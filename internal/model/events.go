package model

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/model/prediction"
)

// events joins the windows of one recording into stretches of one class. Each step of time takes the mean
// scores of the windows that cover it, and a new class must hold for half a window to begin a stretch.
type events struct {
	rule eventRule
	// window is their length in seconds.
	window float64
	// locate, unless it is nil, gives a better time for the start of a stretch.
	locate func(before, after stretch) (float64, error)
	filter eventFilter

	// covering are the windows that reach past done, the time up to which steps are decided.
	covering []prediction.Row
	done     float64
	// current is the open stretch, and pending the steps since another class took over.
	current stretch
	pending []stretch
}

// stretch sums the votes of some time. Each is a window's, weighted by the seconds that it speaks for.
type stretch struct {
	prediction.Row
	// heard is the weight of the windows that have a class, and notes that of each note.
	heard float64
	notes map[string]float64
}

func (p Predictor) newEvents(emit func(prediction.Row) error) *events {
	q := p.Question
	rule := newEventRule(p.Model, q.Threshold)
	filter := eventFilter{rule: rule, maxGap: q.MaxGap.Seconds(), minDuration: q.MinDuration.Seconds(), emit: emit}
	return &events{rule: rule, window: p.Windows.Length.Seconds(), filter: filter}
}

func (e *events) Add(windows ...prediction.Row) error {
	for _, window := range windows {
		if err := e.decide(window.Start); err != nil {
			return err
		}
		e.covering, e.done = append(e.covering, window), window.Start
	}
	return nil
}

func (e *events) Close() error {
	if err := e.decide(math.Inf(1)); err != nil || e.current.notes == nil {
		return err
	}
	e.absorbPending()
	e.filter.add(e.current)
	return e.filter.close()
}

// decide takes the steps up to a time. One ends wherever a window does.
func (e *events) decide(until float64) error {
	for len(e.covering) > 0 && e.done < until {
		end := min(until, e.covering[0].End)
		step := e.step(end)
		e.done = end
		e.covering = slices.DeleteFunc(e.covering, func(window prediction.Row) bool { return window.End <= end })
		if err := e.extend(step); err != nil {
			return err
		}
		horizon := max(e.current.Start, e.current.End-boundaryReach*e.window)
		if err := e.filter.release(e.current, horizon); err != nil {
			return err
		}
	}
	return nil
}

func (e *events) step(end float64) stretch {
	s := stretch{Row: e.covering[0], notes: map[string]float64{}}
	s.Start, s.End, s.Predicted, s.Scores = e.done, end, "", make([]float64, len(e.rule.head.Classes))
	weight := (s.End - s.Start) / float64(len(e.covering))
	for _, window := range e.covering {
		s.notes[window.Note] += weight
		if window.Predicted != "" {
			s.heard += weight
			floats.AddScaled(s.Scores, weight, window.Scores)
		}
	}
	// A window without a signal has none anywhere, so one is enough to leave the step without a class.
	if slices.ContainsFunc(e.covering, func(window prediction.Row) bool { return window.Predicted == "" }) {
		s.notes = map[string]float64{NoteNoSignal: s.End - s.Start}
		return s
	}
	s.Predicted = e.rule.classOf(floats.ScaleTo(make([]float64, len(s.Scores)), 1/s.heard, s.Scores))
	if s.Predicted == "" {
		s.notes = map[string]float64{NoteNoEvent: s.End - s.Start}
	}
	return s
}

func (e *events) extend(step stretch) error {
	if e.current.notes == nil {
		e.current = step
		return nil
	}
	if len(e.pending) > 0 && step.Predicted != e.pending[0].Predicted {
		e.absorbPending()
	}
	if step.Predicted == e.current.Predicted {
		e.current.join(step)
		return nil
	}
	e.pending = append(e.pending, step)
	if step.End-e.pending[0].Start < e.window/2 {
		return nil
	}
	ended := e.current
	e.current, e.pending = e.pending[0], e.pending[1:]
	e.absorbPending()
	if e.locate != nil {
		boundary, err := e.locate(ended, e.current)
		if err != nil {
			return err
		}
		ended.End, e.current.Start = boundary, boundary
	}
	if ended.End > ended.Start {
		e.filter.add(ended)
	}
	return nil
}

// absorbPending makes the pending steps part of the current stretch.
func (e *events) absorbPending() {
	for _, step := range e.pending {
		e.current.join(step)
	}
	e.pending = nil
}

func (s *stretch) join(next stretch) {
	s.End = next.End
	if next.Predicted == s.Predicted { // so that the class keeps the highest score
		s.heard += next.heard
		floats.Add(s.Scores, next.Scores)
		for note, weight := range next.notes {
			s.notes[note] += weight
		}
	}
}

// row gives the stretch its mean scores, and the note of most of its time.
func (s stretch) row() prediction.Row {
	row := s.Row
	if row.Predicted == "" {
		row.Scores = nil
	}
	floats.Scale(1/s.heard, row.Scores)
	row.Note = slices.MaxFunc(slices.Sorted(maps.Keys(s.notes)), func(a, b string) int { return cmp.Compare(s.notes[a], s.notes[b]) })
	return row
}
