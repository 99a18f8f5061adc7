package nn

import (
	"slices"

	"soundbite/torch"
)

// The layers in this file can hold a stack of networks, such as the folds of a cross-validation: every weight
// and input then has one more leading dimension, so that one operator serves them all.

// Packing describes rows that hold every sequence's first step, then the second step of those that have one,
// and so on, with the longest sequences first.
type Packing struct {
	// Steps holds the number of rows at each step.
	Steps []int
	// Shares, [rows, 1], is each row's weight in the statistics of a batch, and 0 for padding. It is
	// defined only in training.
	Shares torch.Tensor
}

// LSTM is one layer of long short-term memory, whose input may be normalised first.
type LSTM struct {
	Norm BatchNorm
	// Gates gives the input's part in the gates o, i and g. The forget gate f is apart, because a first
	// step has nothing to forget.
	Gates, Forget Affine
	// Recurrent gives the hidden state's part in o, i, g and f.
	Recurrent Affine
}

// Forward maps packed [rows, in] to [rows, units].
func (l LSTM) Forward(x torch.Tensor, p Packing) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		inputs := l.project(x, p)
		o, i, g, _ := gatesOf(inputs[0], 3)
		c := i.Sigmoid().Mul(tanh(g))
		h := o.Sigmoid().Mul(tanh(c))
		states := []torch.Tensor{h}
		for _, input := range inputs[1:] {
			running := input.Size(-2)
			o, i, g, f := gatesOf(input.Add(l.Recurrent.Forward(h.Narrow(-2, 0, running))), 4)
			c = f.Sigmoid().Mul(c.Narrow(-2, 0, running)).Add(i.Sigmoid().Mul(tanh(g)))
			h = o.Sigmoid().Mul(tanh(c))
			states = append(states, h)
		}
		return torch.Cat(-2, states...)
	})
}

// project returns the input's part in each step's gates, from one product for all steps.
func (l LSTM) project(x torch.Tensor, p Packing) []torch.Tensor {
	x, scaled := l.Norm.before(x, p.Shares)
	inputs := splitRows(scaled(l.Gates).Forward(x), p.Steps)
	if first := p.Steps[0]; len(p.Steps) > 1 {
		for t, forget := range splitRows(scaled(l.Forget).Forward(x.Narrow(-2, first, x.Size(-2)-first)), p.Steps[1:]) {
			inputs[t+1] = torch.Cat(-1, inputs[t+1], forget)
		}
	}
	return inputs
}

func splitRows(x torch.Tensor, counts []int) []torch.Tensor {
	return torch.CallAll("aten::split_with_sizes", x, counts, -2)
}

func gatesOf(z torch.Tensor, count int) (o, i, g, f torch.Tensor) {
	gates := slices.Grow(torch.CallAll("aten::chunk", z, count, -1), 1)[:4]
	return gates[0], gates[1], gates[2], gates[3]
}

func tanh(x torch.Tensor) torch.Tensor { return torch.Call("aten::tanh", x) }

// Affine is x·Weight + Bias in float32, for a Weight of [in, out] and an optional Bias of [1, out]. It is the
// Linear of small networks that are trained from scratch, since oneDNN takes such a weight without a copy.
type Affine struct{ Weight, Bias Parameter }

// Forward maps [rows, in] to [rows, out].
func (a Affine) Forward(x torch.Tensor) torch.Tensor {
	y := stackedProduct(x, a.Weight.Tensor())
	if a.Bias.Defined() {
		return y.AddInPlace(a.Bias.Tensor())
	}
	return y
}

// smallProduct is the number of multiplications that do not repay oneDNN's compiling a kernel for each shape.
const smallProduct = 20 << 20

func stackedProduct(a, b torch.Tensor) torch.Tensor {
	if shape := b.Shape(); len(shape) == 2 && a.Size(0)*shape[0]*shape[1] > smallProduct {
		return torch.Product(a, b.T())
	}
	return a.MatMul(b)
}

// BatchNorm is (x - mean) / √(variance + ε) · Gain + Shift, for weights of [1, width]. In training it takes the
// batch's statistics, and moves Mean and Variance toward them. The zero value changes nothing.
type BatchNorm struct{ Gain, Shift, Mean, Variance Parameter }

// Batch normalisation has PyTorch's constants.
const (
	normEpsilon  = 1e-5
	normMomentum = 0.1
)

// Below fewRows, it is cheaper to scale the rows themselves than to scale the next layer's weight.
const fewRows = 192

// before returns x less its mean, and a function that folds the scale and the shift into the next layer. The
// backward pass then needs no gradient for that layer's input, which would cost as much as the layer itself.
func (n BatchNorm) before(x, shares torch.Tensor) (centred torch.Tensor, scaled func(Affine) Affine) {
	unchanged := func(a Affine) Affine { return a }
	if !n.Gain.Defined() {
		return x, unchanged
	}
	mean, variance := n.Mean.Tensor(), n.Variance.Tensor()
	if shares.Defined() {
		mean = stackedProduct(shares.T(), x)
	}
	centred = x.Sub(mean)
	if shares.Defined() {
		variance = stackedProduct(shares.T(), centred.Square())
		n.track(mean, variance, shares)
	}
	scale := n.Gain.Tensor().Div(variance.Add(normEpsilon).Sqrt())
	if x.Size(-2) < fewRows {
		return torch.Call("aten::addcmul", n.Shift.Tensor(), centred, scale), unchanged
	}
	return centred, func(a Affine) Affine {
		return Affine{Variable("", a.Weight.Tensor().Mul(scale.T())), Variable("", a.Forward(n.Shift.Tensor()))}
	}
}

// track leaves alone a network of the stack whose batch has no row, or only one.
func (n BatchNorm) track(mean, variance, shares torch.Tensor) {
	count := torch.Call("aten::sum.dim_IntList", torch.Call("aten::sign", shares), []int{-2}, true)
	toward := torch.Call("aten::gt.Scalar", count, 1).To(torch.Float32).Mul(normMomentum)
	unbiased := torch.Call("aten::detach", variance).Mul(count.Div(count.Sub(1).ClampMin(1)))
	torch.Call("aten::lerp_.Tensor", n.Mean.Tensor(), torch.Call("aten::detach", mean), toward)
	torch.Call("aten::lerp_.Tensor", n.Variance.Tensor(), unbiased, toward)
}
