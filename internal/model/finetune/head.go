package finetune

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"soundbite/classify"
	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	// These are the head's peak rate times its width, which is about the most that a step can move an output.
	// A class's score has further to go than a standardised number.
	classStep, numberStep = 1.0, 0.25
	// dropout is the share of the pooled features that the head does not see of a clip.
	dropout = 0.3
	// smoothing is the share of a label that is spread over all classes.
	smoothing = 0.1
)

// head is a linear layer on the pooled leaves. It is trained with the top, and then dropped.
type head struct {
	leaves  []*extract.Leaf
	classes int
	dropout float64
	// wanted holds each training row's smoothed label times its class's weight, or its standardised number.
	wanted []matrix.Dense
	// centre and spread are those of the frozen features.
	centre, spread torch.Tensor
	weight, bias   torch.Tensor
}

// newHead takes the frozen features of the training rows.
func newHead(leaves []*extract.Leaf, frozen []matrix.Dense, e Examples) head {
	h := head{leaves: leaves, classes: e.Classes, dropout: dropout, wanted: wantedOutputs(e)}
	h.centre = torch.Compute(func() torch.Tensor { return torch.FromMatrix(matrix.Stack(frozen...)).Mean(0) })
	h.spread = torch.Compute(func() torch.Tensor {
		spread := torch.FromMatrix(matrix.Stack(frozen...)).Sub(h.centre).Square().Mean(0).Sqrt()
		// A feature that is all but constant may not stay so, and would then drown the others.
		return spread.Add(spread.Mean(0).Mul(0.01)).ClampMin(classify.LeastSpread)
	})
	h.weight = torch.Zeros(frozen[0].Cols, max(1, e.Classes)).RequireGrad()
	h.bias = torch.Zeros(max(1, e.Classes)).RequireGrad()
	return h
}

func wantedOutputs(e Examples) []matrix.Dense {
	wanted := make([]matrix.Dense, len(e.Targets))
	if e.Classes == 0 {
		mean, spread := stat.PopMeanStdDev(lists.Pick(e.Targets, e.Train), nil)
		for _, row := range e.Train {
			wanted[row] = matrix.Vector([]float32{float32((e.Targets[row] - mean) / spread)})
		}
		return wanted
	}
	counts := map[float64]int{}
	for _, row := range e.Train {
		counts[e.Targets[row]]++
	}
	for _, row := range e.Train {
		weight := float32(len(e.Train)) / float32(len(counts)*counts[e.Targets[row]]) // so that classes weigh equally
		label := slices.Repeat([]float32{weight * smoothing / float32(e.Classes)}, e.Classes)
		label[int(e.Targets[row])] += weight * (1 - smoothing)
		wanted[row] = matrix.Vector(label)
	}
	return wanted
}

func (h head) parameters() []torch.Tensor { return []torch.Tensor{h.weight, h.bias} }

func (h head) rate() float64 {
	if h.classes == 0 {
		return numberStep / float64(h.weight.Size(0))
	}
	return classStep / float64(h.weight.Size(0))
}

// loss is the cross-entropy of classes, or the squared error of numbers.
func (h head) loss(batch Batch) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		rowsOf := func(leaf *extract.Leaf) torch.Tensor { return batch.Outputs[leaf].Rows }
		pooled := torch.Cat(1, lists.Map(h.leaves, rowsOf)...)
		wanted := torch.FromMatrix(matrix.Stack(lists.Pick(h.wanted, batch.Rows)...))
		features := pooled.Sub(h.centre).Div(h.spread)
		if len(batch.Rows) > 1 {
			// A shift of all clips' features is the final classifier's to undo, and would drown the other gradients.
			features = features.Sub(features.Mean(0))
		}
		got := features.Mul(h.dropoutMask(batch.Seed, features.Shape())).MatMul(h.weight).Add(h.bias)
		if h.classes == 0 {
			return got.Sub(wanted).Square().Sum()
		}
		return got.LogSoftmax(1).Mul(wanted).Sum().Mul(-1)
	})
}

// dropoutMask is drawn here, and not by libtorch, so that it depends on the seed alone.
func (h head) dropoutMask(seed uint64, shape []int) torch.Tensor {
	random, mask := rand.New(rand.NewPCG(seed, 0)), matrix.New(shape[0], shape[1])
	for i := range mask.Data {
		if random.Float64() >= h.dropout {
			mask.Data[i] = float32(1 / (1 - h.dropout))
		}
	}
	return torch.FromMatrix(mask)
}
