package rnn

import "soundbite/torch"

// netPass is one pass of a batch through a network, forward and perhaps back. What the backward pass
// needs stays in the caller's scope.
type netPass struct {
	kind    string
	weights netTensors
	batch   netBatch
	// training normalises by the batch's own statistics.
	training bool
	dropout  *netDropout // nil for none

	first, second lstmLayer
	// features is the input of the first layer, and summary that of the output layer.
	features, summary torch.Tensor
	// The masks of the two layers' outputs are undefined without dropout.
	firstMask, secondMask torch.Tensor
	gradients             netTensors
}

// forward returns [clips, outputs] for each fold.
func (p *netPass) forward(clips *sequences) torch.Tensor {
	p.features = p.batch.input(clips).SubInPlace(p.weights["input.centre"]).MulInPlace(p.weights["input.factor"])
	if p.kind == waveKind {
		p.features = p.convolve(p.features)
	}
	p.first = lstmLayer{netPass: p, name: "lstm1", norm: p.newBatchNorm("lstm1.norm")}
	p.second = lstmLayer{netPass: p, name: "lstm2", norm: p.newBatchNorm("lstm2.norm")}
	p.firstMask, p.secondMask = p.dropout.draw(p.batch.sources), p.dropout.draw(p.batch.lasts)

	hidden := p.second.forward(masked(p.first.forward(p.features), p.firstMask))
	p.summary = masked(p.batch.lastSteps(hidden), p.secondMask)
	return foldProduct(p.summary, p.weights["output.weight"]).AddInPlace(p.weights["output.bias"])
}

// backward takes the gradient of forward's result, and returns those of the weights that had a part in it.
func (p *netPass) backward(dOutputs torch.Tensor) netTensors {
	p.gradients = netTensors{}
	p.recordAffine("output", p.summary, dOutputs)
	dSummary := masked(foldProduct(dOutputs, p.weights["output.weight"].T()), p.secondMask)
	dHidden := p.second.inputGradient(p.second.backward(p.batch.atLastSteps(dSummary)))
	dGates := p.first.backward(masked(dHidden, p.firstMask))
	if p.kind == waveKind {
		p.recordConvolutions(p.first.inputGradient(dGates))
	}
	return p.gradients
}

// recordAffine records the gradients of the named layer z = x·weight + bias.
func (p *netPass) recordAffine(name string, x, dz torch.Tensor) {
	p.gradients[name+".weight"] = torch.Compute(func() torch.Tensor { return foldProduct(x.T(), dz.Contiguous()) })
	p.gradients[name+".bias"] = torch.Call("aten::sum.dim_IntList", dz, []int{-2}, true)
}

func (p *netPass) accumulate(name string, gradient torch.Tensor) {
	if earlier, found := p.gradients[name]; found {
		gradient.AddInPlace(earlier)
	}
	p.gradients[name] = gradient
}
