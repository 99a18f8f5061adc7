package rnn

import (
	"soundbite/nn"
	"soundbite/torch"
)

// layers is one network for each fold of a group.
type layers struct {
	centre, factor torch.Tensor
	convolutions   []convolution // only in cnnrnn
	first, second  nn.LSTM
	output         nn.Affine
}

func newLayers(kind string, weights stack) layers {
	named := func(name string) nn.Parameter { return nn.Variable(name, weights[name]) }
	affine := func(name string) nn.Affine {
		return nn.Affine{Weight: named(name + ".weight"), Bias: named(name + ".bias")}
	}
	lstm := func(name string) nn.LSTM {
		norm := name + ".norm."
		return nn.LSTM{
			Norm:  nn.BatchNorm{Gain: named(norm + "gain"), Shift: named(norm + "shift"), Mean: named(norm + "mean"), Variance: named(norm + "variance")},
			Gates: affine(name + ".gates"), Forget: affine(name + ".forget"), Recurrent: nn.Affine{Weight: named(name + ".recurrent")},
		}
	}
	l := layers{centre: weights["input.centre"], factor: weights["input.factor"], first: lstm("lstm1"), second: lstm("lstm2"), output: affine("output")}
	if kind == waveKind {
		for _, stage := range waveStages {
			l.convolutions = append(l.convolutions, convolution{stage, affine(stage.name)})
		}
	}
	return l
}

// forward returns [clips, outputs] for each fold. The dropout may be nil.
func (l layers) forward(b batch, drop *dropout) torch.Tensor {
	x := b.input.SubInPlace(l.centre).MulInPlace(l.factor)
	if l.convolutions != nil {
		x = convolve(l.convolutions, x)
	}
	x = drop.apply(l.first.Forward(x, b.Packing), b.sources)
	x = drop.apply(b.lastSteps(l.second.Forward(x, b.Packing)), b.lasts)
	return l.output.Forward(x)
}
