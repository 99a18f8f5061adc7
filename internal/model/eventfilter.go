package model

import (
	"slices"

	"soundbite/internal/model/prediction"
)

// eventFilter closes the short gaps in events, and then drops the short events. It holds a stretch back only while
// either could still change it.
type eventFilter struct {
	rule eventRule
	// The limits are in seconds.
	maxGap, minDuration float64
	emit                func(prediction.Row) error

	// ended are the stretches from the first that a later one may still join, across a gap.
	ended []stretch
	// last comes before those, and would take in a dropped event. Its notes are nil if there is none.
	last stretch
}

// add takes a stretch that has ended.
func (f *eventFilter) add(s stretch) {
	i := slices.IndexFunc(f.ended, func(earlier stretch) bool { return f.bridges(earlier, s) })
	if i < 0 {
		f.ended = append(f.ended, s)
		return
	}
	f.ended[i].join(s)
	f.ended = f.ended[:i+1]
}

func (f *eventFilter) bridges(earlier, later stretch) bool {
	return f.rule.isEvent(later.Predicted) && earlier.Predicted == later.Predicted && later.Start-earlier.End <= f.maxGap
}

func (f *eventFilter) isShort(s stretch) bool {
	return f.rule.isEvent(s.Predicted) && s.End-s.Start < f.minDuration
}

// release emits all that is final, given the stretch that is still open. Any after that will start past the horizon.
func (f *eventFilter) release(open stretch, horizon float64) error {
	for len(f.ended) > 0 {
		first := f.ended[0]
		if f.rule.isEvent(first.Predicted) && (f.bridges(first, open) || horizon-first.End < f.maxGap) {
			break
		}
		f.ended = f.ended[1:]
		if err := f.pass(first); err != nil {
			return err
		}
	}
	next := open
	next.End = horizon
	if len(f.ended) > 0 {
		next = f.ended[0]
	}
	mayGrow := !f.rule.isEvent(f.last.Predicted) && (f.isShort(next) || next.Predicted == f.last.Predicted)
	if mayGrow {
		return nil
	}
	return f.flush()
}

// close emits all that is left.
func (f *eventFilter) close() error {
	for _, s := range f.ended {
		if err := f.pass(s); err != nil {
			return err
		}
	}
	return f.flush()
}

// pass takes a stretch whose gaps are closed. A short event becomes background.
func (f *eventFilter) pass(s stretch) error {
	if f.isShort(s) {
		s.Predicted = f.rule.likeliest(f.rule.background, s.Scores)
		if s.Predicted == "" {
			s.notes = map[string]float64{NoteNoEvent: s.End - s.Start}
		}
	}
	if f.last.notes != nil && f.last.Predicted == s.Predicted {
		f.last.join(s)
		return nil
	}
	err := f.flush()
	f.last = s
	return err
}

func (f *eventFilter) flush() error {
	if f.last.notes == nil {
		return nil
	}
	row := f.last.row()
	f.last = stretch{}
	return f.emit(row)
}
