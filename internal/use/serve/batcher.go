package serve

import (
	"context"

	"soundbite/encoder"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// batchSamplesPerCore bounds a batch, and so how long its first clip waits for the others.
const batchSamplesPerCore = 30 * encoder.SampleRate

// batcher predicts together the clips that arrived while it was busy. A clip that finds it idle waits for nothing.
type batcher struct {
	predictor *pipeline.Predictor
	// queue hands clips to whoever holds the turn.
	queue chan *job
	turn  chan struct{}
}

type job struct {
	samples    []float32
	prediction prediction.Row
	done       chan error
}

func newBatcher(predictor *pipeline.Predictor) *batcher {
	return &batcher{predictor, make(chan *job), make(chan struct{}, 1)}
}

func (b *batcher) predict(samples []float32) (prediction.Row, error) {
	own := &job{samples: samples, done: make(chan error, 1)}
	select {
	case b.queue <- own:
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
		b.run(b.gather(own))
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

// run has a context of its own, so that a client who leaves fails no other.
func (b *batcher) run(batch []*job) {
	predictions, err := b.predictor.Predict(context.Background(), lists.Map(batch, func(j *job) []float32 { return j.samples })...)
	for i, j := range batch {
		switch {
		case err == nil:
			j.prediction = predictions[i]
		case len(batch) > 1: // one clip's fault must stay its own
			b.run(batch[i : i+1])
			continue
		}
		j.done <- err
	}
}
