package rnn

import (
	"fmt"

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
func waveWeights() (list []netWeight) {
	channels := 1
	for _, stage := range waveStages {
		window := stage.kernel * channels
		list = append(list, affineWeights(stage.name, window, stage.filters, window)...)
		channels = stage.filters
	}
	return list
}

// convolve maps each fold's [steps, samples] to [steps, waveFeatures], with autograd recording.
func (p *netPass) convolve(x torch.Tensor) (features torch.Tensor) {
	torch.WithGrad(func() {
		blocks := torch.CallAll("aten::split.Tensor", x, waveBlock, -2)
		for i, block := range blocks {
			blocks[i] = torch.Compute(func() torch.Tensor { return p.convolveBlock(block) })
		}
		features = torch.Cat(-2, blocks...)
	})
	return features
}

// convolveBlock keeps channels last. A window is then a run of values, and a convolution is a product.
func (p *netPass) convolveBlock(x torch.Tensor) torch.Tensor {
	folds, steps, channels := p.batch.folds(), x.Size(-2), 1
	for _, stage := range waveStages {
		window := stage.kernel * channels
		windows := x.Unfold(-1, window, stage.stride*channels).Contiguous().Reshape(byFold(folds, -1, window)...)
		filtered := foldProduct(windows, p.weights[stage.name+".weight"]).Reshape(folds*steps, 1, -1, stage.filters)
		pooled := torch.Call("aten::max_pool2d", filtered.Permute(0, 3, 1, 2), []int{1, stage.pool}).Permute(0, 2, 3, 1)
		biased := pooled.Reshape(byFold(folds, -1, stage.filters)...).Add(p.weights[stage.name+".bias"])
		x, channels = torch.Call("aten::relu", biased).Reshape(byFold(folds, steps, -1)...), stage.filters
	}
	return x
}

// recordConvolutions has autograd carry the gradient of convolve's result back to its weights.
func (p *netPass) recordConvolutions(dFeatures torch.Tensor) {
	names := waveWeights()
	var objective torch.Tensor
	torch.WithGrad(func() { objective = p.features.Mul(dFeatures).Sum() })
	for i, gradient := range torch.Gradients(objective, p.weights.list(names)) {
		p.gradients[names[i].name] = gradient
	}
}
