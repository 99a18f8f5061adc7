package torch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Precision is the arithmetic of an encoder's matrix products. Results are always float32.
type Precision string

// The precisions.
const (
	Full Precision = "float32"
	TF32 Precision = "tf32"
	BF16 Precision = "bfloat16"
	// Int8 is for the frozen layers that have such a form. Other products are bfloat16 where the device has it.
	Int8 Precision = "int8"
	// Auto is the fastest of the others on each device.
	Auto Precision = "auto"
)

// Precisions lists those that a Config takes.
var Precisions = []Precision{Auto, Full, TF32, BF16, Int8}

var (
	hasOneDNN      = answer("soundbite::has_onednn")
	gpuHasBFloat16 PerDevice[bool]
	// oneDNN may be told to use less than the processor has.
	cpuHasBFloat16, oneDNNHasBFloat16 = answer("soundbite::cpu_has_bfloat16"), answer("mkldnn::_is_mkldnn_bf16_supported")
)

func answer(operator string) func() bool {
	return sync.OnceValue(func() bool { return Call(operator).Item() != 0 })
}

// CurrentPrecision returns the calling worker's precision, which is never Auto.
func CurrentPrecision() Precision {
	switch asked := current().precision; {
	case asked != Auto:
		return asked
	case UsesOneDNN():
		return Int8
	case hasBFloat16():
		return BF16
	}
	return Full
}

// Arithmetic names what the runtime's precision comes to on its devices, so that features which were rounded
// differently can be told apart. Unless that is float32, it loads libtorch. It is empty if the devices are
// absent, as on a cluster's login node, where nothing can be computed.
func (r *Runtime) Arithmetic() string {
	if r.precision == Full {
		return string(Full)
	}
	devices, err := r.devices()
	if err != nil {
		return ""
	}
	names := make([]string, len(devices))
	for i := range devices {
		err := r.share(context.Background(), devices[i:i+1], 1, 1, func(int) error {
			names[i] = currentArithmetic()
			return nil
		})
		if err != nil {
			return ""
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "; ")
}

func currentArithmetic() string {
	precision, floats := CurrentPrecision(), Full
	if precision == BF16 || ProductType() == BFloat16 {
		floats = BF16
	}
	switch {
	case precision == Int8 && UsesOneDNN():
		return fmt.Sprintf("%s up to %d, and %s", Int8, Int8Levels(), floats)
	case precision == TF32 && CurrentDevice().IsCUDA() && hasBFloat16(): // both came with Ampere
		return string(TF32)
	}
	return string(floats)
}

func hasBFloat16() bool {
	if CurrentDevice().IsCUDA() {
		return gpuHasBFloat16.Get(func() bool { return Call("soundbite::gpu_has_bfloat16").Item() != 0 })
	}
	return hasOneDNN() && cpuHasBFloat16() && oneDNNHasBFloat16()
}

// WithPrecision runs work at another precision, and without autograd.
func WithPrecision(precision Precision, work func()) { current().with(precision, false, work) }

// ProductType returns the type of the operands of floating-point products. It is float32 at any precision on
// a processor without bfloat16 arithmetic, where libtorch's emulation would be many times slower.
func ProductType() DType {
	if p := CurrentPrecision(); (p == BF16 || p == Int8) && hasBFloat16() || p == BF16 && CurrentDevice().IsCUDA() {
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
