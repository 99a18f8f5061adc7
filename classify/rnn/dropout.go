package rnn

import "soundbite/torch"

// noiseWindows is the number of different masks that a row can get.
const noiseWindows = 1 << 16

// dropout drops units by each fold's own generator, where libtorch's is shared by all threads. A
// row's mask is a random window of noise that is drawn once, so a row costs one draw on any device.
type dropout struct {
	folds   []*foldState
	units   int
	windows torch.Tensor
}

// newDropout returns nil for a rate of 0.
func newDropout(rate float64, units int, folds []*foldState) *dropout {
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
	return &dropout{folds, units, torch.From(noise).Unfold(0, units, 1)}
}

// apply drops units of x, whose rows each fold lists. A nil dropout changes nothing.
func (d *dropout) apply(x torch.Tensor, rows [][]int) torch.Tensor {
	if d == nil {
		return x
	}
	return x.Mul(pickRows(d.windows, perRow(rows, func(fold, _ int) int {
		return fold*(noiseWindows+d.units) + d.folds[fold].random.IntN(noiseWindows)
	})))
}
