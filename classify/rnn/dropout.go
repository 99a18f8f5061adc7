package rnn

import "soundbite/torch"

// noiseWindows is the number of different masks that a row can get.
const noiseWindows = 1 << 16

// netDropout drops units by each fold's own generator, where libtorch's is shared by all threads. A
// row's mask is a random window of noise that is drawn once, so a row costs one draw on any device.
type netDropout struct {
	folds   []*netFold
	units   int
	windows torch.Tensor
}

// newNetDropout returns nil for a rate of 0.
func newNetDropout(rate float64, units int, folds []*netFold) *netDropout {
	if rate == 0 {
		return nil
	}
	length := noiseWindows + units
	noise := make([]float32, len(folds)*length)
	for i := range noise {
		if folds[i/length].random.Float64() >= rate {
			noise[i] = float32(1 / (1 - rate))
		}
	}
	return &netDropout{folds, units, torch.From(noise).Unfold(0, units, 1)}
}

// draw returns a mask for the rows that each fold lists, or none without dropout.
func (d *netDropout) draw(rows [][]int) torch.Tensor {
	if d == nil {
		return torch.Tensor{}
	}
	return pickRows(d.windows, perRow(rows, func(fold, _ int) int {
		return fold*(noiseWindows+d.units) + d.folds[fold].random.IntN(noiseWindows)
	}))
}

func masked(x, mask torch.Tensor) torch.Tensor {
	if !mask.Defined() {
		return x
	}
	return x.Mul(mask)
}
