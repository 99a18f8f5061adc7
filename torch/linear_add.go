package torch

// ForwardAdd returns Forward(x) + other, without a second pass over the result.
func (l Linear) ForwardAdd(x, other Tensor) Tensor {
	return Compute(func() Tensor {
		if l.packed && l.multiplied == Float32 {
			return Call("mkldnn::_linear_pointwise.binary", l.operand(x), other, l.weight, l.bias, "add")
		}
		return l.Forward(x).AddInPlace(other)
	})
}
