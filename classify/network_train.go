package classify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"soundbite/internal/train"
	"soundbite/torch"
)

// netTrainer trains a group of folds in step, in the scope that made it.
type netTrainer struct {
	network
	data  Dataset
	clips *sequences
	// folds are sorted by their number of batches, the most first.
	folds   []*netFold
	models  []*Model
	weights netTensors
	learned []netWeight
	masks   *netDropout
	cohorts []netCohort
}

// netCohort is a run of folds with the same number of batches. It has an optimiser of its own, which
// rests while other folds take their further batches.
type netCohort struct {
	first, count int
	optimiser    train.Optimiser
}

func newNetTrainer(n network, data Dataset, clips *sequences, folds []*netFold) *netTrainer {
	shape := netShape{n.kind, data.Clips[folds[0].Rows[0]].Cols, n.units, data.Classes, n.batchNorm}
	t := &netTrainer{network: n, data: data, clips: clips, folds: folds}
	for _, fold := range folds {
		fold.start(shape, data, n.scale == scaleStandard)
		t.models = append(t.models, fold.model)
	}
	t.weights, t.masks = uploadWeights(t.models...), newNetDropout(n.dropout, n.units, folds)
	t.learned = slices.DeleteFunc(shape.weights(), func(w netWeight) bool { return w.role == measured })
	var parameters []torch.Tensor
	for _, w := range t.learned {
		parameters = append(parameters, t.weights[w.name].RequireGrad())
	}
	for first := 0; first < len(folds); {
		cohort := netCohort{first: first}
		for ; first < len(folds) && folds[first].batches == folds[cohort.first].batches; first++ {
			cohort.count++
		}
		cohort.optimiser = n.newOptimiser(t.within(cohort, parameters))
		t.cohorts = append(t.cohorts, cohort)
	}
	return t
}

func (n network) newOptimiser(parameters []torch.Tensor) train.Optimiser {
	if n.optimiser == "adam" {
		return train.Adam(parameters)
	}
	return train.SGD(parameters, n.momentum)
}

// within returns views of a cohort's folds.
func (t *netTrainer) within(cohort netCohort, tensors []torch.Tensor) []torch.Tensor {
	if cohort.count == len(t.folds) {
		return tensors
	}
	views := make([]torch.Tensor, len(tensors))
	for i, tensor := range tensors {
		views[i] = withoutGradient(tensor).Narrow(0, cohort.first, cohort.count)
	}
	return views
}

// run leaves each fold's model trained.
func (t *netTrainer) run(ctx context.Context) error {
	for epoch := range t.epochs {
		var losses []float64
		torch.Scoped(func() { losses = t.epoch(ctx, t.rate*math.Pow(t.decay, float64(epoch))) })
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, fold := range t.folds {
			if math.IsNaN(losses[i]) || math.IsInf(losses[i], 0) {
				return fmt.Errorf("%s diverged in epoch %d (lower lr, or use scale=standard)", t.kind, epoch+1)
			}
			fold.model.Losses = append(fold.model.Losses, losses[i]/float64(len(fold.Rows)))
		}
	}
	t.weights.download(t.models...)
	return nil
}

// epoch returns each fold's loss, summed over its clips. Nothing else waits for the device.
func (t *netTrainer) epoch(ctx context.Context, rate float64) []float64 {
	for _, fold := range t.folds {
		fold.shuffle()
	}
	total := torch.Zeros(len(t.folds))
	for i := 0; i < t.folds[0].batches && ctx.Err() == nil; i++ {
		members := make([][]int, len(t.folds))
		for f, fold := range t.folds {
			members[f] = fold.batch(i, t.batch)
		}
		torch.Scoped(func() {
			losses, gradients := t.differentiate(members)
			total.AddInPlace(losses)
			for _, cohort := range t.cohorts {
				if i < t.folds[cohort.first].batches {
					cohort.optimiser.Step(t.within(cohort, gradients), rate)
				}
			}
		})
	}
	return torch.Values[float64](total)
}

// differentiate returns each fold's summed loss on its clips, and the gradients of their mean.
func (t *netTrainer) differentiate(members [][]int) (losses torch.Tensor, gradients []torch.Tensor) {
	batch := t.clips.pack(members...)
	counts := make([]float32, len(members))
	for f, clips := range members {
		counts[f] = float32(max(len(clips), 1))
	}
	var objective torch.Tensor
	torch.WithGrad(func() {
		outputs := torch.Compute(func() torch.Tensor {
			return netPass{kind: t.kind, weights: t.weights, batch: batch, training: true, dropout: t.masks}.forward(t.clips)
		})
		losses = t.loss(outputs, members).Mul(realRows(batch.lasts)).Reshape(len(members), -1).Sum(1)
		objective = losses.Div(torch.From(counts)).Sum()
	})
	return losses, t.gradients(objective, len(batch.sizes))
}

// loss returns each clip's cross-entropy or, in regression, its squared error in standard deviations.
func (t *netTrainer) loss(outputs torch.Tensor, members [][]int) torch.Tensor {
	padded := make([][]int, len(members))
	for f, clips := range members {
		padded[f] = slices.Concat(clips, slices.Repeat([]int{paddingRow}, outputs.Size(-2)-len(clips)))
	}
	if t.data.Classes > 0 {
		classes := perRow(padded, func(_, clip int) int { return int(t.data.Targets[clip]) })
		return torch.Call("aten::gather", outputs.LogSoftmax(-1), -1, classes).Mul(-1)
	}
	return outputs.Sub(perRow(padded, func(fold, clip int) float32 {
		mean, deviation := targetScaling(t.models[fold])
		return float32((t.data.Targets[clip] - mean) / max(deviation, math.SmallestNonzeroFloat32))
	})).Square()
}

func targetScaling(model *Model) (mean, deviation float64) {
	return float64(model.Weights["target.mean"].Data[0]), float64(model.Weights["target.deviation"].Data[0])
}

// gradients are in the order of t.learned, and zero for the weights that so few steps leave idle.
func (t *netTrainer) gradients(objective torch.Tensor, steps int) []torch.Tensor {
	idle := func(w netWeight) bool { return w.role == learnedOverTime && steps == 1 }
	var used []torch.Tensor
	for _, w := range t.learned {
		if !idle(w) {
			used = append(used, t.weights[w.name])
		}
	}
	gradients := torch.Gradients(objective, used)
	for i, w := range t.learned {
		if idle(w) {
			gradients = slices.Insert(gradients, i, torch.Zeros(t.weights[w.name].Shape()...))
		}
	}
	return gradients
}
