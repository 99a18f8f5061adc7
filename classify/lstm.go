package classify

import (
	"math"
	"slices"

	"soundbite/torch"
)

var lstmLayers = []string{"lstm1", "lstm2"}

// Batch normalisation has PyTorch's constants.
const (
	normEpsilon  = 1e-5
	normMomentum = 0.1
)

// lstmWeights lists one layer's matrices. "gates" holds the input, cell and output gates. The forget
// gate is apart because a first step has nothing to forget. "recurrent" holds all four, in that order.
func (s netShape) lstmWeights(layer string, width int) []netWeight {
	list := slices.Concat(
		affineWeights(layer+".gates", 3*s.units, width, s.units, learnedAlways),
		affineWeights(layer+".forget", s.units, width, s.units, learnedOverTime),
		[]netWeight{{layer + ".recurrent", 4 * s.units, s.units, 0, 1 / math.Sqrt(float64(s.units)), learnedOverTime}},
	)
	if s.batchNorm {
		list = append(list,
			netWeight{layer + ".norm.gain", 1, width, 1, 0, learnedAlways},
			netWeight{layer + ".norm.shift", 1, width, 0, 0, learnedAlways},
			netWeight{layer + ".norm.mean", 1, width, 0, 0, measured},
			netWeight{layer + ".norm.variance", 1, width, 1, 0, measured},
		)
	}
	return list
}

// netPass is one pass of a batch through a network.
type netPass struct {
	kind    string
	weights netTensors
	batch   netBatch
	// training normalises by the batch's statistics, and moves the stored ones toward them.
	training bool
	dropout  *netDropout // nil for none
}

// forward returns [clips, outputs] for each fold.
func (p netPass) forward(clips *sequences) torch.Tensor {
	x := p.batch.input(clips).SubInPlace(p.weights["input.centre"]).MulInPlace(p.weights["input.factor"])
	if p.kind == waveKind {
		x = torch.Compute(func() torch.Tensor { return p.weights.convolve(x) })
	}
	x = p.dropout.apply(p.lstm(lstmLayers[0], x), p.batch.sources)
	x = p.dropout.apply(p.batch.lastSteps(p.lstm(lstmLayers[1], x)), p.batch.lasts)
	return p.weights.affine("output", x)
}

// lstm maps the batch's rows to one layer's hidden states.
func (p netPass) lstm(layer string, x torch.Tensor) torch.Tensor {
	var states torch.Store
	defer states.Free()
	return torch.Compute(func() torch.Tensor {
		gates, forgets := p.project(layer, x)
		hidden := make([]torch.Tensor, len(p.batch.sizes))
		var h, c torch.Tensor
		for t := range hidden {
			torch.Scoped(func() {
				if t == 0 {
					h, c = lstmFirstStep(gates[t])
				} else {
					h, c = lstmStep(gates[t], forgets[t-1], h, c, p.weights[layer+".recurrent"])
				}
				h, c = states.Keep(h), states.Keep(c)
			})
			hidden[t] = h
		}
		return torch.Cat(-2, hidden...)
	})
}

func lstmFirstStep(gates torch.Tensor) (h, c torch.Tensor) {
	g := splitEvenly(gates, 3)
	c = g[0].Sigmoid().Mul(g[1].Tanh())
	return g[2].Sigmoid().Mul(c.Tanh()), c
}

// lstmStep continues the clips that have not ended, which are the first rows of h and c.
func lstmStep(gates, forget, h, c, recurrent torch.Tensor) (torch.Tensor, torch.Tensor) {
	if rows := gates.Size(-2); rows < h.Size(-2) {
		h, c = h.Narrow(-2, 0, rows), c.Narrow(-2, 0, rows)
	}
	g := splitEvenly(foldProduct(h, recurrent).AddInPlace(torch.Cat(-1, gates, forget)), 4)
	c = g[0].Sigmoid().Mul(g[1].Tanh()).AddInPlace(g[3].Sigmoid().Mul(c))
	return g[2].Sigmoid().Mul(c.Tanh()), c
}

func splitEvenly(x torch.Tensor, parts int) []torch.Tensor {
	return torch.CallAll("aten::chunk", x, parts, -1)
}

// project returns what the input adds to the gates of each step, and to the forget gate of each
// step but the first. All steps share one product.
func (p netPass) project(layer string, x torch.Tensor) (gates, forgets []torch.Tensor) {
	x, gain, shift := p.normalise(layer+".norm", x)
	bySteps := func(name string, x torch.Tensor, sizes []int) []torch.Tensor {
		weight, bias := p.weights[name+".weight"], p.weights[name+".bias"]
		if gain.Defined() {
			// (x∘gain + shift)·Wᵀ = x·(W∘gain)ᵀ + shift·Wᵀ. Written so, gain and shift get their
			// gradients without one for x, which would be a third product as large as the other two.
			weight, bias = weight.Mul(gain), bias.Add(shift.MatMul(weight.T()))
		}
		return torch.CallAll("aten::split_with_sizes", foldProduct(x, weight).AddInPlace(bias), sizes, -2)
	}
	sizes := p.batch.sizes
	gates = bySteps(layer+".gates", x, sizes)
	if len(sizes) > 1 {
		forgets = bySteps(layer+".forget", x.Narrow(-2, sizes[0], p.batch.rows-sizes[0]), sizes[1:])
	}
	return gates, forgets
}

// normalise returns the batch normalisation of x as centred∘gain + shift, or x alone for a network
// that has none.
func (p netPass) normalise(norm string, x torch.Tensor) (centred, gain, shift torch.Tensor) {
	mean, variance := p.weights[norm+".mean"], p.weights[norm+".variance"]
	switch {
	case !mean.Defined():
		return x, gain, shift
	case p.training:
		centred, variance = p.measure(x, mean, variance)
	default:
		centred = x.Sub(mean)
	}
	return centred, p.weights[norm+".gain"].Div(variance.Add(normEpsilon).Sqrt()), p.weights[norm+".shift"]
}

// measure centres x and finds its variance, over each fold's real rows, and updates the running figures.
func (p netPass) measure(x, runningMean, runningVariance torch.Tensor) (centred, variance torch.Tensor) {
	isReal := realRows(p.batch.sources).T()
	count := torch.Call("aten::sum.dim_IntList", isReal, []int{-1}, true)
	share := isReal.Div(count.ClampMin(1))
	mean := share.MatMul(x)
	centred = x.Sub(mean)
	variance = share.MatMul(centred.Mul(centred))

	momentum := torch.Call("aten::sign", count).Mul(normMomentum) // a fold without a batch stays
	unbiased := withoutGradient(variance).Mul(count.Div(count.Sub(1).ClampMin(1)))
	torch.Call("aten::lerp_.Tensor", runningMean, withoutGradient(mean), momentum)
	torch.Call("aten::lerp_.Tensor", runningVariance, unbiased, momentum)
	return centred, variance
}

func withoutGradient(x torch.Tensor) torch.Tensor { return torch.Call("aten::detach", x) }
