package nn

import (
	"math"

	"soundbite/torch"
)

// A long kernel is applied by overlap-save. Each block of frames is transformed, each of its frequencies a+ib is
// multiplied by the kernel's c+id, and the frames that did not wrap around are transformed back. A complex
// product takes three real ones, or planes, where the plain way takes four:
//
//	shared    = (a+b)·c
//	real      = shared - b·(c+d)
//	imaginary = shared + a·(d-c)
const (
	// blockFrames balances the products that longer blocks save against their larger transforms, and the
	// unused end of each sequence's last block. native/spectral.h has the same.
	blockFrames = 64
	frequencies = blockFrames / 2
	planes      = 3 * frequencies
)

// suitsBlocks reports whether the kernel is long enough to gain, and leaves a block enough to yield.
func (c Conv1d) suitsBlocks() bool {
	return c.Kernel >= 8 && c.Kernel <= blockFrames*3/4 && c.stride() == 1 && c.Before+c.After == 0 && c.Bias.Defined()
}

// inBlocks gives each sequence blocks of its own, so that none affects another's rounding.
func (c Conv1d) inBlocks(x torch.Tensor, lengths []int) torch.Tensor {
	if torch.CurrentDevice().IsCUDA() || torch.GradEnabled() {
		return c.inBlocksByProducts(x, lengths)
	}
	return torch.Call("soundbite::convolve", x.Contiguous(), lengths, c.Weight.Tensor().Contiguous(), c.Bias.Tensor())
}

// inBlocksByProducts writes the transforms as matrices, which suits a GPU and has gradients.
func (c Conv1d) inBlocksByProducts(x torch.Tensor, lengths []int) torch.Tensor {
	weight, yields := c.Weight.Tensor(), blockFrames-c.Kernel+1
	in, out := weight.Size(1), weight.Size(0)
	var inputs, outputs []int // the rows that the blocks read, and those of their results that are kept
	first := 0
	for _, length := range lengths {
		for frame := range c.Frames(length) {
			if frame%yields == 0 {
				for t := range blockFrames {
					inputs = append(inputs, first+min(frame+t, length-1))
				}
			}
			outputs = append(outputs, (len(inputs)/blockFrames-1)*yields+frame%yields)
		}
		first += length
	}
	analysis := fourier(blockFrames, func(cos, sin float64) [3]float64 { return [3]float64{cos + sin, sin, cos} })
	// The conjugate turns the transform's convolution into the layer's correlation.
	kernelAnalysis := fourier(c.Kernel, func(cos, sin float64) [3]float64 { return [3]float64{cos, sin - cos, -sin - cos} })
	synthesis := fourier(yields, func(cos, sin float64) [3]float64 { return [3]float64{cos + sin, cos, sin} }).T().Div(frequencies)

	products := torch.Compute(func() torch.Tensor {
		spectra := analysis.MatMul(Gather(x, inputs).Reshape(-1, blockFrames, in)).Transpose(0, 1)
		kernels := torch.Product(kernelAnalysis, weight.Reshape(-1, c.Kernel)).Reshape(planes, out, in)
		return operand(spectra).MatMul(operand(kernels).T()).To(torch.Float32)
	})
	return Gather(synthesis.MatMul(products.Transpose(0, 1)).Reshape(-1, out), outputs).AddInPlace(c.Bias.Tensor())
}

// fourier returns [planes, frames], with three mixtures of the cosine and sine of each frequency. The frequencies
// lie halfway between the usual ones, which serves overlap-save as well and leaves no purely real ones to treat apart.
func fourier(frames int, mix func(cos, sin float64) [3]float64) torch.Tensor {
	waves := make([]float32, planes*frames)
	for f := range frequencies {
		for t := range frames {
			sin, cos := math.Sincos(2 * math.Pi * (float64(f) + 0.5) * float64(t) / blockFrames)
			for i, value := range mix(cos, sin) {
				waves[(3*f+i)*frames+t] = float32(value)
			}
		}
	}
	return torch.From(waves, planes, frames)
}
