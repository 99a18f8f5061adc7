package torch

import "sync"

// Precision is the arithmetic of an encoder's matrix products. Results are always float32.
type Precision string

// The precisions.
const (
	Full Precision = "float32"
	TF32 Precision = "tf32"
	BF16 Precision = "bfloat16"
	// Int8 is for the frozen layers that have such a form. Other products are as under BF16.
	Int8 Precision = "int8"
	// Auto is the fastest of the others on each device.
	Auto Precision = "auto"
)

// Precisions lists those that a Config takes.
var Precisions = []Precision{Auto, Full, TF32, BF16, Int8}

var (
	hasOneDNN   = sync.OnceValue(func() bool { return Call("soundbite::has_onednn").Item() != 0 })
	hasBFloat16 = sync.OnceValue(func() bool {
		return hasOneDNN() && Call("mkldnn::_is_mkldnn_bf16_supported").Item() != 0
	})
)

// CurrentPrecision returns the calling worker's precision, which is never Auto.
func CurrentPrecision() Precision {
	if asked := current().precision; asked != Auto {
		return asked
	}
	return BF16
}

// ProductType returns the type of the operands of floating-point products. It is float32 at any precision on
// a processor without bfloat16 arithmetic, where libtorch's emulation would be many times slower.
func ProductType() DType {
	if p := CurrentPrecision(); (p == BF16 || p == Int8) && (CurrentDevice().IsCUDA() || hasBFloat16()) {
		return BFloat16
	}
	return Float32
}

// UsesOneDNN reports whether products on the current device go through oneDNN. libtorch's own go
// through MKL, which reaches half its rate on some processors.
func UsesOneDNN() bool { return !CurrentDevice().IsCUDA() && hasOneDNN() }

// Product returns x·weightᵀ for matrices of one type, by the fastest backend, with gradients for both.
func Product(x, weight Tensor) Tensor {
	if UsesOneDNN() {
		return Call("soundbite::product", x, weight)
	}
	return Call("aten::linear", x, weight)
}
