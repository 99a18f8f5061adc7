package classify

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/matrix"
	"soundbite/torch"
)

// netShape is all that decides the names and sizes of a network's weights.
type netShape struct {
	kind string
	// width is that of a clip's rows, and classes is 0 for regression.
	width, units, classes int
	batchNorm             bool
}

// netWeight describes one matrix of a network.
type netWeight struct {
	name       string
	rows, cols int
	// The values start uniformly within spread of centre.
	centre, spread float64
	role           weightRole
}

type weightRole int

const (
	learnedAlways weightRole = iota
	// learnedOverTime is learned too, but plays no part in a sequence of one step.
	learnedOverTime
	// measured is a statistic of the training clips.
	measured
)

// weights lists the matrices. They start as PyTorch's layers do.
func (s netShape) weights() []netWeight {
	width := s.width * rowsPerStep(s.kind)
	list := []netWeight{{"input.centre", 1, width, 0, 0, measured}, {"input.factor", 1, width, 1, 0, measured}}
	if s.kind == waveKind {
		list, width = append(list, waveWeights()...), waveFeatures
	}
	for _, layer := range lstmLayers {
		list, width = append(list, s.lstmWeights(layer, width)...), s.units
	}
	if s.classes == 0 {
		list = append(list, netWeight{"target.mean", 1, 1, 0, 0, measured}, netWeight{"target.deviation", 1, 1, 1, 0, measured})
	}
	return append(list, affineWeights("output", max(s.classes, 1), s.units, s.units, learnedAlways)...)
}

func affineWeights(name string, out, in, fan int, role weightRole) []netWeight {
	spread := 1 / math.Sqrt(float64(fan))
	return []netWeight{{name + ".weight", out, in, 0, spread, role}, {name + ".bias", 1, out, 0, spread, role}}
}

func (s netShape) initialWeights(random *rand.Rand) map[string]matrix.Dense {
	weights := map[string]matrix.Dense{}
	for _, w := range s.weights() {
		values := matrix.New(w.rows, w.cols)
		for i := range values.Data {
			values.Data[i] = float32(w.centre + w.spread*(2*random.Float64()-1))
		}
		weights[w.name] = values
	}
	return weights
}

// networkWidth checks a model's weights against the shape that they imply.
func networkWidth(model *Model) (int, error) {
	_, batchNorm := model.Weights["lstm1.norm.gain"]
	shape := netShape{
		kind: model.Kind, classes: model.Classes, batchNorm: batchNorm,
		width: model.Weights["input.centre"].Cols / rowsPerStep(model.Kind), units: model.Weights["output.weight"].Cols,
	}
	expected := shape.weights()
	for _, w := range expected {
		if found := model.Weights[w.name]; found.Rows != w.rows || found.Cols != w.cols {
			return 0, fmt.Errorf("the %s model's weight %s is missing or misshapen (train the model again)", model.Kind, w.name)
		}
	}
	if len(model.Weights) != len(expected) {
		return 0, fmt.Errorf("the %s model has %d weights, not %d (train the model again)", model.Kind, len(model.Weights), len(expected))
	}
	return shape.width, checkWave(model.Kind, shape.width)
}

// netTensors holds the weights of a group of folds, by name, on the device.
//
// Every tensor of a group has a leading dimension of folds, so that one operator serves them all. A
// group of one fold does without it, and the code counts dimensions from the end.
type netTensors map[string]torch.Tensor

func uploadWeights(folds ...*Model) netTensors {
	tensors := netTensors{}
	for _, name := range slices.Sorted(maps.Keys(folds[0].Weights)) {
		each := make([]matrix.Dense, len(folds))
		for i, model := range folds {
			each[i] = model.Weights[name]
		}
		tensors[name] = torch.From(matrix.Stack(each...).Data, byFold(len(folds), each[0].Rows, each[0].Cols)...)
	}
	return tensors
}

// download replaces the weights of the models that were uploaded.
func (t netTensors) download(folds ...*Model) {
	for name, tensor := range t {
		for i, model := range folds {
			torch.Scoped(func() {
				model.Weights[name] = tensor.Reshape(len(folds), tensor.Size(-2), -1).Select(0, i).Matrix()
			})
		}
	}
}

// byFold returns the shape of a matrix for each fold.
func byFold(folds, rows, cols int) []int {
	if folds == 1 {
		return []int{rows, cols}
	}
	return []int{folds, rows, cols}
}

// foldProduct returns x·weightᵀ for each fold.
func foldProduct(x, weight torch.Tensor) torch.Tensor {
	if len(weight.Shape()) == 2 {
		return torch.Product(x, weight)
	}
	return x.MatMul(weight.T())
}

// affine applies the weight and bias of the named layer.
func (t netTensors) affine(name string, x torch.Tensor) torch.Tensor {
	return foldProduct(x, t[name+".weight"]).Add(t[name+".bias"])
}
