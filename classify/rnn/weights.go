package rnn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"soundbite/classify"
	"soundbite/matrix"
)

// geometry is all that decides the names and sizes of a network's weights.
type geometry struct {
	kind string
	// width is that of a clip's rows, and classes is 0 for regression.
	width, units, classes int
	batchNorm             bool
}

// weightSpec describes one matrix of a network.
type weightSpec struct {
	name       string
	rows, cols int
	// The values start uniformly within spread of centre.
	centre, spread float64
	// measured is set for a statistic of the training clips. The other weights are learned.
	measured bool
}

// weights lists the matrices. They start as PyTorch's layers do.
func (s geometry) weights() []weightSpec {
	statistic := func(name string, cols int, start float64) weightSpec {
		return weightSpec{name: name, rows: 1, cols: cols, centre: start, measured: true}
	}
	width := s.width * rowsPerStep(s.kind)
	list := []weightSpec{statistic("input.centre", width, 0), statistic("input.factor", width, 1)}
	if s.kind == waveKind {
		list, width = append(list, waveWeights()...), waveFeatures
	}
	for _, layer := range []string{"lstm1", "lstm2"} {
		if s.batchNorm {
			list = append(list, normWeights(layer+".norm", width)...)
		}
		list, width = append(list, lstmWeights(layer, width, s.units)...), s.units
	}
	if s.classes == 0 {
		list = append(list, statistic("target.mean", 1, 0), statistic("target.deviation", 1, 1))
	}
	return append(list, affineWeights("output", s.units, max(s.classes, 1), s.units)...)
}

func lstmWeights(name string, width, units int) []weightSpec {
	return slices.Concat(
		affineWeights(name+".gates", width, 3*units, units),
		affineWeights(name+".forget", width, units, units),
		[]weightSpec{{name: name + ".recurrent", rows: units, cols: 4 * units, spread: 1 / math.Sqrt(float64(units))}},
	)
}

func normWeights(name string, width int) []weightSpec {
	return []weightSpec{
		{name: name + ".gain", rows: 1, cols: width, centre: 1},
		{name: name + ".shift", rows: 1, cols: width},
		{name: name + ".mean", rows: 1, cols: width, measured: true},
		{name: name + ".variance", rows: 1, cols: width, centre: 1, measured: true},
	}
}

func affineWeights(name string, in, out, fan int) []weightSpec {
	spread := 1 / math.Sqrt(float64(fan))
	return []weightSpec{
		{name: name + ".weight", rows: in, cols: out, spread: spread},
		{name: name + ".bias", rows: 1, cols: out, spread: spread},
	}
}

func (s geometry) initialWeights(random *rand.Rand) map[string]matrix.Dense {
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
func networkWidth(model *classify.Model) (int, error) {
	_, batchNorm := model.Weights["lstm1.norm.gain"]
	shape := geometry{
		kind: model.Kind, classes: model.Classes, batchNorm: batchNorm,
		width: model.Weights["input.centre"].Cols / rowsPerStep(model.Kind), units: model.Weights["output.weight"].Rows,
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
