package whisper

import (
	"slices"

	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/weights"
	"soundbite/torch"
)

const (
	kernel, stride = 3, 2
	frameSamples   = stride * hop
	// Of the frames after the audio, two are still touched by it, the next stands for all that are
	// silent, and one more meets the convolutions' zeros at the end of the window.
	silentFrames = 4
)

// frontEnd is all that comes before the first block: the spectrogram, two convolutions, positions.
type frontEnd struct {
	padded bool
	// rows is the number of frames of a full window.
	rows          int
	spectrogram   spectrogram
	first, second transformer.Linear
	positions     func() torch.Tensor
}

func newFrontEnd(m weights.Module, c config, padded bool) *frontEnd {
	return &frontEnd{
		padded: padded, rows: c.Positions,
		spectrogram: newSpectrogram(m, c),
		first:       transformer.NewConvolution(m.Sub("conv1"), c.Bands, c.Width, kernel, true),
		second:      transformer.NewConvolution(m.Sub("conv2"), c.Width, c.Width, kernel, true),
		positions:   transformer.Parameter(m.Sub("embed_positions"), "weight", c.Positions, c.Width),
	}
}

// Frames counts those that are centred on audio, unless there is padding and it is kept.
func (f *frontEnd) Frames(samples int, keepPadding bool) int {
	frames := encoder.CeilDiv(samples, frameSamples)
	if keepPadding && f.padded {
		return encoder.CeilDiv(frames, f.rows) * f.rows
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

// Embed convolves only as much of the padding as it takes to know all of it.
func (f *frontEnd) Embed(pass transformer.Pass) torch.Tensor {
	var columns, rows, places []int
	first := 0
	for _, window := range pass {
		computed := min(window.Rows, f.Frames(len(window.Samples), false)+silentFrames)
		for place := range window.Rows - 1 {
			rows, places = append(rows, first+min(place, computed-2)), append(places, place)
		}
		first += computed
		rows, places, columns = append(rows, first-1), append(places, window.Rows-1), append(columns, stride*computed)
	}
	x := f.spectrogram.forward(pass, columns)
	x = f.first().InnerGELU(patches(x, columns, 1))
	x = f.second().InnerGELU(patches(x, columns, stride)).To(torch.Float32)
	return transformer.Gather(x, rows).AddInPlace(transformer.Gather(f.positions(), places))
}

func patches(x torch.Tensor, lengths []int, step int) torch.Tensor {
	return transformer.Patches(x, lengths, kernel, step, kernel/2).Reshape(-1, kernel*x.Size(1))
}
