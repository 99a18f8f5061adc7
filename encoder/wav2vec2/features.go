package wav2vec2

import (
	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/nn"
	"soundbite/torch"
)

// The epsilons that config.json does not set.
const (
	waveformEpsilon = 1e-7
	convEpsilon     = 1e-5
)

// The first convolution yields 6.5 MB for a second of audio, so the stack runs on a tile of so many frames
// at a time, which on the CPU stays in cache. Tiles are multiples of tileUnit, as oneDNN sets up each shape.
const (
	cpuTile  = 32
	gpuTile  = 2048
	tileUnit = 8
)

// features is the stack of strided convolutions over the waveform.
type features struct {
	config
	layers []convLayer
	// groupNorm, if any, standardises each channel of the first convolution over a whole window.
	groupNorm nn.LayerNorm
}

// convLayer is a convolution, perhaps a layer norm, and GELU.
type convLayer struct {
	conv nn.Conv1d
	norm nn.LayerNorm
}

func newFeatures(m weights.Module, c config) features {
	f, in := features{config: c}, 1
	for i, out := range c.Channels {
		conv := nn.Conv1d{Weight: m.Sub(i, "conv").Parameter("weight", out, in, c.Kernels[i]), Kernel: c.Kernels[i], Stride: c.Strides[i]}
		layer, grouped := convLayer{conv: conv}, c.ConvNorm == "group" && i == 0
		if c.ConvBias && !grouped { // the norm would cancel it
			layer.conv.Bias = m.Sub(i, "conv").Parameter("bias", out)
		}
		if grouped {
			f.groupNorm = m.Sub(i, "layer_norm").LayerNorm(out, convEpsilon)
		} else if c.ConvNorm == "layer" {
			layer.norm = m.Sub(i, "layer_norm").LayerNorm(out, convEpsilon)
		}
		f.layers, in = append(f.layers, layer), out
	}
	return f
}

func (l convLayer) forward(x torch.Tensor) torch.Tensor {
	if l.norm.Weight.Defined() {
		return l.norm.Forward(l.conv.Forward(x)).GELU()
	}
	l.conv.Activation = nn.GELU
	return l.conv.Forward(x)
}

// forward returns a window's [rows, channels].
func (f features) forward(window transformer.Window) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		wave, first := torch.From(window.Samples), f.layers[0]
		if f.Input.Normalize {
			wave = torch.Call("aten::layer_norm", wave, wave.Shape(), nil, nil, waveformEpsilon)
		}
		if f.groupNorm.Weight.Defined() {
			first.conv = foldNorm(first.conv, f.groupNorm, wave)
		}
		tile, rows := cpuTile, encoder.CeilDiv(window.Rows, tileUnit)*tileUnit
		if torch.CurrentDevice().IsCUDA() {
			tile = gpuTile
		}
		wave = wave.Pad(0, f.span(rows)-wave.Size(0)).Unsqueeze(1)
		return torch.CatPieces(encoder.CeilDiv(rows, tile), func(i int) torch.Tensor {
			row := i * tile
			x := first.forward(wave.Narrow(0, row*f.hop(), f.span(min(tile, rows-row))))
			for _, layer := range f.layers[1:] {
				x = layer.forward(x)
			}
			return x
		}).Narrow(0, 0, window.Rows)
	})
}

// foldNorm returns the convolution whose output is that of conv, normalised over the whole waveform, so
// that this output never has to exist as a whole. A channel's mean and variance follow from those of the
// waveform's patches: in float64, because a channel that passes little of the signal is a small difference.
func foldNorm(conv nn.Conv1d, norm nn.LayerNorm, wave torch.Tensor) nn.Conv1d {
	weight := conv.Weight.Tensor().Select(1, 0).To(torch.Float64)
	patches := wave.To(torch.Float64).Unfold(0, conv.Kernel, conv.Stride).Contiguous()
	centre := patches.Mean(0)
	patches = patches.Sub(centre)
	variance := weight.MatMul(patches.T().MatMul(patches)).Mul(weight).Sum(1).Div(patches.Size(0))
	gain := norm.Weight.Tensor().Div(variance.Add(norm.Epsilon).Sqrt())
	conv.Weight = nn.Variable(conv.Weight.Name, weight.Mul(gain.Unsqueeze(1)).Unsqueeze(1).To(torch.Float32))
	conv.Bias = nn.Variable(norm.Bias.Name, norm.Bias.Tensor().Sub(weight.MatMul(centre).Mul(gain)).To(torch.Float32))
	return conv
}
