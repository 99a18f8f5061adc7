package soundbite_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"soundbite"
	"soundbite/classify"
	"soundbite/encoder"
	"soundbite/expr"
	"soundbite/matrix"
	"soundbite/torch"
)

// roughness is an encoder with one tap: for every 10 ms, the logarithms of the samples' power and of their steps'.
type roughness struct{}

const frameSamples = encoder.SampleRate / 100

func (roughness) Info() encoder.Info {
	return encoder.Info{
		Family: "roughness", Checksum: "1", MinSamples: frameSamples, BatchSamples: 10 * encoder.SampleRate,
		Taps: []encoder.Tap{{Name: "energy", Width: 2, Step: 10 * time.Millisecond}}, Default: []string{"energy"},
	}
}

func (roughness) Frames(_ string, samples int, _ bool) int { return samples / frameSamples }

func (roughness) Close() error { return nil }

func (r roughness) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	for clip, samples := range batch.Clips {
		frames := matrix.New(len(samples)/frameSamples, 2)
		for t := range frames.Rows {
			power, steps := 1e-9, 1e-9
			for i := t*frameSamples + 1; i < (t+1)*frameSamples; i++ {
				power += math.Pow(float64(samples[i]), 2)
				steps += math.Pow(float64(samples[i]-samples[i-1]), 2)
			}
			copy(frames.Row(t), []float32{float32(math.Log(power)), float32(math.Log(steps / power))})
		}
		emit(encoder.Piece{Clip: clip, Tap: "energy", Frames: torch.FromMatrix(frames)})
	}
}

// centroids is a classifier that takes the class whose mean is nearest.
type centroids struct{}

func (centroids) Settings() []string { return []string{""} }

func (centroids) Train(_ context.Context, _ *torch.Runtime, data classify.Dataset, fits []classify.Fit) (models [][]*classify.Model, err error) {
	for _, fit := range fits {
		means, counts := matrix.New(data.Classes, data.Clips[0].Cols), make([]float32, data.Classes)
		for _, row := range fit.Rows {
			class := int(data.Targets[row])
			counts[class]++
			for j, value := range data.Clips[row].Row(0) {
				means.Row(class)[j] += (value - means.Row(class)[j]) / counts[class]
			}
		}
		models = append(models, []*classify.Model{{Kind: "centroids", Classes: data.Classes, Weights: map[string]matrix.Dense{"means": means}}})
	}
	return models, nil
}

func nearestCentroid(_ context.Context, _ *torch.Runtime, models []*classify.Model, clips []matrix.Dense) ([][]classify.Outcome, error) {
	outcomes := make([][]classify.Outcome, len(models))
	for i, model := range models {
		for _, clip := range clips {
			scores := make([]float64, model.Classes)
			for class := range scores {
				for j, mean := range model.Weights["means"].Row(class) {
					scores[class] -= math.Pow(float64(clip.Row(0)[j]-mean), 2)
				}
			}
			outcomes[i] = append(outcomes[i], classify.Outcome{Target: float64(floats.MaxIdx(scores)), Scores: scores})
		}
	}
	return outcomes, nil
}

// A program's own encoder and classifier get the folds, the cache, calibration and model files like any other.
func Example_register() {
	err := errors.Join(
		soundbite.RegisterEncoder("roughness", func() (encoder.Encoder, error) { return roughness{}, nil }),
		soundbite.RegisterClassifier("centroids", classify.Kind{
			Parse:   func(expr.Expr, bool) (classify.Classifier, error) { return centroids{}, nil },
			Width:   func(model *classify.Model) (int, error) { return model.Weights["means"].Cols, nil },
			Predict: nearestCentroid,
		}))
	if err != nil {
		log.Fatal(err)
	}
	own := baseline
	own.Encoder, own.Grid = []string{"roughness"}, soundbite.Grid{Classifier: []string{"centroids"}}
	model, err := soundbite.Fit(context.Background(), own)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model)
	// Output: concat(energy), pooled by meanstd, into centroids, for 2 classes (Crisp, No_Food)
}
