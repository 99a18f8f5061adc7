package rnn

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"soundbite/classify"
	"soundbite/torch"
	"soundbite/torch/optim"
)

// trainer trains a group of folds in step, in the scope that made it.
type trainer struct {
	network
	data  classify.Dataset
	clips *sequences
	// folds are sorted by their number of batches, the most first.
	folds   []*foldState
	models  []*classify.Model
	weights stack
	learned []weightSpec
	masks   *dropout
	cohorts []cohort
}

// cohort is a run of folds with the same number of batches. It has an optimiser of its own, which
// rests while other folds take their further batches.
type cohort struct {
	first, count int
	optimiser    optim.Optimiser
}

func newTrainer(n network, data classify.Dataset, clips *sequences, folds []*foldState) *trainer {
	shape := geometry{n.kind, data.Clips[folds[0].Rows[0]].Cols, n.units, data.Classes, n.batchNorm}
	t := &trainer{network: n, data: data, clips: clips, folds: folds}
	// A GPU would otherwise wait while one core draws the weights of all its folds.
	var starting sync.WaitGroup
	for _, fold := range folds {
		starting.Go(func() { fold.start(shape, data, n.scale == scaleStandard) })
	}
	starting.Wait()
	for _, fold := range folds {
		if n.balanced && data.Classes > 0 {
			fold.balance(data.Targets)
		}
		t.models = append(t.models, fold.model)
	}
	t.weights, t.masks = uploadWeights(t.models...), newDropout(n.dropout, n.units, folds)
	oneStep := clips.starts[len(clips.clips)] == len(clips.clips)
	t.learned = slices.DeleteFunc(shape.weights(), func(w weightSpec) bool { return w.measured || oneStep && ofLaterSteps(w) })
	parameters := t.weights.list(t.learned)
	for _, parameter := range parameters {
		parameter.RequireGrad()
	}
	for first := 0; first < len(folds); {
		c := cohort{first: first}
		for ; first < len(folds) && folds[first].batches == folds[c.first].batches; first++ {
			c.count++
		}
		c.optimiser = n.newOptimiser(t.within(c, parameters))
		t.cohorts = append(t.cohorts, c)
	}
	return t
}

// ofLaterSteps reports whether a weight has no part in a clip's first step.
func ofLaterSteps(w weightSpec) bool {
	return strings.Contains(w.name, ".forget") || strings.Contains(w.name, ".recurrent")
}

func (n network) newOptimiser(parameters []torch.Tensor) optim.Optimiser {
	if n.optimiser == "adam" {
		return optim.Adam(parameters)
	}
	return optim.SGD(parameters, n.momentum)
}

// within returns views of a cohort's folds.
func (t *trainer) within(c cohort, tensors []torch.Tensor) []torch.Tensor {
	if c.count == len(t.folds) {
		return tensors
	}
	views := make([]torch.Tensor, len(tensors))
	for i, tensor := range tensors {
		views[i] = torch.Call("aten::detach", tensor).Narrow(0, c.first, c.count)
	}
	return views
}

// run leaves each fold's model trained.
func (t *trainer) run(ctx context.Context) error {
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
			fold.Report(float64(epoch+1) / float64(t.epochs))
		}
	}
	t.weights.download(t.models...)
	return nil
}

// epoch returns each fold's loss, summed over its clips. Nothing else waits for the device.
func (t *trainer) epoch(ctx context.Context, rate float64) []float64 {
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
			for _, c := range t.cohorts {
				if i < t.folds[c.first].batches {
					c.optimiser.Step(t.within(c, gradients), rate)
				}
			}
		})
	}
	return torch.Values[float64](total)
}

// differentiate returns each fold's summed loss on its clips, and the gradients of their mean in the
// order of t.learned. Each clip counts by its weight.
func (t *trainer) differentiate(members [][]int) (sums torch.Tensor, gradients []torch.Tensor) {
	b := t.clips.pack(members...)
	b.Shares = sharesOf(b.sources, func(_, _ int) float32 { return 1 })
	weight := func(fold, clip int) float32 { return t.folds[fold].weight(t.data.Targets[clip]) }
	var losses torch.Tensor
	torch.WithGrad(func() {
		losses = t.loss(newLayers(t.kind, t.weights).forward(b, t.masks), b.clips)
		objective, parameters := losses.Mul(sharesOf(b.clips, weight)).Sum(), t.weights.list(t.learned)
		if len(b.Steps) == 1 { // the weights of later steps have had no part, and get gradients of zero
			for i, w := range t.learned {
				if ofLaterSteps(w) {
					objective = objective.Add(parameters[i].Sum().Mul(0))
				}
			}
		}
		gradients = torch.Gradients(objective, parameters)
	})
	return losses.Mul(perRow(b.clips, weight)).Reshape(len(members), -1).Sum(1), gradients
}

// loss returns each clip's cross-entropy or, in regression, its squared error in standard deviations.
func (t *trainer) loss(outputs torch.Tensor, clips [][]int) torch.Tensor {
	if t.data.Classes > 0 {
		classes := perRow(clips, func(_, clip int) int { return int(t.data.Targets[clip]) })
		return torch.Call("aten::gather", outputs.LogSoftmax(-1), -1, classes).Mul(-1)
	}
	return outputs.Sub(perRow(clips, func(fold, clip int) float32 {
		mean, deviation := targetScaling(t.models[fold])
		if deviation == 0 {
			return 0
		}
		return float32((t.data.Targets[clip] - mean) / deviation)
	})).Square()
}

func targetScaling(model *classify.Model) (mean, deviation float64) {
	return float64(model.Weights["target.mean"].Data[0]), float64(model.Weights["target.deviation"].Data[0])
}
