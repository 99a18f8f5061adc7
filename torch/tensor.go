package torch

import (
	"unsafe"

	"soundbite/matrix"
)

// Tensor is a libtorch tensor. The zero value is undefined, and stands for None in a call.
type Tensor struct{ handle *handle }

// DType is an element type, numbered as in libtorch.
type DType int

// The element types.
const (
	Byte       DType = 0
	signedByte DType = 1
	Int32      DType = 3
	Int64      DType = 4
	Float16    DType = 5
	Float32    DType = 6
	Float64    DType = 7
	BFloat16   DType = 15
)

// Size returns the bytes of one element.
func (d DType) Size() int {
	switch d {
	case Byte, signedByte:
		return 1
	case Float16, BFloat16:
		return 2
	case Int32, Float32:
		return 4
	default:
		return 8
	}
}

// Element is a Go type that tensors hold.
type Element interface{ float32 | float64 | int }

func dtypeOf[T Element]() DType {
	switch any(T(0)).(type) {
	case float32:
		return Float32
	case float64:
		return Float64
	default:
		return Int64
	}
}

// From copies values to the current device. With no shape, the tensor is a vector.
func From[T Element](values []T, shape ...int) Tensor {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	dtype := dtypeOf[T]()
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*dtype.Size())
	return Compute(func() Tensor { return wrap(data, dtype, shape, false).upload() })
}

// FromMatrix copies a matrix to the current device.
func FromMatrix(m matrix.Dense) Tensor { return From(m.Data, m.Rows, m.Cols) }

// FromMapped brings little-endian values of a memory-mapped file to the current device. On the CPU
// they are used in place where aligned, so the mapping must outlive the tensor, which is read-only.
func FromMapped(data []byte, dtype DType, shape ...int) Tensor {
	aligned := uintptr(unsafe.Pointer(unsafe.SliceData(data)))%uintptr(dtype.Size()) == 0
	return Compute(func() Tensor {
		return Call("aten::to.device", wrap(data, dtype, shape, aligned), CurrentDevice(), dtype)
	})
}

// upload goes through pinned memory, so that the copy overlaps the work queued on the GPU.
func (t Tensor) upload() Tensor {
	device := CurrentDevice()
	if !device.IsCUDA() {
		return t
	}
	return Call("aten::to.device", Call("aten::pin_memory", t), device, t.DType(), true)
}

// Zeros returns a float32 tensor of zeros on the current device.
func Zeros(shape ...int) Tensor { return Call("aten::zeros", shape, Float32, nil, CurrentDevice()) }

// Empty returns an uninitialised float32 tensor on the current device.
func Empty(shape ...int) Tensor {
	return Call("aten::empty.memory_format", shape, Float32, nil, CurrentDevice())
}

// Values copies a tensor's elements to Go, in row-major order.
func Values[T Element](t Tensor) []T {
	values := make([]T, elements(t.Shape()))
	if len(values) > 0 {
		t.read(unsafe.Pointer(&values[0]), dtypeOf[T]())
	}
	return values
}

// Matrix copies a tensor of two dimensions to Go.
func (t Tensor) Matrix() matrix.Dense {
	return matrix.Dense{Rows: t.Size(0), Cols: t.Size(1), Data: Values[float32](t)}
}

// Item returns the value of a tensor of one element.
func (t Tensor) Item() float64 { return Values[float64](t)[0] }

// Defined reports whether t is a tensor and not None.
func (t Tensor) Defined() bool { return t.handle != nil }

// Size returns the size of one dimension; -1 is the last.
func (t Tensor) Size(dim int) int {
	shape := t.Shape()
	return shape[(dim+len(shape))%len(shape)]
}

func elements(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}
