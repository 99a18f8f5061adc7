package glu

import (
	"sync/atomic"

	"soundbite/torch"
)

// heapValues bounds a temporary tensor. The allocator maps a larger one afresh each time, at the
// cost of a page fault for every 4 KiB.
const heapValues = 7 << 20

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
			return newSpectral(&m.store, m.layers[stage-1], newMixer)
		}
		return newDirect(&m.store, m.layers[stage-1])
	})
}

// helpPrepare prepares the layers that no other worker has begun, the largest first. Workers that
// just went through the network would all wait for the same layer.
func (p *pass) helpPrepare() {
	for stage := p.deepest; stage > 0; stage-- {
		bulk := p.batch.Bulk && (stage < p.deepest || p.averagedTap() == "")
		if work, _ := p.preparation(stage, bulk); work.claimed.CompareAndSwap(false, true) {
			p.convolution(stage, bulk)
		}
	}
}
