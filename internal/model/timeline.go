package model

import (
	"cmp"
	"context"
	"time"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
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
// audio of the windows that wait.
func (p Predictor) Timeline(ctx context.Context, r Recording, emit func(prediction.Row) error) error {
	rows := p.Rows(emit)
	cut := cutter{clip: r.Clip, windows: cmp.Or(p.Windows, hourly)}
	batch := p.Runtime.Threads() * max(1, int(time.Minute/cut.windows.Length))
	if r.Live {
		batch = 1
	}
	var waiting []Audio
	flush := func() error {
		predicted, err := p.Predict(ctx, waiting...)
		if err != nil {
			return err
		}
		waiting = nil
		return rows.Add(predicted...)
	}
	err := r.Read(func(block []float32) error {
		waiting = append(waiting, cut.add(block)...)
		if len(waiting) < batch {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	last := cut.take()
	if r.Clip.End > 0 || p.Windows.Length == 0 && cut.next == 1 { // a row ends where its clip was said to
		last.Clip.End = r.Clip.End
	}
	waiting = append(waiting, last)
	if err := flush(); err != nil {
		return err
	}
	return rows.Close()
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
	if p.Events {
		return &events{head: p.Model.Heads[0], shortest: p.Windows.Length.Seconds() / 2, emit: emit}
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

// cutter cuts a stream into windows.
type cutter struct {
	clip    corpus.Clip
	windows recipe.Windows
	// held is the audio from the start of the next window on, and heard the length of all so far.
	held  []float32
	next  int
	heard time.Duration
}

// add returns the windows that a block makes final.
func (c *cutter) add(block []float32) (final []Audio) {
	c.held = append(c.held, block...)
	c.heard += time.Duration(len(block)) * encoder.SampleTime
	for c.next < c.windows.Count(c.heard)-1 {
		final = append(final, c.take())
		c.held = c.held[c.windows.Hop/encoder.SampleTime:]
	}
	return final
}

// take returns the next window.
func (c *cutter) take() Audio {
	start, end := c.windows.Span(c.next, c.heard)
	window := Audio{dataset.Window(c.clip, c.windows, c.next, c.heard), c.held[:(end-start)/encoder.SampleTime]}
	c.next++
	return window
}
