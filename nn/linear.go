package nn

import "soundbite/torch"

// Activation is the function that follows a layer.
type Activation int

// The activations.
const (
	Identity Activation = iota
	GELU
)

// Forward applies the function.
func (a Activation) Forward(x torch.Tensor) torch.Tensor {
	if a == GELU {
		return x.GELU()
	}
	return x
}

// Linear is Activation(x·Weightᵀ + Bias), for a Weight of [out, in]. The Bias is optional.
type Linear struct {
	Weight, Bias Parameter
	Activation   Activation
	// neverInt8 is for convolutions, whose inputs differ too much in size from channel to channel.
	neverInt8 bool
	// unbatched says that the number of rows does not depend on a clip's batch-mates.
	unbatched bool
}

// Forward maps [frames, in] to [frames, out]. The lengths of the sequences in x, if given, make int8 more exact.
func (l Linear) Forward(x torch.Tensor, lengths ...int) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		if !torch.GradEnabled() {
			return l.infer(x, lengths)
		}
		y := product(operand(x), l.Weight)
		if l.Bias.Defined() {
			y = y.Add(operand(l.Bias.Tensor()))
		}
		return l.Activation.Forward(y)
	})
}

// infer takes the floating-point products among int8 ones in tiles, so that no batch changes a clip's bits.
func (l Linear) infer(x torch.Tensor, lengths []int) torch.Tensor {
	const tileRows = 128
	form := l.form(x.Size(1))
	if _, isFloating := form.(floating); isFloating && usesInt8() && l.Weight.IsFrozen() && !l.unbatched {
		return InTiles(x, tileRows, func(tile torch.Tensor) torch.Tensor { return form.forward(tile, nil, l.Activation) })
	}
	return form.forward(x, lengths, l.Activation)
}

func usesInt8() bool { return torch.CurrentPrecision() == torch.Int8 && torch.UsesOneDNN() }

// product applies a matrix's factors one after the other, which spares the gradient of the whole weight.
func product(x torch.Tensor, weight Parameter) torch.Tensor {
	if f := weight.factors; f != nil && len(f.base.Tensor().Shape()) == 2 {
		return torch.Call("aten::addmm", product(x, f.base), x.MatMul(operand(f.down).T()), operand(f.up).T())
	}
	return torch.Product(x, weight.Derived("operand", func(w torch.Tensor) torch.Tensor { return operand(asMatrix(w)) }))
}

// fewInputs is the width below which a product is too cheap to be worth rounding, as over a waveform.
const fewInputs = 16

// inference is a form of a Linear that gives no gradients.
type inference interface {
	forward(x torch.Tensor, lengths []int, activation Activation) torch.Tensor
}

func (l Linear) form(inputs int) inference {
	exact := inputs < fewInputs
	if !l.Weight.IsFrozen() || l.Bias.Defined() && !l.Bias.IsFrozen() {
		return newFloating(asMatrix(l.Weight.Tensor()), l.Bias.Tensor(), exact)
	}
	return Prepared(l.Weight, "linear", func(store *torch.Store, weight torch.Tensor) inference {
		if usesInt8() && !l.neverInt8 && !exact {
			return quantise(store, asMatrix(weight), l.Bias.Tensor(), torch.Int8Levels())
		}
		return newFloating(asMatrix(weight), l.Bias.Tensor(), exact).pack(store)
	})
}

// asMatrix lays a convolution's [out, in, kernel] out for patches, which are kernel frames side by side.
func asMatrix(weight torch.Tensor) torch.Tensor {
	return weight.Transpose(1, -1).Reshape(weight.Size(0), -1)
}

// LayerNorm standardises each frame, and then scales it by Weight and shifts it by Bias. The zero value
// changes nothing.
type LayerNorm struct {
	Weight, Bias Parameter
	Epsilon      float64
}

// Forward maps [frames, width] to the same, in float32.
func (n LayerNorm) Forward(x torch.Tensor) torch.Tensor {
	if !n.Weight.Defined() {
		return x
	}
	return torch.Call("aten::layer_norm", x.To(torch.Float32), []int{x.Size(-1)}, n.Weight.Tensor(), n.Bias.Tensor(), n.Epsilon)
}
