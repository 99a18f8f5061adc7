package wav2vec2

import (
	"soundbite/encoder"
	"soundbite/encoder/transformer"
	"soundbite/internal/lists"
	"soundbite/internal/weights"
	"soundbite/torch"
)

// position is the grouped convolution that tells frames where they are. It has 128 taps, so it is
// computed in the frequency domain, by overlap-save.
type position struct {
	taps, groups int
	// block is the length of a transform, and step the outputs that it yields.
	block, step int
	// spectrum is complex [frequencies·groups, in, out].
	spectrum, bias func() torch.Tensor
}

func newPosition(m weights.Module, c config) position {
	p := position{taps: c.PositionKernel, groups: c.PositionGroups, bias: transformer.Parameter(m, "bias", c.Width)}
	p.step = encoder.CeilDiv(p.taps, 2)
	p.block = p.taps + p.step
	// PyTorch has spelled the two halves of a weight norm in two ways.
	lengthName, directionName := "weight_g", "weight_v"
	if !m.Has(lengthName) && !m.Has(directionName) {
		lengthName, directionName = "parametrizations.weight.original0", "parametrizations.weight.original1"
	}
	size := c.Width / p.groups
	length, direction := m.Take(lengthName, 1, 1, p.taps), m.Take(directionName, c.Width, size, p.taps)
	p.spectrum = weights.Lazy(m, func(store *torch.Store) torch.Tensor {
		v := direction.Load()
		kernel := v.Mul(length.Load().Div(v.Square().Sum(0, 1).Sqrt()))
		// The conjugate turns the transform's convolution into the layer's correlation.
		spectrum := torch.Call("aten::conj_physical_", torch.Call("aten::fft_rfft", kernel, p.block))
		return store.Keep(spectrum.Reshape(p.groups, size, size, -1).Permute(3, 0, 2, 1).Contiguous().Reshape(-1, size, size))
	})
	return p
}

// forward maps [rows, width] to the same, for windows of the given numbers of rows.
func (p position) forward(x torch.Tensor, lengths []int) torch.Tensor {
	width := x.Size(1)
	blocks := transformer.Patches(x, lengths, p.block, p.step, p.taps/2)
	count := blocks.Size(0)
	spectra := torch.Call("aten::fft_rfft", blocks, nil, 1).Reshape(count, -1, width/p.groups)
	filtered := spectra.Transpose(0, 1).MatMul(p.spectrum()).Transpose(0, 1).Reshape(count, -1, width)
	y := torch.Call("aten::fft_irfft", filtered, p.block, 1).Narrow(1, 0, p.step).Reshape(-1, width)

	computed := lists.Map(lengths, func(length int) int { return encoder.CeilDiv(length, p.step) * p.step })
	return transformer.Gather(y, transformer.LeadingRows(computed, lengths)).AddInPlace(p.bias()).GELU()
}
