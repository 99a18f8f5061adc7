package rnn

import (
	"fmt"

	"soundbite/nn"
	"soundbite/torch"
)

// cnnrnn reads the waveform. Convolutions turn each 100 ms of it into one step for the LSTM layers.
const (
	waveKind = "cnnrnn"
	// waveWidth is the samples in a row of the tap wave, and waveRows the rows in a step.
	waveWidth    = 160
	waveRows     = 10
	waveFeatures = 128
	// waveBlock is how many steps are convolved at once, since their windows are 8 times their size.
	waveBlock = 256
)

// waveStage is a convolution, a maximum over pool positions, and a rectifier.
type waveStage struct {
	name                          string
	filters, kernel, stride, pool int
}

// waveStages take a step's 1600 samples to 19 positions, to 4, and to 1.
var waveStages = []waveStage{
	{name: "conv1", filters: 40, kernel: 80, stride: 10, pool: 8},
	{name: "conv2", filters: 64, kernel: 4, stride: 1, pool: 4},
	{name: "conv3", filters: waveFeatures, kernel: 3, stride: 1, pool: 2},
}

// rowsPerStep returns how many rows of a clip a kind of network reads at a time.
func rowsPerStep(kind string) int {
	if kind == waveKind {
		return waveRows
	}
	return 1
}

func checkWave(kind string, width int) error {
	if kind == waveKind && width != waveWidth {
		return fmt.Errorf("%s reads the waveform, not features of width %d (pass --features wave --pool frames)", kind, width)
	}
	return nil
}

// waveWeights lists the convolutions' matrices, in which a filter is ordered [kernel, channels].
func waveWeights() (list []weightSpec) {
	channels := 1
	for _, stage := range waveStages {
		window := stage.kernel * channels
		list = append(list, affineWeights(stage.name, window, stage.filters, window)...)
		channels = stage.filters
	}
	return list
}

// convolution is a stage with its weights.
type convolution struct {
	waveStage
	nn.Affine
}

// forward maps each fold's [steps, positions·channels] to [steps, fewer positions·filters]. With channels
// last, a window is a run of values, and a convolution is a product. The bias can wait until after the maximum.
func (c convolution) forward(x torch.Tensor) torch.Tensor {
	window, steps := c.Weight.Tensor().Size(-2), x.Size(-2)
	eachFold := func(rows, cols int) []int { return append(x.Shape()[:len(x.Shape())-2], rows, cols) }
	windows := x.Unfold(-1, window, c.stride*window/c.kernel).Contiguous()
	filtered := nn.Affine{Weight: c.Weight}.Forward(windows.Reshape(eachFold(-1, window)...)).Reshape(-1, 1, windows.Size(-2), c.filters)
	pooled := torch.Call("aten::max_pool2d", filtered.Permute(0, 3, 1, 2), []int{1, c.pool}).Permute(0, 2, 3, 1)
	return torch.Call("aten::relu", pooled.Reshape(eachFold(-1, c.filters)...).Add(c.Bias.Tensor())).Reshape(eachFold(steps, -1)...)
}

// convolve maps each fold's [steps, samples] to [steps, waveFeatures].
func convolve(convolutions []convolution, x torch.Tensor) torch.Tensor {
	blocks := torch.CallAll("aten::split.Tensor", x, waveBlock, -2)
	for i, block := range blocks {
		blocks[i] = torch.Compute(func() torch.Tensor {
			for _, c := range convolutions {
				block = c.forward(block)
			}
			return block
		})
	}
	return torch.Cat(-2, blocks...)
}
