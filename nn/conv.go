package nn

import (
	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

// Conv1d is a convolution along time, followed by Activation. Its Weight is [out, in/Groups, Kernel].
// A Stride or Groups of 0 means 1, and groups need a stride of 1.
type Conv1d struct {
	Weight, Bias           Parameter
	Activation             Activation
	Kernel, Stride, Groups int
	// Before and After are the frames of zeros around each sequence.
	Before, After int
}

// overlapSave transforms so many blocks at a time.
const (
	cpuTileBlocks = 4
	gpuTileBlocks = 128
)

// Frames returns the length of the output for a sequence of the given length.
func (c Conv1d) Frames(length int) int { return (c.Before+length+c.After-c.Kernel)/c.stride() + 1 }

func (c Conv1d) stride() int { return max(1, c.Stride) }

// Forward maps [frames, in] to [Frames(frames), out]. Given lengths, x holds several sequences.
func (c Conv1d) Forward(x torch.Tensor, lengths ...int) torch.Tensor {
	unbatched := len(lengths) == 0
	if unbatched {
		lengths = []int{x.Size(0)}
	}
	return torch.Compute(func() torch.Tensor {
		if c.Groups > 1 {
			return c.Activation.Forward(c.overlapSave(x, lengths))
		}
		if c.suitsBlocks() {
			return c.Activation.Forward(c.inBlocks(x.To(torch.Float32), lengths))
		}
		linear := Linear{Weight: c.Weight, Bias: c.Bias, Activation: c.Activation, neverInt8: true, unbatched: unbatched}
		return linear.Forward(c.patches(x, lengths))
	})
}

// patches returns a row for each output, which holds the Kernel frames that it reads.
func (c Conv1d) patches(x torch.Tensor, lengths []int) torch.Tensor {
	width := x.Size(1)
	if len(lengths) == 1 && c.Before+c.After == 0 {
		return x.Reshape(-1).Unfold(0, c.Kernel*width, c.stride()*width)
	}
	var rows []int
	first, zeros := 0, x.Size(0)
	for _, length := range lengths {
		for output := range c.Frames(length) {
			for tap := range c.Kernel {
				if row := output*c.stride() + tap - c.Before; row >= 0 && row < length {
					rows = append(rows, first+row)
				} else {
					rows = append(rows, zeros)
				}
			}
		}
		first += length
	}
	return Gather(x.Pad(0, 0, 0, 1), rows).Reshape(-1, c.Kernel*width)
}

// overlapSave convolves in the frequency domain, which suits the long kernels of grouped convolutions.
func (c Conv1d) overlapSave(x torch.Tensor, lengths []int) torch.Tensor {
	step := (c.Kernel + 1) / 2 // the outputs of one transform
	size := c.Kernel + step
	kernels := c.Weight.Derived("spectrum", func(weight torch.Tensor) torch.Tensor {
		// The conjugate turns the transform's convolution into the layer's correlation.
		spectrum := torch.Call("aten::conj_physical", torch.Call("aten::fft_rfft", weight, size))
		return spectrum.Reshape(c.Groups, -1, weight.Size(1), size/2+1).Permute(3, 0, 2, 1).Contiguous().Reshape(c.Groups*(size/2+1), weight.Size(1), -1)
	})
	cutter := Conv1d{Kernel: size, Stride: step, Before: c.Before, After: c.After + step}
	blocks := cutter.patches(x.To(torch.Float32), lengths).Reshape(-1, size, x.Size(1))
	count := cpuTileBlocks
	if torch.CurrentDevice().IsCUDA() {
		count = gpuTileBlocks
	}
	y := InTiles(blocks, count, func(tile torch.Tensor) torch.Tensor {
		spectra := torch.Call("aten::fft_rfft", tile, nil, 1).Reshape(count, kernels.Size(0), -1)
		filtered := spectra.Transpose(0, 1).MatMul(kernels).Transpose(0, 1).Reshape(count, size/2+1, -1)
		return torch.Call("aten::fft_irfft", filtered, size, 1).Narrow(1, 0, step)
	}).Reshape(blocks.Size(0)*step, -1)
	y = LeadingRows(y, lists.Map(lengths, func(length int) int { return cutter.Frames(length) * step }), lists.Map(lengths, c.Frames))
	if c.Bias.Defined() {
		return y.AddInPlace(c.Bias.Tensor())
	}
	return y
}
