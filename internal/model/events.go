package pipeline

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/internal/model/prediction"
)

// Events joins the windows of one recording into stretches of one class. Each step of time takes the mean
// scores of the windows that cover it, and a new class must hold for half a window to begin a stretch.
type Events struct {
	model    *Model
	shortest float64
	emit     func(prediction.Row) error

	// covering are the windows that reach past done, the time up to which steps are decided.
	covering []prediction.Row
	done     float64
	// current is the open stretch, and rival the steps since another class took over.
	current stretch
	rival   []stretch
}

// stretch sums the votes of some time. Each is a window's, weighted by the seconds that it speaks for.
type stretch struct {
	prediction.Row
	// heard is the weight of the windows that have a class, and notes that of each note.
	heard float64
	notes map[string]float64
}

// Events returns a joiner of the plan's windows, which emits each stretch when it has ended.
func (p *Predictor) Events(emit func(prediction.Row) error) *Events {
	return &Events{model: p.Model, shortest: p.Plan.Windows.Length.Seconds() / 2, emit: emit}
}

// Add takes the next window.
func (e *Events) Add(window prediction.Row) error {
	err := e.decide(window.Start)
	e.covering, e.done = append(e.covering, window), window.Start
	return err
}

// Close ends the recording.
func (e *Events) Close() error {
	if err := e.decide(math.Inf(1)); err != nil || e.current.notes == nil {
		return err
	}
	e.absorbRival()
	return e.emit(e.current.row())
}

// decide takes the steps up to a time. One ends wherever a window does.
func (e *Events) decide(until float64) error {
	for len(e.covering) > 0 && e.done < until {
		end := min(until, e.covering[0].End)
		step := e.step(end)
		e.done = end
		e.covering = slices.DeleteFunc(e.covering, func(window prediction.Row) bool { return window.End <= end })
		if err := e.extend(step); err != nil {
			return err
		}
	}
	return nil
}

func (e *Events) step(end float64) stretch {
	s := stretch{Row: e.covering[0], notes: map[string]float64{}}
	s.Start, s.End, s.Predicted, s.Scores = e.done, end, "", make([]float64, len(e.model.Classes))
	weight := (s.End - s.Start) / float64(len(e.covering))
	for _, window := range e.covering {
		s.notes[window.Note] += weight
		if window.Predicted != "" {
			s.heard += weight
			floats.AddScaled(s.Scores, weight, window.Scores)
		}
	}
	// A window without a signal has none anywhere, so one is enough to leave the step without a class.
	if !slices.ContainsFunc(e.covering, func(window prediction.Row) bool { return window.Predicted == "" }) {
		s.Predicted = e.model.Rule.Class(e.model.Classes, floats.ScaleTo(make([]float64, len(s.Scores)), 1/s.heard, s.Scores), e.model.Threshold)
	}
	return s
}

func (e *Events) extend(step stretch) error {
	if e.current.notes == nil {
		e.current = step
		return nil
	}
	if len(e.rival) > 0 && step.Predicted != e.rival[0].Predicted {
		e.absorbRival()
	}
	if step.Predicted == e.current.Predicted {
		e.current.join(step)
		return nil
	}
	if e.rival = append(e.rival, step); step.End-e.rival[0].Start < e.shortest {
		return nil
	}
	ended := e.current
	e.current, e.rival = e.rival[0], e.rival[1:]
	e.absorbRival()
	return e.emit(ended.row())
}

// absorbRival makes the rival's steps part of the current stretch.
func (e *Events) absorbRival() {
	for _, step := range e.rival {
		e.current.join(step)
	}
	e.rival = nil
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
		row.Scores, row.Note = nil, NoteNoSignal
		return row
	}
	floats.Scale(1/s.heard, row.Scores)
	row.Note = slices.MaxFunc(slices.Sorted(maps.Keys(s.notes)), func(a, b string) int { return cmp.Compare(s.notes[a], s.notes[b]) })
	return row
}
