package transformer

import (
	"soundbite/internal/weights"
	"soundbite/torch"
)

// Linear gives a layer packed for the calling worker's device.
type Linear func() torch.Linear

// NewLinear takes a module's weight and bias.
func NewLinear(m weights.Module, in, out int) Linear {
	weight, bias := m.Take("weight", out, in), m.Take("bias", out)
	return weights.Lazy(m, func(store *torch.Store) torch.Linear {
		return torch.NewLinear(store, weight.Load(), bias.Load())
	})
}

// NewConvolution takes a convolution as a layer over patches: rows of kernel frames, side by side.
func NewConvolution(m weights.Module, in, out, kernel int, biased bool) Linear {
	weight, bias := m.Take("weight", out, in, kernel), takeBias(m, out, biased)
	return weights.Lazy(m, func(store *torch.Store) torch.Linear {
		return torch.NewLinear(store, weight.Load().Transpose(1, 2).Reshape(out, kernel*in), bias.Load())
	})
}

// takeBias takes a module's bias, if it should have one.
func takeBias(m weights.Module, width int, biased bool) weights.Tensor {
	if !biased {
		return weights.Tensor{}
	}
	return m.Take("bias", width)
}

// Parameter takes a tensor, and gives it on the calling worker's device.
func Parameter(m weights.Module, name string, shape ...int) func() torch.Tensor {
	stored := m.Take(name, shape...)
	return weights.Lazy(m, func(store *torch.Store) torch.Tensor { return store.Keep(stored.Load()) })
}

// Layer maps each row of a matrix on its own.
type Layer func(x torch.Tensor) torch.Tensor

// Identity is the layer that changes nothing.
func Identity(x torch.Tensor) torch.Tensor { return x }

// NewNorm takes a layer normalisation. Its result is float32.
func NewNorm(m weights.Module, width int, epsilon float64) Layer {
	scale, shift := Parameter(m, "weight", width), Parameter(m, "bias", width)
	return func(x torch.Tensor) torch.Tensor {
		return torch.Call("aten::layer_norm", x.To(torch.Float32), []int{width}, scale(), shift(), epsilon)
	}
}

// Gather returns the listed rows of a matrix.
func Gather(x torch.Tensor, rows []int) torch.Tensor { return x.IndexSelect(0, torch.From(rows)) }

// Patches returns [patches, size, width]: runs of rows that start every step rows, from before rows
// ahead of each window. Rows outside a window are zeros. The windows have the given numbers of rows,
// and each yields one patch for every step rows or part of that.
func Patches(x torch.Tensor, lengths []int, size, step, before int) torch.Tensor {
	var rows []int
	first, zeros := 0, x.Size(0)
	for _, length := range lengths {
		for start := -before; start < length-before; start += step {
			for row := start; row < start+size; row++ {
				if row >= 0 && row < length {
					rows = append(rows, first+row)
				} else {
					rows = append(rows, zeros)
				}
			}
		}
		first += length
	}
	return Gather(x.Pad(0, 0, 0, 1), rows).Reshape(-1, size, x.Size(1))
}
