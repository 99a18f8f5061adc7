package linear

import (
	"context"
	"math"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// sharedGram is the Gram matrix of the examples of several fits. Each fit scales the features by its own rows, so
// its part is only near its own matrix. That is enough for splitting, whose solution it does not affect.
type sharedGram struct {
	examples *shared
	gram     matrix.Dense
}

// shareGram returns nil unless the fits use splitting, and their own matrices would take more work.
func (l *linear) shareGram(ctx context.Context, runtime *torch.Runtime, data classify.Dataset, fits []classify.Fit) (*sharedGram, error) {
	if l.kind != "svm" || l.scale == scaleRange || len(fits) < 2 {
		return nil, nil
	}
	s, alone := newShared(l, data, fits), 0.0
	for _, fit := range fits {
		if rows := len(s.examplesOf(fit.Rows)); rows >= l.leastSplit {
			alone += float64(rows) * float64(rows)
		}
	}
	if alone <= 1.5*float64(s.size)*float64(s.size) || !suitsGram(s.size, data.Clips[s.clips[0]].Cols, l.side) {
		return nil, nil
	}
	vectors, t, err := l.examples(data, s.clips)
	if err != nil {
		return nil, err
	}
	var found *sharedGram
	err = runtime.EachExact(ctx, 1, func(int) error {
		x, _ := newDesign(coresOf(ctx, runtime), vectors, t.weights, l.scale, l.penalisedBias)
		if x.trace() < math.MaxFloat32 {
			found = &sharedGram{s, x.gram(torch.Float32).Matrix()}
		}
		return nil
	})
	return found, err
}

// among returns the part of some clips, centred as their own design is. The examples' weights average 1.
func (g *sharedGram) among(rows []int, weights []float64) torch.Tensor {
	examples := g.examples.examplesOf(rows)
	part := torch.Empty(len(examples), len(examples))
	cores(oneCore).strips(len(examples), tileRows, func(first, count int) {
		strip := lists.Map(examples[first:first+count], func(i int) matrix.Dense { return g.gram.Slice(i, i+1) })
		part.Narrow(0, first, count).CopyFrom(torch.FromMatrix(matrix.Stack(strip...)).IndexSelect(1, torch.From(examples)))
	})
	if g.examples.scale == scaleNone {
		return part
	}
	shares := torch.From(weights).Div(len(weights)).To(torch.Float32)
	withMean := part.MatMul(shares)
	// Centring takes away the constant that carries the bias, so that is put back.
	corner := withMean.MatMul(shares).Add(1)
	return part.SubInPlace(withMean.Sub(corner)).SubInPlace(withMean.Unsqueeze(1))
}
