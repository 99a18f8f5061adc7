package torch

// typicalRows tells oneDNN which layout to pack weights for.
const typicalRows = 256

// Linear is a frozen layer x·weightᵀ + bias, packed once for the current device and precision. It
// maps float32 [..., in] to float32 [..., out], and gives no gradients.
type Linear struct {
	weight, bias Tensor
	// Operands are rounded to one type and multiplied in another. The two differ only on a processor
	// without bfloat16 arithmetic, where float32 is many times faster than libtorch's emulation.
	rounded, multiplied DType
	packed              bool
}

// NewLinear keeps an [out, in] weight and a bias, which may be undefined, in store.
func NewLinear(store *Store, weight, bias Tensor) Linear {
	l := Linear{rounded: Float32, multiplied: Float32, packed: UsesOneDNN()}
	if CurrentPrecision() == BF16 {
		l.rounded = BFloat16
		if CurrentDevice().IsCUDA() || hasBFloat16() {
			l.multiplied = BFloat16
		}
	}
	Scoped(func() {
		weight = l.operand(weight).Contiguous()
		if l.packed {
			weight = Call("mkldnn::_reorder_linear_weight", weight, typicalRows)
		}
		l.weight = store.Keep(weight)
		if bias.Defined() {
			l.bias = store.Keep(l.operand(bias).Clone())
		}
	})
	return l
}

func (l Linear) operand(x Tensor) Tensor { return x.To(l.rounded).To(l.multiplied) }

// Forward returns x·weightᵀ + bias.
func (l Linear) Forward(x Tensor) Tensor {
	return Compute(func() Tensor { return l.Inner(x).To(Float32) })
}

// ForwardAdd returns Forward(x) + other, without a second pass over the result.
func (l Linear) ForwardAdd(x, other Tensor) Tensor {
	return Compute(func() Tensor {
		if l.packed && l.multiplied == Float32 {
			return Call("mkldnn::_linear_pointwise.binary", l.operand(x), other, l.weight, l.bias, "add")
		}
		return l.Forward(x).AddInPlace(other)
	})
}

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
