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
}

// Forward maps [frames, in] to [frames, out]. The lengths of the sequences in x, if given, make int8 more exact.
func (l Linear) Forward(x torch.Tensor, lengths ...int) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		if !torch.GradEnabled() {
			return l.form(x.Size(1)).forward(x, lengths, l.Activation)
		}
		y := product(operand(x), l.Weight)
		if l.Bias.Defined() {
			y = y.Add(operand(l.Bias.Tensor()))
		}
		return l.Activation.Forward(y)
	})
}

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
	switch {
	case inputs < fewInputs:
		return floating{weight: asMatrix(l.Weight.Tensor()), bias: l.Bias.Tensor(), exact: true}
	case !l.Weight.IsFrozen() || l.Bias.Defined() && !l.Bias.IsFrozen():
		return floating{weight: operand(asMatrix(l.Weight.Tensor())), bias: l.Bias.Tensor()}
	}
	return Prepared(l.Weight, "linear", func(store *torch.Store, weight torch.Tensor) inference {
		if torch.CurrentPrecision() == torch.Int8 && torch.UsesOneDNN() && !l.neverInt8 {
			return quantise(store, asMatrix(weight), l.Bias.Tensor(), weightLevels())
		}
		return pack(store, asMatrix(weight), l.Bias.Tensor())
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
