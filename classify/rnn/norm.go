package rnn

import "soundbite/torch"

// Batch normalisation has PyTorch's constants.
const (
	normEpsilon  = 1e-5
	normMomentum = 0.1
)

func normWeights(name string, width int) []netWeight {
	return []netWeight{
		{name: name + ".gain", rows: 1, cols: width, centre: 1},
		{name: name + ".shift", rows: 1, cols: width},
		{name: name + ".mean", rows: 1, cols: width, measured: true},
		{name: name + ".variance", rows: 1, cols: width, centre: 1, measured: true},
	}
}

// batchNorm is one batch normalisation's part in a pass: y = x̂·gain + shift, where x̂ is the input
// standardised over each fold's real rows. A nil one changes nothing.
type batchNorm struct {
	*netPass
	name        string
	gain, shift torch.Tensor
	// shares holds each row's weight in a mean, and scale is one over the standard deviation.
	shares, scale torch.Tensor
}

func (p *netPass) newBatchNorm(name string) *batchNorm {
	gain, used := p.weights[name+".gain"]
	if !used {
		return nil
	}
	return &batchNorm{netPass: p, name: name, gain: gain, shift: p.weights[name+".shift"]}
}

// normalise returns x̂, by the batch's statistics in training and by their running means otherwise.
func (n *batchNorm) normalise(x torch.Tensor) torch.Tensor {
	if n == nil {
		return x
	}
	mean, variance := n.weights[n.name+".mean"], n.weights[n.name+".variance"]
	if n.training {
		n.shares = sharesOf(n.batch.sources)
		mean = n.average(x)
	}
	centred := x.Sub(mean)
	if n.training {
		variance = torch.Compute(func() torch.Tensor { return n.average(centred.Mul(centred)) })
		n.track(mean, variance)
	}
	n.scale = torch.Call("aten::rsqrt_", variance.Add(normEpsilon))
	return centred.MulInPlace(n.scale)
}

func (n *batchNorm) average(x torch.Tensor) torch.Tensor { return foldProduct(n.shares.T(), x) }

// track moves the running statistics toward a batch's, in the folds that have one.
func (n *batchNorm) track(mean, variance torch.Tensor) {
	folds := n.batch.folds()
	momentum, unbias := make([]float32, folds), make([]float32, folds)
	for fold, rows := range n.batch.sources {
		if count := realCount(rows); count > 1 {
			momentum[fold], unbias[fold] = normMomentum, float32(count)/float32(count-1)
		}
	}
	toward := torch.From(momentum, byFold(folds, 1, 1)...)
	torch.Call("aten::lerp_.Tensor", n.weights[n.name+".mean"], mean, toward)
	torch.Call("aten::lerp_.Tensor", n.weights[n.name+".variance"], variance.Mul(torch.From(unbias, toward.Shape()...)), toward)
}

// rescale maps x̂ to y.
func (n *batchNorm) rescale(normalised torch.Tensor) torch.Tensor {
	if n == nil {
		return normalised
	}
	return torch.Call("aten::addcmul", n.shift, normalised, n.gain)
}

// correct takes the gradients of an affine layer that were recorded as if its input were x̂, and
// makes them those for y. They also yield the gradients of gain and shift, without that of y: for
// the first layer, that would be a third product as large as the other two.
func (n *batchNorm) correct(layer string) {
	if n == nil {
		return
	}
	weight, dWeight, dBias := n.weights[layer+".weight"], n.gradients[layer+".weight"], n.gradients[layer+".bias"]
	n.accumulate(n.name+".gain", torch.Compute(func() torch.Tensor { return torch.Call("aten::linalg_vecdot", weight, dWeight).Unsqueeze(-2) }))
	n.accumulate(n.name+".shift", dBias.MatMul(weight.T()))
	addProduct(dWeight.MulInPlace(n.gain.T()), n.shift.T(), dBias)
}

// inputGradient turns the gradient of y into that of x, in place, once every layer is corrected.
func (n *batchNorm) inputGradient(dy, normalised torch.Tensor) torch.Tensor {
	if n == nil {
		return dy
	}
	throughStatistics := torch.Call("aten::addcmul", n.gradients[n.name+".shift"], normalised, n.gradients[n.name+".gain"])
	return dy.SubInPlace(throughStatistics.MulInPlace(n.shares)).MulInPlace(n.gain.Mul(n.scale))
}
