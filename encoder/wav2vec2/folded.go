package wav2vec2

import (
	"soundbite/encoder/transformer"
	"soundbite/internal/weights"
	"soundbite/torch"
)

// foldedConvolution is the first convolution, the norm of each channel over a whole window, and
// GELU. The convolution is linear, so a channel's mean and variance follow from those of the
// waveform's patches. The norm then becomes part of each window's own kernel, and the convolution's
// output never has to exist as a whole. The norm cancels the convolution's bias.
type foldedConvolution struct {
	weight, scale, shift func() torch.Tensor
}

func newFoldedConvolution(m weights.Module, c config) *foldedConvolution {
	return &foldedConvolution{
		weight: transformer.Parameter(m.Sub("conv"), "weight", c.Channels[0], 1, c.Kernels[0]),
		scale:  transformer.Parameter(m.Sub("layer_norm"), "weight", c.Channels[0]),
		shift:  transformer.Parameter(m.Sub("layer_norm"), "bias", c.Channels[0]),
	}
}

func (f *foldedConvolution) asFirst(patches torch.Tensor, t tape) func(start, slots int) torch.Tensor {
	// A last tap that is always 1 carries the bias, and makes the sums of products hold plain sums too.
	patches = torch.Call("aten::constant_pad_nd", patches, []int{0, 1}, 1)
	owners := torch.From(t.owners)
	kernels := torch.Compute(func() torch.Tensor { return f.kernels(sumProducts(patches, owners, t)) })
	return func(start, slots int) torch.Tensor {
		y := patches.Narrow(0, start, slots).MatMul(kernels.IndexSelect(0, owners.Narrow(0, start, slots)))
		return torch.Call("aten::gelu_", y).Reshape(-1, y.Size(2))
	}
}

// sumProducts returns [windows, taps, taps]: the sum of ppᵀ over each window's patches p. It is in
// float64, because a channel that passes little of the signal is a small difference of these sums.
func sumProducts(patches, owners torch.Tensor, t tape) torch.Tensor {
	places := torch.Call("aten::arange", patches.Size(1), torch.Int64, nil, torch.CurrentDevice())
	beyond := torch.Call("aten::ge.Tensor", places, torch.From(t.patches).Unsqueeze(1)).Unsqueeze(2)
	inside := torch.Call("aten::masked_fill_.Scalar", patches.To(torch.Float64), beyond, 0)
	taps := patches.Size(2)
	return torch.Call("aten::index_add_", torch.Zeros(len(t.slots), taps, taps).To(torch.Float64), 0, owners, inside.T().MatMul(inside))
}

// kernels returns [windows, taps, channels], whose last tap is the bias.
func (f *foldedConvolution) kernels(sums torch.Tensor) torch.Tensor {
	weight := f.weight().Select(1, 0).T().To(torch.Float64)
	taps := weight.Size(0)
	moments := sums.Div(sums.Narrow(1, taps, 1).Narrow(2, taps, 1)).Narrow(2, 0, taps)
	mean := moments.Narrow(1, taps, 1).MatMul(weight)
	variance := moments.Narrow(1, 0, taps).MatMul(weight).Mul(weight).Sum(1).Unsqueeze(1).Sub(mean.Square())
	gain := f.scale().Div(variance.ClampMin(0).Add(convEpsilon).Sqrt())
	return torch.Cat(1, weight.Mul(gain), f.shift().Sub(mean.Mul(gain))).To(torch.Float32)
}
