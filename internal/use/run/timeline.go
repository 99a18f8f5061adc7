package run

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/parallel"
)

// timelines streams each recording through the model, past the cache, so that memory does not grow with its length.
func timelines(ctx context.Context, m *pipeline.Model, inputs []string, use recipe.Use) ([]prediction.Row, error) {
	predictor, err := m.Open(ctx, use)
	if err != nil {
		return nil, err
	}
	defer predictor.Close()
	c, err := corpus.Gather(inputs, predictor.Plan.CorpusOptions())
	if err != nil {
		return nil, err
	}
	for _, note := range c.Notes {
		predictor.Note("%s", note)
	}
	seconds := lists.Map(c.Clips, func(clip corpus.Clip) int { return int(math.Ceil(audio.Estimate(clip.Segment))) })
	bar := predictor.Log.Start("Predicting (seconds)", lists.Sum(seconds))
	defer bar.Close()
	threads := predictor.Runtime.Threads()
	each := predictor.Among(len(c.Clips))
	rows, faults := make([][]prediction.Row, len(c.Clips)), make([]error, len(c.Clips))
	err = parallel.Each(ctx, threads, len(c.Clips), func(i int) error {
		clip, shown := c.Clips[i], 0
		source := func(emit func([]float32) error) error {
			return audio.Stream(ctx, clip.Segment, encoder.SampleRate, emit)
		}
		faults[i] = each.Timeline(ctx, clip, source, each.FileBatch(), func(row prediction.Row) error {
			reached := min(seconds[i], int(math.Ceil(row.End-clip.Start)))
			bar.Add(reached - shown)
			rows[i], shown = append(rows[i], row), reached
			return nil
		})
		if faults[i] != nil {
			rows[i] = nil
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(rows...), dataset.ReportFaults(predictor.Pipeline, c.Clips, faults)
}

// Listen predicts a stream, which rows call by a name, and emits each row as soon as it is final. The end of ctx ends the stream.
func Listen(ctx context.Context, m *pipeline.Model, use recipe.Use, name string, stream io.Reader, raw audio.Raw, emit func(prediction.Row) error) error {
	predictor, err := m.Open(ctx, use)
	if err != nil {
		return err
	}
	defer predictor.Close()
	source := func(emit func([]float32) error) error {
		note := func(sentence string) { predictor.Note("%s: %s", name, sentence) }
		if err := audio.StreamFrom(ctx, stream, raw, encoder.SampleRate, emit, note); err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	return predictor.Timeline(context.WithoutCancel(ctx), corpus.Clip{File: name}, source, 1, emit)
}

// joinEvents joins the windows of each clip, which follow each other.
func joinEvents(predictor *pipeline.Predictor, windows []prediction.Row) (rows []prediction.Row) {
	keep := func(row prediction.Row) error {
		rows = append(rows, row)
		return nil
	}
	events := predictor.Events(keep)
	for i, window := range windows {
		_ = events.Add(window) // keep cannot fail
		if next := windows[min(i+1, len(windows)-1)]; next.File != window.File || next.Channel != window.Channel || next.Start <= window.Start || next.Start > window.End {
			_ = events.Close()
			events = predictor.Events(keep)
		}
	}
	return rows
}
