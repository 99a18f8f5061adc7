package finetune

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/classify/linear"
	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// head is a ridge model of the frozen encoder's pooled leaves. It stays as it is while the encoder learns to
// lower its squared error, which serves classes and numbers alike, and makes epoch 0 the frozen system.
type head struct {
	top *Top
	// frozen holds each row's leaves side by side, wanted its outputs, and shares its weight in the loss.
	frozen, wanted []matrix.Dense
	shares         []float32

	centre, weight, bias torch.Tensor
}

// trainHead is Train for pooled leaves and their targets, which make the job's Loss. Data's Clips hold the
// top's Leaves side by side, for the job's rows.
func (t *Top) trainHead(ctx context.Context, runtime *torch.Runtime, data classify.Dataset, job Job) (Result, error) {
	c, err := linear.Kinds.Parse("ridge", data.Classes == 0)
	if err != nil {
		return Result{}, err
	}
	models, err := c.Train(ctx, runtime, data, []classify.Fit{{Rows: job.Train, Settings: lists.UpTo(len(c.Settings()))}})
	if err != nil {
		return Result{}, err
	}
	h := head{top: t, frozen: data.Clips, wanted: make([]matrix.Dense, len(data.Clips)), shares: make([]float32, len(data.Clips))}
	_, _, bias, classes := linear.Affine(models[0][0])
	h.bias = torch.From(bias.Data)
	for _, rows := range [][]int{job.Train, job.Stop} {
		h.setTargets(data, rows, classes)
	}
	best, least, watched := h, math.Inf(1), job.Stop
	if len(watched) == 0 {
		watched = job.Train
	}
	for _, model := range models[0] {
		centre, weight, _, _ := linear.Affine(model)
		h.centre, h.weight = torch.FromMatrix(centre), torch.FromMatrix(weight)
		if loss := judge(torch.Values[float64](h.loss(watched, nil).To(torch.Float64))); loss < least || !best.weight.Defined() {
			best, least = h, loss
		}
	}
	job.Loss, job.Judge, job.Crop = best.loss, judge, true
	return t.Train(ctx, job)
}

// setTargets makes the classes among some rows weigh equally.
func (h head) setTargets(data classify.Dataset, rows, classes []int) {
	counts := map[float64]int{}
	for _, row := range rows {
		counts[data.Targets[row]]++
	}
	for _, row := range rows {
		target := data.Targets[row]
		h.wanted[row], h.shares[row] = matrix.Vector([]float32{float32(target)}), 1
		if data.Classes > 0 {
			h.wanted[row], h.shares[row] = matrix.New(1, len(classes)), float32(len(rows))/float32(len(counts)*counts[target])
			if output := slices.Index(classes, int(target)); output >= 0 {
				h.wanted[row].Data[output] = 1
			}
		}
	}
}

// loss sums the squared error and then, for judge, the products of outputs and targets, each of those, and the rows' shares.
func (h head) loss(rows []int, outputs map[*extract.Leaf]Output) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		stacked := func(all []matrix.Dense) torch.Tensor { return torch.FromMatrix(matrix.Stack(lists.Pick(all, rows)...)) }
		leaves := torch.CallAll("aten::split_with_sizes", stacked(h.frozen), lists.Map(h.top.Leaves, func(leaf *extract.Leaf) int { return leaf.Width }), 1)
		for i, leaf := range h.top.Leaves {
			if output, changes := outputs[leaf]; changes {
				leaves[i] = output.Rows
			}
		}
		got, wanted := torch.Cat(1, leaves...).Sub(h.centre).MatMul(h.weight.T()), stacked(h.wanted).Sub(h.bias)
		shares, misses := torch.From(lists.Pick(h.shares, rows), len(rows), 1), got.Sub(wanted)
		if len(rows) > 1 { // A shift of all clips' features is the final head's to undo, and would drown the other gradients.
			misses = misses.Sub(misses.Mean(0))
		}
		products := torch.Stack(0, misses.Square(), got.Square(), got.Mul(wanted), wanted.Square())
		return torch.Cat(0, products.Mul(shares).Sum(1, 2), torch.Cat(1, got, wanted).Mul(shares).Sum(0), shares.Sum(0))
	})
}

// judge is the squared error that the outputs have at their best scale and shift. Training makes them bolder, which
// raises the plain error on other speakers even where it sorts their clips better, and which the final head undoes.
func judge(sums []float64) float64 {
	plain, count := sums[4:len(sums)-1], sums[len(sums)-1]
	outputs, targets := plain[:len(plain)/2], plain[len(plain)/2:]
	covariance := func(products float64, x, y []float64) float64 { return products - floats.Dot(x, y)/count }
	got, shared, wanted := covariance(sums[1], outputs, outputs), covariance(sums[2], outputs, targets), covariance(sums[3], targets, targets)
	return wanted - shared*math.Abs(shared)/max(got, math.SmallestNonzeroFloat32)
}
