package soundbite

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/encoder"
	pipeline "soundbite/internal/model"
)

// SampleRate is the rate, in Hz, at which the encoders hear.
const SampleRate = encoder.SampleRate

// Predictor applies a model to samples in memory. It keeps the encoders loaded, touches no cache, and is safe
// for concurrent use.
type Predictor struct {
	// Classes are in the order of a prediction's scores, and nil for a regression.
	Classes []string

	open *pipeline.Predictor
}

// Open loads a model's encoders. The caller must Close the predictor.
func Open(ctx context.Context, model *Model, use Use) (*Predictor, error) {
	open, err := model.trained.Open(ctx, use)
	if err != nil {
		return nil, err
	}
	return &Predictor{model.Classes, open}, nil
}

// Predict takes one clip's mono samples, on a scale where full level is 1, at any rate in Hz.
func (p *Predictor) Predict(ctx context.Context, samples []float32, rate int) (Prediction, error) {
	samples, err := audio.Resample(samples, rate, SampleRate)
	if err != nil {
		return Prediction{}, err
	}
	predictions, err := p.open.Predict(ctx, samples)
	if err != nil {
		return Prediction{}, err
	}
	return predictions[0], nil
}

var errStopped = errors.New("the caller stopped the stream")

// Stream takes a recording in blocks of any size, at [SampleRate], and yields each window or event, as the
// predictor's [Use] says, as soon as it has ended. Memory does not grow with the recording.
func (p *Predictor) Stream(ctx context.Context, blocks iter.Seq[[]float32]) iter.Seq2[Prediction, error] {
	source := func(emit func([]float32) error) error {
		for block := range blocks {
			if err := cmp.Or(emit(block), ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	}
	return func(yield func(Prediction, error) bool) {
		err := p.open.Timeline(ctx, corpus.Clip{}, source, 1, func(row Prediction) error {
			if !yield(row, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Prediction{}, err)
		}
	}
}

// Close frees the encoders, once the calls in progress have ended. Later calls fail.
func (p *Predictor) Close() error { return p.open.Close() }
