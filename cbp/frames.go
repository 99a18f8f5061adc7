package cbp

import "soundbite/torch"

// fftCost is what one output of a frame's FFT costs, in multiplications of a matrix product.
const fftCost = 200

// Frames is a Pooling on one device, for float32 [frames, inputs] tensors.
type Frames struct {
	width          int
	hashA, hashB   torch.Tensor
	signA, signB   torch.Tensor
	unreached      torch.Tensor
	outerPositions torch.Tensor // undefined where the FFT is cheaper
}

// OnDevice puts the tables on the calling worker's device. They last as long as its scope.
func (p *Pooling) OnDevice() *Frames {
	f := &Frames{
		width: p.width,
		hashA: torch.From(p.a.hashes), signA: torch.From(p.a.signs),
		hashB: torch.From(p.b.hashes), signB: torch.From(p.b.signs),
		unreached: torch.From(p.unreached()),
	}
	if len(p.a.hashes)*len(p.b.hashes) < fftCost*p.width {
		f.outerPositions = torch.Call("aten::remainder.Scalar", f.hashA.Unsqueeze(1).Add(f.hashB), p.width).Reshape(-1)
	}
	return f
}

// Each returns the [frames, width] fusion of each frame.
func (f *Frames) Each(x, y torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor { return f.inverse(f.spectrum(x, y)) })
}

// Mean returns the mean of Each over the frames. The sketch is linear in the outer product, so that
// is xᵀy scattered, whatever the width.
func (f *Frames) Mean(x, y torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		if !f.outerPositions.Defined() {
			return f.inverse(f.spectrum(x, y).Mean(0))
		}
		outer := torch.Product(x.Mul(f.signA).T(), y.Mul(f.signB).T())
		return torch.Call("aten::scatter_add_", torch.Zeros(f.width), 0, f.outerPositions, outer.Reshape(-1)).Div(x.Size(0))
	})
}

func (f *Frames) spectrum(x, y torch.Tensor) torch.Tensor {
	transform := func(frames, hashes, signs torch.Tensor) torch.Tensor {
		sketch := torch.Call("aten::index_add_", torch.Zeros(frames.Size(0), f.width), 1, hashes, frames.Mul(signs))
		return torch.Call("aten::fft_rfft", sketch)
	}
	return transform(x, f.hashA, f.signA).MulInPlace(transform(y, f.hashB, f.signB))
}

func (f *Frames) inverse(spectrum torch.Tensor) torch.Tensor {
	fused := torch.Call("aten::fft_irfft", spectrum, f.width)
	return torch.Call("aten::index_fill_.int_Scalar", fused, -1, f.unreached, 0)
}
