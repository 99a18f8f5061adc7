package weights

import (
	"errors"
	"fmt"

	"soundbite/torch"
)

const (
	maxRank     = 8
	maxElements = 1 << 31
)

var errTruncated = errors.New("the file is cut short or damaged")

// Tensor is a tensor in a mapped file. The zero value stands for none.
type Tensor struct {
	// data is nil for a type that no network here uses, such as a counter's.
	data           []byte
	dtype          torch.DType
	shape, strides []int
}

// Load returns the values as float32 on the current device. They must not be changed.
func (t Tensor) Load() torch.Tensor {
	if t.data == nil {
		return torch.Tensor{}
	}
	return torch.Compute(func() torch.Tensor {
		stored := torch.FromMapped(t.data, t.dtype, len(t.data)/t.dtype.Size())
		return torch.Call("aten::as_strided", stored, t.shape, t.strides).To(torch.Float32).Contiguous()
	})
}

// newTensor checks that a layout lies within data. Nil strides are those of row-major order.
func newTensor(data []byte, dtype torch.DType, shape, strides []int) (Tensor, error) {
	if len(shape) > maxRank || strides != nil && len(strides) != len(shape) {
		return Tensor{}, fmt.Errorf("it has %d dimensions and %d strides (the limit is %d)", len(shape), len(strides), maxRank)
	}
	t := Tensor{dtype: dtype, shape: shape, strides: make([]int, len(shape))}
	elements, span := 1, 1
	for i := len(shape) - 1; i >= 0; i-- {
		if shape[i] == 0 {
			return Tensor{shape: shape}, nil
		}
		t.strides[i] = elements
		if strides != nil && shape[i] > 1 {
			t.strides[i] = strides[i]
		}
		if shape[i] < 0 || shape[i] > maxElements/elements || t.strides[i] < 1 || t.strides[i] > maxElements {
			return Tensor{}, fmt.Errorf("its shape %v is invalid or past the limit of %d values", shape, maxElements)
		}
		elements *= shape[i]
		span += (shape[i] - 1) * t.strides[i]
	}
	if span < elements || span > len(data)/dtype.Size() {
		return Tensor{}, errTruncated
	}
	t.data = data[:span*dtype.Size()]
	return t, nil
}
