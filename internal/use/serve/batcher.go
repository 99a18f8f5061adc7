package serve

import (
	"context"

	"soundbite/encoder"
	"soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// batchSamplesPerCore bounds a batch, and so how long its first clip waits for the others.
const batchSamplesPerCore = 30 * encoder.SampleRate

// batcher predicts together the short clips that arrived while it was busy. A clip that finds it idle waits for nothing.
type batcher struct {
	predictor model.Predictor
	// queue hands clips to whoever holds the turn.
	queue chan *job
	turn  chan struct{}
}

type job struct {
	samples    []float32
	prediction prediction.Row
	done       chan error
}

func newBatcher(predictor model.Predictor) *batcher {
	return &batcher{predictor, make(chan *job), make(chan struct{}, 1)}
}

// predict gives up its place if ctx ends while it waits. A batch is short, so one that has begun is finished.
func (b *batcher) predict(ctx context.Context, samples []float32) (prediction.Row, error) {
	own := &job{samples: samples, done: make(chan error, 1)}
	select {
	case <-ctx.Done():
		return prediction.Row{}, ctx.Err()
	case b.queue <- own:
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
		b.run(context.WithoutCancel(ctx), b.gather(own))
	}
	err := <-own.done
	return own.prediction, err
}

func (b *batcher) gather(first *job) []*job {
	batch := []*job{first}
	for samples := len(first.samples); samples < batchSamplesPerCore*b.predictor.Runtime.Threads(); {
		select {
		case next := <-b.queue:
			batch, samples = append(batch, next), samples+len(next.samples)
		default:
			return batch
		}
	}
	return batch
}

func (b *batcher) run(ctx context.Context, batch []*job) {
	rows, err := b.predictor.Predict(ctx, lists.Map(batch, func(j *job) model.Audio { return model.Audio{Samples: j.samples} })...)
	for i, j := range batch {
		switch {
		case err == nil:
			j.prediction = rows[i]
		case len(batch) > 1: // one clip's fault must stay its own
			b.run(ctx, batch[i:i+1])
			continue
		}
		j.done <- err
	}
}
