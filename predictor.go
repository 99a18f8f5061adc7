package soundbite

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/model"
)

// SampleRate is the rate, in Hz, at which the encoders hear.
const SampleRate = encoder.SampleRate

// Predictor applies a model to samples in memory. It keeps the encoders loaded, touches no cache, and is safe
// for concurrent use.
type Predictor struct {
	// Classes are in the order of a prediction's scores, and nil for a regression.
	Classes []string

	open model.Predictor
}

// Open loads a model's encoders. The caller must Close the predictor.
func Open(ctx context.Context, m *Model, use Use) (*Predictor, error) {
	if use.Unit != "" {
		return nil, errors.New("a Unit joins the clips of a corpus, so only Model.Predict takes it")
	}
	open, err := m.trained.OpenForSamples(ctx, use.sorted())
	if err != nil {
		return nil, err
	}
	return &Predictor{open.Model.Classes(), open}, nil
}

// Predict takes one clip's mono samples, on a scale where full level is 1, at any rate in Hz.
func (p *Predictor) Predict(ctx context.Context, samples []float32, rate int) (Prediction, error) {
	samples, err := atSampleRate(samples, rate)
	if err != nil {
		return Prediction{}, err
	}
	predictions, err := p.open.Predict(ctx, model.Audio{Samples: samples})
	if err != nil {
		return Prediction{}, err
	}
	return predictions[0], nil
}

func atSampleRate(samples []float32, rate int) ([]float32, error) {
	if err := audio.CheckSamples(samples); err != nil {
		return nil, err
	}
	return audio.Resample(samples, rate, SampleRate)
}

var errStopped = errors.New("the caller stopped the stream")

// Stream takes a recording in blocks of any size, at [SampleRate], and yields each window or event, as the
// predictor's [Use] says, as soon as it has ended. Memory does not grow with the recording.
func (p *Predictor) Stream(ctx context.Context, blocks iter.Seq[[]float32]) iter.Seq2[Prediction, error] {
	read := func(emit func([]float32) error) error {
		for block := range blocks {
			if err := cmp.Or(audio.CheckSamples(block), ctx.Err()); err != nil {
				return err
			}
			if err := emit(block); err != nil {
				return err
			}
		}
		return nil
	}
	return func(yield func(Prediction, error) bool) {
		err := p.open.Timeline(ctx, model.Recording{Read: read, Live: true}, func(row Prediction) error {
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
