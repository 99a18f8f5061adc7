package rnn

import (
	"fmt"
	"math"
	"math/rand/v2"

	"soundbite/classify"
	"soundbite/matrix"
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
	// measured is set for a statistic of the training clips. The other weights are learned.
	measured bool
}

// weights lists the matrices. They start as PyTorch's layers do.
func (s netShape) weights() []netWeight {
	statistic := func(name string, cols int, start float64) netWeight {
		return netWeight{name: name, rows: 1, cols: cols, centre: start, measured: true}
	}
	width := s.width * rowsPerStep(s.kind)
	list := []netWeight{statistic("input.centre", width, 0), statistic("input.factor", width, 1)}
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

// affineWeights describes x·weight + bias. oneDNN takes a weight of [in, out] without transposing it.
func affineWeights(name string, in, out, fan int) []netWeight {
	spread := 1 / math.Sqrt(float64(fan))
	return []netWeight{
		{name: name + ".weight", rows: in, cols: out, spread: spread},
		{name: name + ".bias", rows: 1, cols: out, spread: spread},
	}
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
func networkWidth(model *classify.Model) (int, error) {
	_, batchNorm := model.Weights["lstm1.norm.gain"]
	shape := netShape{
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
