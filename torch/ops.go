package torch

// These are the operators in common use, named as in PyTorch; Call reaches all others. A name that
// ends in InPlace changes its receiver. An operand of type any is a Tensor or a number.

func (t Tensor) Add(other any) Tensor        { return Call("aten::add.Tensor", t, other) }
func (t Tensor) Sub(other any) Tensor        { return Call("aten::sub.Tensor", t, other) }
func (t Tensor) Mul(other any) Tensor        { return Call("aten::mul.Tensor", t, other) }
func (t Tensor) Div(other any) Tensor        { return Call("aten::div.Tensor", t, other) }
func (t Tensor) AddInPlace(other any) Tensor { return Call("aten::add_.Tensor", t, other) }
func (t Tensor) SubInPlace(other any) Tensor { return Call("aten::sub_.Tensor", t, other) }
func (t Tensor) MulInPlace(other any) Tensor { return Call("aten::mul_.Tensor", t, other) }
func (t Tensor) CopyFrom(from Tensor) Tensor { return Call("aten::copy_", t, from) }
func (t Tensor) MatMul(other Tensor) Tensor  { return Call("aten::matmul", t, other) }

func (t Tensor) Abs() Tensor                 { return Call("aten::abs", t) }
func (t Tensor) Sqrt() Tensor                { return Call("aten::sqrt", t) }
func (t Tensor) Square() Tensor              { return Call("aten::square", t) }
func (t Tensor) Log() Tensor                 { return Call("aten::log", t) }
func (t Tensor) Sigmoid() Tensor             { return Call("aten::sigmoid", t) }
func (t Tensor) GELU() Tensor                { return Call("aten::gelu", t) }
func (t Tensor) GLU(dim int) Tensor          { return Call("aten::glu", t, dim) }
func (t Tensor) Softmax(dim int) Tensor      { return Call("aten::softmax.int", t, dim) }
func (t Tensor) LogSoftmax(dim int) Tensor   { return Call("aten::log_softmax.int", t, dim) }
func (t Tensor) ClampMin(low float64) Tensor { return Call("aten::clamp_min", t, low) }

// Sum adds over the given dimensions, or over all.
func (t Tensor) Sum(dims ...int) Tensor { return Call("aten::sum.dim_IntList", t, dims) }

// Mean averages over the given dimensions, or over all.
func (t Tensor) Mean(dims ...int) Tensor { return Call("aten::mean.dim", t, dims) }

func (t Tensor) To(dtype DType) Tensor       { return Call("aten::to.dtype", t, dtype) }
func (t Tensor) Clone() Tensor               { return Call("aten::clone", t) }
func (t Tensor) Contiguous() Tensor          { return Call("aten::contiguous", t) }
func (t Tensor) Reshape(shape ...int) Tensor { return Call("aten::reshape", t, shape) }
func (t Tensor) Permute(dims ...int) Tensor  { return Call("aten::permute", t, dims) }
func (t Tensor) Transpose(a, b int) Tensor   { return Call("aten::transpose.int", t, a, b) }
func (t Tensor) T() Tensor                   { return t.Transpose(-2, -1) }
func (t Tensor) Unsqueeze(dim int) Tensor    { return Call("aten::unsqueeze", t, dim) }
func (t Tensor) Select(dim, i int) Tensor    { return Call("aten::select.int", t, dim, i) }

func (t Tensor) Narrow(dim, first, length int) Tensor {
	return Call("aten::narrow", t, dim, first, length)
}

func (t Tensor) Unfold(dim, size, step int) Tensor { return Call("aten::unfold", t, dim, size, step) }

func (t Tensor) IndexSelect(dim int, index Tensor) Tensor {
	return Call("aten::index_select", t, dim, index)
}

// Pad adds zeros before and after each dimension, the last dimension first.
func (t Tensor) Pad(amounts ...int) Tensor { return Call("aten::constant_pad_nd", t, amounts) }

// RequireGrad makes t a parameter that Gradients can differentiate by.
func (t Tensor) RequireGrad() Tensor { return Call("aten::requires_grad_", t, true) }

func Cat(dim int, parts ...Tensor) Tensor   { return Call("aten::cat", parts, dim) }
func Stack(dim int, parts ...Tensor) Tensor { return Call("aten::stack", parts, dim) }
