package pipeline

import (
	"cmp"
	"context"
	"math"
	"time"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
)

// Source gives emit a recording's 16 kHz samples, a block at a time.
type Source func(emit func(block []float32) error) error

// Timeline predicts a clip's windows, or its events, as the plan says, and emits each row when it is final. It
// waits for batch windows before it encodes any, and holds no more audio than those. Without windows in
// the plan, the clip is one.
func (p *Predictor) Timeline(ctx context.Context, clip corpus.Clip, source Source, batch int, emit func(prediction.Row) error) error {
	windows := cmp.Or(p.Plan.Windows, recipe.Windows{Length: time.Hour, Hop: time.Hour})
	t := timeline{Predictor: p, clip: clip, emit: emit}
	events := p.Events(emit)
	if p.Plan.Events {
		t.emit = events.Add
	}
	length, hop, needed := samplesIn(windows.Length), samplesIn(windows.Hop), samplesIn(windows.Needed())
	var held []float32
	err := source(func(block []float32) error {
		for held = append(held, block...); len(held) >= needed; held = held[hop:] {
			t.add(held[:length], hop)
		}
		if len(t.waiting) < batch {
			return nil
		}
		return t.flush(ctx)
	})
	if err != nil {
		return err
	}
	t.add(held, 0)
	if last := &t.rows[len(t.rows)-1]; clip.End > 0 || p.Plan.Windows.Length == 0 && t.next == 0 {
		last.End = clip.End
	}
	if err := t.flush(ctx); err != nil {
		return err
	}
	return events.Close()
}

func samplesIn(d time.Duration) int { return int(d.Round(encoder.SampleTime) / encoder.SampleTime) }

// timeline holds the windows of a clip that wait for the encoder, and their rows.
type timeline struct {
	*Predictor
	clip corpus.Clip
	emit func(prediction.Row) error
	// next is the sample at which the next window starts.
	next    int
	waiting [][]float32
	rows    []corpus.Clip
}

func (t *timeline) add(samples []float32, hop int) {
	// Times are counted in whole nanoseconds and divided once, so that they print as 1.14, not 1.1400000000000001.
	at := func(sample int) float64 {
		return (math.Round(t.clip.Start*1e9) + float64(time.Duration(sample)*encoder.SampleTime)) / 1e9
	}
	row := t.clip
	row.Start, row.End = at(t.next), at(t.next+len(samples))
	t.waiting, t.rows, t.next = append(t.waiting, samples), append(t.rows, row), t.next+hop
}

func (t *timeline) flush(ctx context.Context) error {
	in, err := t.encode(ctx, t.Leaves(), t.waiting)
	if err != nil {
		return err
	}
	in.Clips, t.waiting, t.rows = t.rows, nil, nil
	predictions, err := t.Apply(ctx, in)
	for i := 0; i < len(predictions) && err == nil; i++ {
		err = t.emit(predictions[i])
	}
	return err
}

// Among returns the predictor that each of so many concurrent callers should use, so that together they fill the cores.
func (p *Predictor) Among(callers int) *Predictor {
	own := p.clone()
	own.Runtime = p.Runtime.Among(callers)
	return own
}

// Windowed returns a predictor on the same encoders, whose timelines have the windows of a use.
func (p *Predictor) Windowed(use recipe.Use) (own *Predictor, err error) {
	own = p.clone()
	own.Plan, err = p.Plan.Windowed(use)
	return own, err
}

// FileBatch is a number of windows that repays encoding them together, for audio that need not be waited for.
func (p *Predictor) FileBatch() int {
	return p.Runtime.Threads() * max(1, int(time.Minute/p.Plan.Windows.Length))
}

func (p *Predictor) clone() *Predictor {
	own, pipeline := *p, *p.Pipeline
	own.Pipeline = &pipeline
	return &own
}
