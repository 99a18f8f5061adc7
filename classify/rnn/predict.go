package rnn

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// predictionRows bounds a batch of several clips, and so the memory that predicting takes.
const predictionRows = 1 << 14

func predictNetwork(ctx context.Context, runtime *torch.Runtime, models []*classify.Model, clips []matrix.Dense) ([][]classify.Outcome, error) {
	outcomes := make([][]classify.Outcome, len(models))
	for i := range outcomes {
		outcomes[i] = make([]classify.Outcome, len(clips))
	}
	ends := predictionBatches(clips)
	batches := len(ends) - 1
	err := runtime.EachExact(ctx, len(models)*batches, func(job int) error {
		model, first, end := job/batches, ends[job%batches], ends[job%batches+1]
		return predictBatch(models[model], clips[first:end], outcomes[model][first:end])
	})
	if err != nil {
		return nil, err
	}
	return outcomes, nil
}

// predictionBatches returns 0, and then where each batch ends.
func predictionBatches(clips []matrix.Dense) []int {
	ends, rows := []int{0}, 0
	for i, clip := range clips {
		if rows += clip.Rows; rows >= predictionRows || i == len(clips)-1 {
			ends, rows = append(ends, i+1), 0
		}
	}
	return ends
}

func predictBatch(model *classify.Model, clips []matrix.Dense, outcomes []classify.Outcome) error {
	steps := newSequences(model.Kind, clips)
	defer steps.free()
	b := steps.pack(lists.UpTo(len(clips)))
	outputs, order := newLayers(model.Kind, uploadWeights(model)).forward(b, nil), b.clips[0]
	if !outputs.Matrix().Finite() {
		return fmt.Errorf("the %s model overflows on these clips (use the features that it was trained on)", model.Kind)
	}
	if model.Classes == 0 {
		mean, deviation := targetScaling(model)
		for i, value := range torch.Values[float64](outputs) {
			outcomes[order[i]] = classify.Outcome{Target: mean + deviation*value}
		}
		return nil
	}
	probabilities := torch.Values[float64](outputs.To(torch.Float64).Softmax(-1))
	for i, clip := range order {
		scores := slices.Clone(probabilities[i*model.Classes:][:model.Classes])
		outcomes[clip] = classify.Outcome{Target: float64(floats.MaxIdx(scores)), Scores: scores}
	}
	return nil
}
