package glu

import (
	"math"

	"soundbite/encoder"
	"soundbite/torch"
)

const (
	// blockFrames balances the products that longer blocks save against their larger transforms,
	// their larger weights, and the unused end of each clip's last block.
	blockFrames = 64
	frequencies = blockFrames / 2
	// tileBlocks is how many blocks a processor transforms at once, within its cache. Rounding up to
	// it also keeps the shapes few, and oneDNN compiles a kernel for each.
	tileBlocks = 8
)

// suitsSpectral reports whether a kernel is long enough to gain, and leaves a block enough to yield.
func suitsSpectral(l layer) bool { return l.kernel >= 8 && l.kernel <= blockFrames*3/4 }

// spectral convolves by overlap-save: it transforms each block, multiplies each frequency by a
// complex matrix, and transforms back the frames that did not wrap around.
type spectral struct {
	layer
	analysis  torch.Tensor // [blockFrames, blockFrames]
	synthesis torch.Tensor // [yields, blockFrames]
	bias      torch.Tensor
	mixer     mixer
}

// fourier returns the transform of the first frames of a block, [blockFrames, frames]: for each
// frequency a row of cosines, then one of sines. The frequencies lie halfway between the usual ones,
// which serves overlap-save as well and leaves no purely real ones to treat apart.
func fourier(frames int) torch.Tensor {
	waves := make([]float32, blockFrames*frames)
	for f := range frequencies {
		for t := range frames {
			sin, cos := math.Sincos(2 * math.Pi * (float64(f) + 0.5) * float64(t) / blockFrames)
			waves[2*f*frames+t], waves[(2*f+1)*frames+t] = float32(cos), float32(sin)
		}
	}
	return torch.From(waves, blockFrames, frames)
}

func newSpectral(store *torch.Store, l layer, newMixer func(*torch.Store, torch.Tensor) mixer) spectral {
	s := spectral{layer: l}
	_, yields := s.block()
	weight, bias := l.load()
	s.mixer = newMixer(store, weight)
	s.analysis = store.Keep(fourier(blockFrames))
	s.synthesis = store.Keep(fourier(yields).T().Div(frequencies).Contiguous())
	s.bias = store.Keep(bias)
	return s
}

func (s spectral) block() (reads, yields int) { return blockFrames, blockFrames - s.kernel + 1 }

func (s spectral) apply(x, rows torch.Tensor) torch.Tensor {
	blocks := rows.Size(0)
	tile := s.mixer.tile(blocks)
	spectra := s.analyse(x, rows.Pad(0, 0, 0, encoder.CeilDiv(blocks, tile)*tile-blocks), tile)
	tiles := s.mixer.mix(spectra)
	spectra.Free()
	return s.synthesise(tiles)
}

// analyse returns the blocks' spectra, [blockFrames, blocks, in].
func (s spectral) analyse(x, rows torch.Tensor, tile int) torch.Tensor {
	spectra := torch.Empty(blockFrames, rows.Size(0), s.in)
	for first := 0; first < rows.Size(0); first += tile {
		torch.Scoped(func() {
			frames := x.IndexSelect(0, rows.Narrow(0, first, tile).T().Reshape(-1))
			spectra.Narrow(1, first, tile).CopyFrom(transform(s.analysis, frames.Reshape(blockFrames, tile, s.in)))
		})
	}
	return spectra
}

// synthesise maps tiles of [blockFrames, tile, out] to each block's frames in turn.
func (s spectral) synthesise(tiles []torch.Tensor) torch.Tensor {
	y := torch.Empty(len(tiles), tiles[0].Size(1), s.synthesis.Size(0), s.out)
	for i, tile := range tiles {
		torch.Scoped(func() {
			frames := transform(s.synthesis, tile).Transpose(0, 1)
			torch.Call("aten::add.out", frames, s.bias, 1, y.Select(0, i))
		})
	}
	return y.Reshape(-1, s.out)
}

// transform multiplies the first of x's three dimensions by a matrix.
func transform(matrix, x torch.Tensor) torch.Tensor {
	shape := x.Shape()
	return torch.Product(matrix, x.Reshape(shape[0], -1).T()).Reshape(-1, shape[1], shape[2])
}
