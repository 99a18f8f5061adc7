package glu

import (
	"sync/atomic"

	"soundbite/torch"
)

// convolution is a layer prepared for one device. It works on blocks of consecutive frames.
type convolution interface {
	// block returns how many frames a block reads, and how many it yields.
	block() (reads, yields int)
	// apply takes the rows of x that make each block, [blocks, reads], and returns at least
	// blocks*yields frames.
	apply(x, rows torch.Tensor) torch.Tensor
}

// variant names one way of preparing one layer.
type variant struct {
	stage     int
	spectral  bool
	precision torch.Precision
}

type preparation struct {
	claimed atomic.Bool
	torch.PerDevice[convolution]
}

func (m *model) preparation(stage int, bulk bool) (*preparation, variant) {
	v := variant{stage, bulk && suitsSpectral(m.layers[stage-1]), torch.CurrentPrecision()}
	p, _ := m.prepared.LoadOrStore(v, new(preparation))
	return p.(*preparation), v
}

// convolution returns a stage's layer, which is prepared once and then shared by a device's workers.
func (m *model) convolution(stage int, bulk bool) convolution {
	p, v := m.preparation(stage, bulk)
	return p.Get(func() convolution {
		if v.spectral {
			return newSpectral(&m.store, m.layers[stage-1], torch.UsesOneDNN())
		}
		return newDirect(&m.store, m.layers[stage-1])
	})
}

// helpPrepare prepares the layers that no other worker has begun, the largest first. Workers that
// just went through the network would all wait for the same layer.
func (m *model) helpPrepare(deepest int, bulk bool) {
	for stage := deepest; stage > 0; stage-- {
		if p, _ := m.preparation(stage, bulk); p.claimed.CompareAndSwap(false, true) {
			m.convolution(stage, bulk)
		}
	}
}

// directValues bounds the frames that direct gathers at once.
const directValues = 1 << 22

// direct multiplies each window of frames by the weights. It is quick to prepare.
type direct struct {
	layer
	linear torch.Linear
}

func newDirect(store *torch.Store, l layer) direct {
	weight, bias := l.load()
	return direct{l, torch.NewLinear(store, weight.T().Reshape(l.out, -1), bias)}
}

func (d direct) block() (reads, yields int) { return d.kernel, 1 }

func (d direct) apply(x, rows torch.Tensor) torch.Tensor {
	var parts []torch.Tensor
	for _, tile := range split(rows, 0, ceilDiv(directValues, d.kernel*d.in)) {
		parts = append(parts, torch.Compute(func() torch.Tensor {
			return d.linear.Forward(x.IndexSelect(0, tile.Reshape(-1)).Reshape(tile.Size(0), -1))
		}))
	}
	return torch.Cat(0, parts...)
}

// split returns views of so many indices of a dimension each, and of fewer at the end.
func split(t torch.Tensor, dim, size int) []torch.Tensor {
	return torch.CallAll("aten::split.Tensor", t, size, dim)
}
