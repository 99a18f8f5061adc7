package wav2vec2

import (
	"soundbite/encoder/transformer"
	"soundbite/internal/weights"
	"soundbite/torch"
)

// convEpsilon is that of the convolutions' norms, which config.json does not set.
const convEpsilon = 1e-5

// The first convolution yields 6.5 MB for a second of audio, so the stack runs on a tile of so many
// frames at a time. On the CPU that stays in cache, and has one shape for oneDNN to set up.
const (
	cpuTile = 64
	gpuTile = 2048
)

// features is the stack of strided convolutions over the waveform.
type features struct {
	config config
	first  firstLayer
	later  []convolution
}

// firstLayer takes the waveform's patches, [slots, patches of a slot, taps], and returns a function
// that computes [patches, channels] for a run of slots.
type firstLayer func(patches torch.Tensor, t tape) func(start, slots int) torch.Tensor

func newFeatures(m weights.Module, c config) features {
	f := features{config: c}
	if c.ConvNorm == "group" {
		f.first = newFoldedConvolution(m.Sub(0), c).asFirst
	} else {
		f.first = newConvolution(m.Sub(0), c, 0).asFirst
	}
	for i := 1; i < len(c.Channels); i++ {
		f.later = append(f.later, newConvolution(m.Sub(i), c, i))
	}
	return f
}

// forward returns [rows of all windows, channels].
func (f features) forward(pass transformer.Pass) torch.Tensor {
	c := f.config
	// Frames and fields are counted here in outputs of the first convolution.
	perSlot, field := c.hop()/c.Strides[0], c.field(1, len(c.Kernels))
	spare := (field - 1) / perSlot
	t := newTape(pass, c, spare)
	patches := torch.From(t.samples).Unfold(0, c.Kernels[0], c.Strides[0]).Reshape(len(t.owners), perSlot, -1)
	first := f.first(patches, t)

	tile, frames := cpuTile, len(t.owners)-spare
	if torch.CurrentDevice().IsCUDA() {
		tile = gpuTile
	}
	var tiles []torch.Tensor
	for start := 0; start < frames; start += tile {
		count := min(tile, frames-start)
		tiles = append(tiles, torch.Compute(func() torch.Tensor {
			return f.laterLayers(first(start, count+spare).Narrow(0, 0, (count-1)*perSlot+field))
		}))
	}
	return transformer.Gather(torch.Cat(0, tiles...), transformer.LeadingRows(t.slots, pass.Lengths()))
}

func (f features) laterLayers(x torch.Tensor) torch.Tensor {
	for _, layer := range f.later {
		input := x
		x = torch.Compute(func() torch.Tensor { return layer.forward(input) })
		input.Free()
	}
	return x
}

// convolution is one layer of the stack: a convolution, perhaps a layer norm, and GELU.
type convolution struct {
	kernel, stride int
	linear         transformer.Linear
	norm           transformer.Layer
}

func newConvolution(m weights.Module, c config, i int) convolution {
	in := 1
	if i > 0 {
		in = c.Channels[i-1]
	}
	layer := convolution{kernel: c.Kernels[i], stride: c.Strides[i]}
	layer.linear = transformer.NewConvolution(m.Sub("conv"), in, c.Channels[i], layer.kernel, c.ConvBias)
	if c.ConvNorm == "layer" {
		layer.norm = transformer.NewNorm(m.Sub("layer_norm"), c.Channels[i], convEpsilon)
	}
	return layer
}

// forward maps [frames, in] to [(frames-kernel)/stride+1, out].
func (l convolution) forward(x torch.Tensor) torch.Tensor {
	channels := x.Size(1)
	return l.apply(x.Reshape(-1).Unfold(0, l.kernel*channels, l.stride*channels).Contiguous())
}

func (l convolution) asFirst(patches torch.Tensor, _ tape) func(start, slots int) torch.Tensor {
	return func(start, slots int) torch.Tensor {
		return l.apply(patches.Narrow(0, start, slots).Reshape(-1, l.kernel))
	}
}

func (l convolution) apply(patches torch.Tensor) torch.Tensor {
	if l.norm == nil {
		return l.linear().InnerGELU(patches)
	}
	return l.norm(l.linear().Forward(patches)).GELU()
}
