package rnn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"soundbite/classify"
	"soundbite/torch"
	"soundbite/torch/optim"
)

// netTrainer trains a group of folds in step, in the scope that made it.
type netTrainer struct {
	network
	data  classify.Dataset
	clips *sequences
	// folds are sorted by their number of batches, the most first.
	folds   []*netFold
	models  []*classify.Model
	weights netTensors
	learned []netWeight
	masks   *netDropout
	cohorts []netCohort
}

// netCohort is a run of folds with the same number of batches. It has an optimiser of its own, which
// rests while other folds take their further batches.
type netCohort struct {
	first, count int
	optimiser    optim.Optimiser
}

func newNetTrainer(n network, data classify.Dataset, clips *sequences, folds []*netFold) *netTrainer {
	shape := netShape{n.kind, data.Clips[folds[0].Rows[0]].Cols, n.units, data.Classes, n.batchNorm}
	t := &netTrainer{network: n, data: data, clips: clips, folds: folds}
	for _, fold := range folds {
		fold.start(shape, data, n.scale == scaleStandard)
		t.models = append(t.models, fold.model)
	}
	t.weights, t.masks = uploadWeights(t.models...), newNetDropout(n.dropout, n.units, folds)
	t.learned = slices.DeleteFunc(shape.weights(), func(w netWeight) bool { return w.measured })
	parameters := t.weights.list(t.learned)
	for _, parameter := range parameters {
		parameter.RequireGrad()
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

func (n network) newOptimiser(parameters []torch.Tensor) optim.Optimiser {
	if n.optimiser == "adam" {
		return optim.Adam(parameters)
	}
	return optim.SGD(parameters, n.momentum)
}

// within returns views of a cohort's folds.
func (t *netTrainer) within(cohort netCohort, tensors []torch.Tensor) []torch.Tensor {
	if cohort.count == len(t.folds) {
		return tensors
	}
	views := make([]torch.Tensor, len(tensors))
	for i, tensor := range tensors {
		views[i] = torch.Call("aten::detach", tensor).Narrow(0, cohort.first, cohort.count)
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

// differentiate returns each fold's summed loss on its clips, and the gradients of their mean in the
// order of t.learned.
func (t *netTrainer) differentiate(members [][]int) (losses torch.Tensor, gradients []torch.Tensor) {
	pass := netPass{kind: t.kind, weights: t.weights, batch: t.clips.pack(members...), training: true, dropout: t.masks}
	losses, slopes := t.loss(pass.forward(t.clips), pass.batch.clips)
	shares := sharesOf(pass.batch.clips)
	gradients = pass.backward(slopes.MulInPlace(shares)).list(t.learned)
	for i, w := range t.learned {
		if !gradients[i].Defined() { // no clip had a second step
			gradients[i] = torch.Zeros(byFold(len(members), w.rows, w.cols)...)
		}
	}
	return losses.MulInPlace(torch.Call("aten::sign", shares)).Reshape(len(members), -1).Sum(1), gradients
}

// loss returns each clip's cross-entropy or, in regression, its squared error in standard deviations,
// and the slope of that in the outputs.
func (t *netTrainer) loss(outputs torch.Tensor, clips [][]int) (losses, slopes torch.Tensor) {
	if t.data.Classes > 0 {
		classes := perRow(clips, func(_, clip int) int { return int(t.data.Targets[clip]) })
		truth := torch.Call("aten::scatter_.value", torch.Zeros(outputs.Shape()...), -1, classes, 1)
		return torch.Call("aten::gather", outputs.LogSoftmax(-1), -1, classes).Mul(-1), outputs.Softmax(-1).SubInPlace(truth)
	}
	misses := outputs.Sub(perRow(clips, func(fold, clip int) float32 {
		mean, deviation := targetScaling(t.models[fold])
		if deviation == 0 {
			return 0
		}
		return float32((t.data.Targets[clip] - mean) / deviation)
	}))
	return misses.Square(), misses.Mul(2)
}

func targetScaling(model *classify.Model) (mean, deviation float64) {
	return float64(model.Weights["target.mean"].Data[0]), float64(model.Weights["target.deviation"].Data[0])
}
