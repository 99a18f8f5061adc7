package glu

import "soundbite/torch"

// mixer multiplies each frequency of a block, a+ib, by the conjugate of the kernel's, c+id, in
// three real matrix products where the plain way takes four:
//
//	shared    = c·(a+b)
//	real      = shared + (d-c)·b
//	imaginary = shared - (c+d)·a
type mixer interface {
	// tile returns how many of so many blocks to transform at once.
	tile(blocks int) int
	// mix maps [blockFrames, blocks, in] to tiles of [blockFrames, tile, out].
	mix(spectra torch.Tensor) []torch.Tensor
}

// newMixer takes a weight as [out, in, kernel].
func newMixer(store *torch.Store, weight torch.Tensor) mixer {
	if torch.UsesOneDNN() {
		return newLooped(store, weight)
	}
	return newBatched(store, weight)
}

// factors returns what turns a kernel into c, d-c and -(c+d), as [frequencies, 3, kernel].
func factors(kernel int) torch.Tensor {
	waves := fourier(kernel).Reshape(frequencies, 2, kernel)
	cos, sin := waves.Select(1, 0), waves.Select(1, 1)
	return torch.Stack(1, cos, sin.Sub(cos), cos.Add(sin).Mul(-1))
}

// looped has packed weights for each frequency, because libtorch's batched product does not use oneDNN.
type looped struct {
	out     int
	weights [frequencies][3]torch.Linear
}

func newLooped(store *torch.Store, weight torch.Tensor) mixer {
	out, in, kernel := weight.Size(0), weight.Size(1), weight.Size(2)
	l, kernels := &looped{out: out}, weight.Reshape(-1, kernel)
	next := 0
	for _, group := range split(factors(kernel).Reshape(-1, kernel), max(4, heapValues/(out*in))) {
		torch.Scoped(func() {
			for _, plane := range split(torch.Product(group, kernels), 1) {
				l.weights[next/3][next%3] = torch.NewLinear(store, plane.Reshape(out, in), torch.Tensor{})
				next++
			}
		})
	}
	return l
}

func (l *looped) tile(int) int { return tileBlocks }

func (l *looped) mix(spectra torch.Tensor) (tiles []torch.Tensor) {
	// The tiles lie in a few slabs, so that a frequency reaches them all in a few copies.
	var slabs []torch.Tensor
	count, slabTiles := spectra.Size(1)/tileBlocks, max(1, heapValues/(blockFrames*tileBlocks*l.out))
	for len(tiles) < count {
		slab := torch.Empty(min(slabTiles, count-len(tiles)), blockFrames, tileBlocks, l.out)
		slabs, tiles = append(slabs, slab), append(tiles, torch.CallAll("aten::unbind.int", slab)...)
	}
	scatter := func(row int, values torch.Tensor) {
		for i, share := range split(values.Reshape(count, tileBlocks, l.out), slabTiles) {
			slabs[i].Select(1, row).CopyFrom(share)
		}
	}
	for f, w := range l.weights {
		torch.Scoped(func() {
			a, b := spectra.Select(0, 2*f), spectra.Select(0, 2*f+1)
			shared := w[0].Forward(a.Add(b))
			scatter(2*f, w[1].ForwardAdd(b, shared))
			scatter(2*f+1, w[2].ForwardAdd(a, shared))
		})
	}
	return tiles
}

// batched multiplies all frequencies and blocks at once, as suits a GPU.
type batched struct {
	weights torch.Tensor // [3, frequencies, in, out]
}

func newBatched(store *torch.Store, weight torch.Tensor) mixer {
	out, in, kernel := weight.Size(0), weight.Size(1), weight.Size(2)
	weights := transform(factors(kernel).Transpose(0, 1).Reshape(-1, kernel), weight.Transpose(0, 2))
	if torch.CurrentPrecision() == torch.BF16 {
		weights = weights.To(torch.BFloat16)
	}
	return batched{store.Keep(weights.Reshape(3, frequencies, in, out))}
}

func (batched) tile(blocks int) int { return blocks }

func (m batched) mix(spectra torch.Tensor) []torch.Tensor {
	return []torch.Tensor{torch.Compute(func() torch.Tensor {
		product := func(x torch.Tensor, i int) torch.Tensor {
			return x.To(m.weights.DType()).MatMul(m.weights.Select(0, i))
		}
		blocks := spectra.Size(1)
		pairs := spectra.Reshape(frequencies, 2, blocks, -1)
		a, b := pairs.Select(1, 0), pairs.Select(1, 1)
		shared := product(a.Add(b), 0)
		mixed := torch.Empty(frequencies, 2, blocks, shared.Size(-1))
		torch.Call("aten::add.out", shared, product(b, 1), 1, mixed.Select(1, 0))
		torch.Call("aten::add.out", shared, product(a, 2), 1, mixed.Select(1, 1))
		return mixed.Reshape(blockFrames, blocks, -1)
	})}
}
