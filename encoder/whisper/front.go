package whisper

import (
	"slices"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
	"soundbite/torch"
)

const (
	kernel, stride = 3, 2
	frameSamples   = stride * hop
)

// frontEnd is all that comes before the first block: the spectrogram, two convolutions, positions.
type frontEnd struct {
	// rows is the number of frames of a full window, and margin the most that are computed after the audio.
	rows, margin int
	// padding, if any, stands in for the rest.
	padding       *padding
	spectrogram   spectrogram
	first, second nn.Conv1d
	positions     nn.Parameter
}

// newFrontEnd returns that of the Padded form.
func newFrontEnd(m weights.Module, c config) *frontEnd {
	convolution := func(m weights.Module, in, stride int) nn.Conv1d {
		return nn.Conv1d{
			Weight: m.Parameter("weight", c.Width, in, kernel), Bias: m.Parameter("bias", c.Width),
			Kernel: kernel, Stride: stride, Before: 1, After: 1, Activation: nn.GELU,
		}
	}
	return &frontEnd{
		rows: c.Positions, margin: c.Positions,
		spectrogram: newSpectrogram(m, c),
		first:       convolution(m.Sub("conv1"), c.Bands, 1),
		second:      convolution(m.Sub("conv2"), c.Width, stride),
		positions:   m.Parameter("embed_positions.weight", c.Positions, c.Width),
	}
}

// Frames counts those that are centred on audio, and those computed after it if padding is kept.
func (f *frontEnd) Frames(samples int, keepPadding bool) int {
	frames := encoder.CeilDiv(samples, frameSamples)
	if keepPadding {
		return min(frames+f.margin, encoder.CeilDiv(frames, f.rows)*f.rows)
	}
	return frames
}

// Cut gives full windows, one after the other, and then the rest.
func (f *frontEnd) Cut(clip []float32, keepPadding bool) (windows []transformer.Window) {
	for samples := range slices.Chunk(clip, f.rows*frameSamples) {
		windows = append(windows, transformer.Window{
			Samples: samples, Rows: f.Frames(len(samples), true), Kept: f.Frames(len(samples), keepPadding), First: len(windows) * f.rows,
		})
	}
	return windows
}

func (f *frontEnd) Embed(pass transformer.Pass) torch.Tensor {
	var columns, places []int
	for _, window := range pass {
		columns, places = append(columns, stride*window.Rows), append(places, lists.UpTo(window.Rows)...)
	}
	x := f.spectrogram.forward(pass, columns)
	x = f.second.Forward(f.first.Forward(x, columns...), columns...)
	return nn.Gather(f.positions.Tensor(), places).AddInPlace(x)
}

func (f *frontEnd) Context(block int, lengths []int) nn.Context {
	if f.padding == nil {
		return nn.Context{Lengths: lengths}
	}
	return f.padding.context(block, lengths)
}
