package nn

import "soundbite/torch"

// typicalRows tells oneDNN which layout to pack weights for.
const typicalRows = 256

// floating is x·weightᵀ + bias in floating point. Unless it is exact, x is rounded to the current precision.
type floating struct {
	weight, bias torch.Tensor
	exact        bool
}

func newFloating(weight, bias torch.Tensor, exact bool) floating {
	if exact {
		return floating{weight, bias, true}
	}
	if bias.Defined() {
		bias = operand(bias)
	}
	return floating{operand(weight), bias, false}
}

// pack keeps the weight in the layout that the current device multiplies by fastest.
func (f floating) pack(store *torch.Store) floating {
	weight := f.weight.Contiguous()
	if torch.UsesOneDNN() {
		weight = torch.Call("mkldnn::_reorder_linear_weight", weight, typicalRows)
	}
	f.weight = store.Keep(weight)
	if f.bias.Defined() {
		f.bias = store.Keep(f.bias.Clone())
	}
	return f
}

func (f floating) forward(x torch.Tensor, _ []int, activation Activation) torch.Tensor {
	if x = x.To(f.weight.DType()); !f.exact {
		x = operand(x)
	}
	if !torch.UsesOneDNN() {
		return activation.Forward(torch.Call("aten::linear", x, f.weight, f.bias))
	}
	name := [...]string{Identity: "none", GELU: "gelu"}[activation]
	return torch.Call("mkldnn::_linear_pointwise", x, f.weight, f.bias, name, []int{}, "none")
}

// operand gives x the type in which floating-point products are computed. Where bfloat16 is asked of a
// processor that lacks it, x is still rounded, so that the results are those of any other machine.
func operand(x torch.Tensor) torch.Tensor {
	if torch.CurrentPrecision() == torch.BF16 {
		x = x.To(torch.BFloat16)
	}
	return x.To(torch.ProductType())
}
