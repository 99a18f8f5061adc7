package nn

import "soundbite/torch"

// typicalRows tells oneDNN which layout to pack weights for.
const typicalRows = 256

// Packed is x·weightᵀ + bias in floating point, with the weight laid out for the current device and
// precision. It is a frozen Linear's form, for layers that derive their own matrices. It gives no gradients.
type Packed struct{ weight, bias torch.Tensor }

// Pack keeps an [out, in] weight and a bias, which may be undefined, in store.
func Pack(store *torch.Store, weight, bias torch.Tensor) (p Packed) {
	torch.Scoped(func() {
		weight = operand(weight).Contiguous()
		if torch.UsesOneDNN() {
			weight = torch.Call("mkldnn::_reorder_linear_weight", weight, typicalRows)
		}
		p.weight = store.Keep(weight)
		if bias.Defined() {
			p.bias = store.Keep(operand(bias).Clone())
		}
	})
	return p
}

// Forward maps [frames, in] to [frames, out], which is bfloat16 if the product is.
func (p Packed) Forward(x torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor { return p.activated(x, Identity) })
}

func (p Packed) activated(x torch.Tensor, activation Activation) torch.Tensor {
	x = x.To(p.weight.DType())
	if p.bias.Defined() {
		p.bias = p.bias.To(x.DType())
	}
	if !torch.UsesOneDNN() {
		return activation.Forward(torch.Call("aten::linear", x, p.weight, p.bias))
	}
	name := [...]string{Identity: "none", GELU: "gelu"}[activation]
	return torch.Call("mkldnn::_linear_pointwise", x, p.weight, p.bias, name, []int{}, "none")
}

// operand gives x the type in which floating-point products are computed.
func operand(x torch.Tensor) torch.Tensor { return x.To(torch.ProductType()) }
