package glu

import (
	"math"

	"soundbite/torch"
)

var blockFrames, tileBlocks = 64, 8
var frequencies = blockFrames / 2

// suitsSpectral reports whether a kernel is long enough to gain, and leaves a block enough to yield.
func suitsSpectral(l layer) bool { return l.kernel >= 8 && l.kernel <= blockFrames*3/4 }

type spectral struct {
	layer
	analysis, synthesis, bias torch.Tensor
	w                         [][3]torch.Linear
}

func angle(frequency, frame int) float64 {
	return 2 * math.Pi * (float64(frequency) + 0.5) * float64(frame) / float64(blockFrames)
}

func fourier(frames int) torch.Tensor {
	var values []float32
	for f := range frequencies {
		for _, wave := range []func(float64) float64{math.Cos, math.Sin} {
			for t := range frames {
				values = append(values, float32(wave(angle(f, t))))
			}
		}
	}
	return torch.From(values, blockFrames, frames)
}

func newSpectral(store *torch.Store, l layer, _ bool) *spectral {
	s := &spectral{layer: l}
	_, yields := s.block()
	weight, bias := l.load()
	s.bias = store.Keep(bias.Clone())
	s.analysis = store.Keep(fourier(blockFrames))
	s.synthesis = store.Keep(fourier(yields).T().Div(frequencies).Contiguous())
	waves := fourier(l.kernel).Reshape(frequencies, 2, -1)
	c, d := waves.Select(1, 0), waves.Select(1, 1)
	h := torch.Stack(1, c, d.Sub(c), c.Add(d).Mul(-1))
	flat := weight.Reshape(-1, l.kernel).T()
	for _, group := range split(h, 0, 8) {
		torch.Scoped(func() {
			planes := group.Reshape(-1, l.kernel).MatMul(flat).Reshape(-1, 3, l.out, l.in)
			for f := range planes.Size(0) {
				var w [3]torch.Linear
				for i := range w {
					w[i] = torch.NewLinear(store, planes.Select(0, f).Select(0, i), torch.Tensor{})
				}
				s.w = append(s.w, w)
			}
		})
	}
	return s
}

func (s *spectral) block() (reads, yields int) { return blockFrames, blockFrames - s.kernel + 1 }

func (s *spectral) apply(x, rows torch.Tensor) torch.Tensor {
	_, yields := s.block()
	blocks := ceilDiv(rows.Size(0), tileBlocks) * tileBlocks
	rows = rows.Pad(0, 0, 0, blocks-rows.Size(0))
	spectra := torch.Empty(blockFrames, blocks, s.in)
	for first := 0; first < blocks; first += tileBlocks {
		torch.Scoped(func() {
			frames := x.IndexSelect(0, rows.Narrow(0, first, tileBlocks).T().Reshape(-1)).Reshape(blockFrames, -1)
			spectra.Narrow(1, first, tileBlocks).CopyFrom(torch.Product(s.analysis, frames.T()).Reshape(blockFrames, -1, s.in))
		})
	}
	mixed := torch.Empty(blocks/tileBlocks, blockFrames, tileBlocks*s.out)
	for f, w := range s.w {
		torch.Scoped(func() {
			a, b := spectra.Select(0, 2*f), spectra.Select(0, 2*f+1)
			shared := w[0].Forward(a.Add(b))
			mixed.Select(1, 2*f).CopyFrom(w[1].ForwardAdd(b, shared).Reshape(blocks/tileBlocks, -1))
			mixed.Select(1, 2*f+1).CopyFrom(w[2].ForwardAdd(a, shared).Reshape(blocks/tileBlocks, -1))
		})
	}
	spectra.Free()
	y := torch.Empty(blocks, yields, s.out)
	for first := 0; first < blocks; first += tileBlocks {
		torch.Scoped(func() {
			frames := torch.Product(s.synthesis, mixed.Select(0, first/tileBlocks).T()).Reshape(yields, -1, s.out)
			torch.Call("aten::add.out", frames.Transpose(0, 1), s.bias, 1, y.Narrow(0, first, tileBlocks))
		})
	}
	return y.Reshape(-1, s.out)
}
