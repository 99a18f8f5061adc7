package glu

import (
	"soundbite/encoder"
	"soundbite/torch"
)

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
	for _, tile := range split(rows, encoder.CeilDiv(heapValues, d.kernel*d.in)) {
		parts = append(parts, torch.Compute(func() torch.Tensor {
			return d.linear.Forward(x.IndexSelect(0, tile.Reshape(-1)).Reshape(tile.Size(0), -1))
		}))
	}
	return torch.Cat(0, parts...)
}

// split returns views of so many rows each, and of fewer at the end.
func split(t torch.Tensor, size int) []torch.Tensor {
	return torch.CallAll("aten::split.Tensor", t, size)
}
