package model

import (
	"cmp"
	"context"
	"slices"
	"time"

	"soundbite/corpus"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Recording is audio that arrives a block at a time: from a file, a pipe, a request or a program.
type Recording struct {
	// Clip names its rows.
	Clip corpus.Clip
	// Read gives emit each block, at encoder.SampleRate.
	Read func(emit func(block []float32) error) error
	// Live asks for each row as soon as its audio is there. Otherwise windows wait, to be encoded together.
	Live bool
}

// hourly cuts a recording of which no windows are asked, so that memory stays bounded.
var hourly = recipe.Windows{Length: time.Hour, Hop: time.Hour}

// Timeline predicts a recording's windows or events, and emits each row when it is final. It holds only the
// audio of the windows that wait, and a little before them.
//
// Events without a hop of the user's encode most moments once. Only windows that do not overlap are predicted,
// but where the class changes so are those between, and then short probes that place the boundary.
func (p Predictor) Timeline(ctx context.Context, r Recording, emit func(prediction.Row) error) error {
	cut := &cutter{clip: r.Clip, windows: cmp.Or(p.Windows, hourly), group: 1}
	rows := p.Rows(emit)
	skim := skimmer{predictor: p}
	if p.Question.Events && p.Question.Hop == 0 {
		cut.group, cut.kept = recipe.EventHops, keptWindows*p.Windows.Length
		joined := p.newEvents(emit)
		joined.locate = func(before, after stretch) (float64, error) {
			return p.locateBoundary(ctx, cut, joined.rule, before, after)
		}
		rows, skim.rule = joined, &joined.rule
	}
	batch := p.Runtime.Threads() * max(1, int(time.Minute/cut.windows.Length))
	if r.Live {
		batch = 1
	}

	flush := func() error {
		predicted, err := skim.predict(ctx, cut.ready)
		if err != nil {
			return err
		}
		defer cut.forget()
		return rows.Add(predicted...)
	}
	err := r.Read(func(block []float32) error {
		cut.add(block)
		if len(cut.ready) < batch {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	last := cut.finish()
	if r.Clip.End > 0 || p.Windows.Length == 0 && cut.next == 1 { // a row ends where its clip was said to
		last.Clip.End = r.Clip.End
	}
	if err := flush(); err != nil {
		return err
	}
	return rows.Close()
}

// skimmer predicts the last window of each group, and the others only if its class is not that of the group before.
type skimmer struct {
	predictor Predictor
	// rule is nil if each group is one window.
	rule  *eventRule
	class string
}

func (s *skimmer) predict(ctx context.Context, groups [][]Audio) ([]prediction.Row, error) {
	rows, err := s.predictor.predictWindows(ctx, lists.Map(groups, func(group []Audio) Audio { return group[len(group)-1] }))
	if err != nil || s.rule == nil {
		return rows, err
	}
	var between []Audio
	for i, group := range groups {
		class := s.rule.classOf(rows[i].Scores)
		if class != s.class {
			between = append(between, group[:len(group)-1]...)
		}
		s.class = class
	}
	if len(between) == 0 {
		return rows, nil
	}
	closer, err := s.predictor.predictWindows(ctx, between)
	rows = append(rows, closer...)
	slices.SortFunc(rows, func(a, b prediction.Row) int { return cmp.Compare(a.Start, b.Start) })
	return rows, err
}

// Collect returns an emit that appends to a list.
func Collect(rows *[]prediction.Row) func(prediction.Row) error {
	return func(row prediction.Row) error {
		*rows = append(*rows, row)
		return nil
	}
}

// Rows takes the windows of one recording in order, and emits what the question asks for.
type Rows interface {
	Add(windows ...prediction.Row) error
	// Close ends the recording.
	Close() error
}

// Rows returns what passes a recording's windows on as they are, or joins them into events.
func (p Predictor) Rows(emit func(prediction.Row) error) Rows {
	if p.Question.Events {
		return p.newEvents(emit)
	}
	return passedOn(emit)
}

type passedOn func(prediction.Row) error

func (emit passedOn) Add(windows ...prediction.Row) error {
	for _, window := range windows {
		if err := emit(window); err != nil {
			return err
		}
	}
	return nil
}

func (passedOn) Close() error { return nil }
