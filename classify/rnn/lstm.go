package rnn

import (
	"math"
	"slices"

	"soundbite/torch"
)

// The gates lie side by side in the order output, input, cell, forget.
const lstmGates = 4

// lstmWeights lists one layer's matrices. The forget gate's share of the input is apart from the
// other three gates', because a first step has nothing to forget.
func lstmWeights(name string, width, units int) []netWeight {
	return slices.Concat(
		affineWeights(name+".gates", width, (lstmGates-1)*units, units),
		affineWeights(name+".forget", width, units, units),
		[]netWeight{{name: name + ".recurrent", rows: units, cols: lstmGates * units, spread: 1 / math.Sqrt(float64(units))}},
	)
}

// lstmLayer is one layer's part in a pass. Its backward pass is written out because, on sequences of
// a few steps, autograd's bookkeeping and temporaries cost more than the products.
type lstmLayer struct {
	*netPass
	name string
	norm *batchNorm // nil for none
	// These have the batch's rows. input is normalised, but has not had the norm's gain and shift.
	input, gates, cells, squashedCells, hidden torch.Tensor
}

// lstmProjection is one product of the input: it feeds some columns of the gates, in some rows.
type lstmProjection struct {
	name          string
	rows, columns func(torch.Tensor) torch.Tensor
}

func (l *lstmLayer) recurrent() torch.Tensor { return l.weights[l.name+".recurrent"] }

func (l *lstmLayer) projections() []lstmProjection {
	units := l.recurrent().Size(-2)
	columns := func(first, gates int) func(torch.Tensor) torch.Tensor {
		return func(x torch.Tensor) torch.Tensor { return x.Narrow(-1, first*units, gates*units) }
	}
	everyRow := func(x torch.Tensor) torch.Tensor { return x }
	list := []lstmProjection{{l.name + ".gates", everyRow, columns(0, lstmGates-1)}}
	if l.batch.recurs() {
		list = append(list, lstmProjection{l.name + ".forget", l.batch.later, columns(lstmGates-1, 1)})
	}
	return list
}

// forward maps the batch's rows to hidden states.
func (l *lstmLayer) forward(x torch.Tensor) torch.Tensor {
	units := l.recurrent().Size(-2)
	l.input, l.gates = l.norm.normalise(x), l.batch.empty(lstmGates*units)
	l.cells, l.squashedCells, l.hidden = l.batch.empty(units), l.batch.empty(units), l.batch.empty(units)
	torch.Scoped(func() {
		y := l.norm.rescale(l.input)
		for _, p := range l.projections() {
			product := foldProduct(p.rows(y), l.weights[p.name+".weight"])
			torch.Call("aten::add.out", product, l.weights[p.name+".bias"], 1, p.columns(p.rows(l.gates)))
		}
	})
	for _, step := range l.batch.steps {
		torch.Scoped(func() { l.advance(step) })
	}
	return l.hidden
}

// advance computes c = i·g + f·c' and h = o·tanh(c), and leaves the gates activated.
func (l *lstmLayer) advance(step netStep) {
	gates := step.of(l.gates)
	if !step.isFirst() {
		gates.AddInPlace(foldProduct(step.before(l.hidden), l.recurrent()))
	}
	o, i, g, f := splitGates(gates)
	cell := torch.Call("aten::mul.out", sigmoidInPlace(i), torch.Call("aten::tanh_", g), step.of(l.cells))
	if !step.isFirst() {
		addProduct(cell, sigmoidInPlace(f), step.before(l.cells))
	}
	squashed := torch.Call("aten::tanh.out", cell, step.of(l.squashedCells))
	torch.Call("aten::mul.out", sigmoidInPlace(o), squashed, step.of(l.hidden))
}

// backward takes the gradient of the hidden states, which it overwrites. It records the gradients
// of the weights, and returns that of the gates before their activation.
func (l *lstmLayer) backward(dHidden torch.Tensor) torch.Tensor {
	dGates := torch.Compute(func() torch.Tensor { return l.backThroughTime(dHidden) })
	for _, p := range l.projections() {
		l.recordAffine(p.name, p.rows(l.input), p.columns(p.rows(dGates)))
		l.norm.correct(p.name)
	}
	if l.batch.recurs() {
		l.gradients[l.name+".recurrent"] = torch.Compute(func() torch.Tensor {
			return foldProduct(l.batch.earlier(l.hidden).T(), l.batch.later(dGates))
		})
	}
	return dGates
}

func (l *lstmLayer) backThroughTime(dHidden torch.Tensor) torch.Tensor {
	// dGates starts as the slope of h in the output gate, and that of c in the other three.
	dGates, dCells := torch.Zeros(l.gates.Shape()...), torch.Zeros(l.cells.Shape()...)
	o, i, g, f := splitGates(l.gates)
	do, di, dg, df := splitGates(dGates)
	torch.Call("aten::sigmoid_backward.grad_input", l.squashedCells, o, do)
	torch.Call("aten::sigmoid_backward.grad_input", g, i, di)
	torch.Call("aten::tanh_backward.grad_input", i, g, dg)
	if l.batch.recurs() {
		torch.Call("aten::sigmoid_backward.grad_input", l.batch.earlier(l.cells), l.batch.later(f), l.batch.later(df))
	}
	slopeInCell := torch.Call("aten::tanh_backward", o, l.squashedCells)

	for _, step := range slices.Backward(l.batch.steps) {
		torch.Scoped(func() {
			dh := step.of(dHidden)
			dc := addProduct(step.of(dCells), dh, step.of(slopeInCell))
			dz := step.of(dGates).MulInPlace(torch.Cat(-1, dh, dc, dc, dc))
			if !step.isFirst() {
				addProduct(step.before(dCells), dc, step.of(f))
				step.before(dHidden).AddInPlace(foldProduct(dz, l.recurrent().T()))
			}
		})
	}
	return dGates
}

// inputGradient continues backward's result to the layer's input.
func (l *lstmLayer) inputGradient(dGates torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		dy := torch.Zeros(l.input.Shape()...)
		for _, p := range l.projections() {
			p.rows(dy).AddInPlace(foldProduct(p.columns(p.rows(dGates)), l.weights[p.name+".weight"].T()))
		}
		return l.norm.inputGradient(dy, l.input)
	})
}

func splitGates(gates torch.Tensor) (o, i, g, f torch.Tensor) {
	parts := torch.CallAll("aten::chunk", gates, lstmGates, -1)
	return parts[0], parts[1], parts[2], parts[3]
}

func sigmoidInPlace(x torch.Tensor) torch.Tensor { return torch.Call("aten::sigmoid_", x) }

// addProduct adds a·b, element by element, to sum in place.
func addProduct(sum, a, b torch.Tensor) torch.Tensor { return torch.Call("aten::addcmul_", sum, a, b) }
