package torch

// Inner is Forward for a result that goes on to another product: it stays in the type in which
// products are computed, which spares two conversions at bfloat16.
func (l Linear) Inner(x Tensor) Tensor {
	return Compute(func() Tensor {
		if l.packed {
			return Call("mkldnn::_linear_pointwise", l.operand(x), l.weight, l.bias, "none", []int{}, "")
		}
		return Call("aten::linear", l.operand(x), l.weight, l.bias)
	})
}

// InnerGELU returns the exact GELU of Inner.
func (l Linear) InnerGELU(x Tensor) Tensor {
	return Compute(func() Tensor {
		if l.packed {
			return Call("mkldnn::_linear_pointwise", l.operand(x), l.weight, l.bias, "gelu", []int{}, "none")
		}
		return l.Inner(x).GELU()
	})
}
