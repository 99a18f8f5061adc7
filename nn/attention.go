package nn

import (
	"math"
	"slices"

	"soundbite/torch"
)

// Attention is multi-head self-attention: Output(softmax(q·kᵀ/√size + bias)·v), for each head.
type Attention struct {
	Heads                     int
	Query, Key, Value, Output Linear
}

// Context says what the frames attend to.
type Context struct {
	// Lengths are those of the sequences. A frame attends to all of its own sequence.
	Lengths []int
	// Distances, [heads, longest, longest], is an optional bias for each place of query and key.
	// Each query multiplies it by its row of Gates, [frames, heads].
	Distances, Gates torch.Tensor
}

// Forward maps [frames, width] to the same.
func (a Attention) Forward(x torch.Tensor, c Context) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		q, k, v := a.project(a.Query, x), a.project(a.Key, x), a.project(a.Value, x)
		return a.Output.Forward(attend(q, k, v, c).Reshape(x.Size(0), -1))
	})
}

// project returns [frames, heads, size].
func (a Attention) project(l Linear, x torch.Tensor) torch.Tensor {
	return l.Forward(x).Reshape(x.Size(0), a.Heads, -1)
}

// attend maps queries, keys and values of [frames, heads, size] to the same.
func attend(q, k, v torch.Tensor, c Context) torch.Tensor {
	if torch.CurrentDevice().IsCUDA() {
		return attendPadded(q, k, v, c)
	}
	results, first := make([]torch.Tensor, len(c.Lengths)), 0
	for i, length := range c.Lengths {
		own := func(x torch.Tensor) torch.Tensor { return x.Narrow(0, first, length).Transpose(0, 1).Contiguous() }
		results[i] = torch.Compute(func() torch.Tensor {
			scores := own(q).Mul(1 / math.Sqrt(float64(q.Size(2)))).MatMul(own(k).T())
			if c.Gates.Defined() {
				scores = scores.AddInPlace(own(c.Gates).Unsqueeze(2).Mul(c.Distances.Narrow(1, 0, length).Narrow(2, 0, length)))
			}
			return scores.Softmax(-1).MatMul(own(v)).Transpose(0, 1)
		})
		first += length
	}
	return torch.Cat(0, results...)
}

// attendPadded is one fused call, which suits a GPU: sequences are padded to the longest, and the padding is masked.
func attendPadded(q, k, v torch.Tensor, c Context) torch.Tensor {
	count, longest := len(c.Lengths), slices.Max(c.Lengths)
	rows, mask := padToLongest(c.Lengths)
	index := torch.From(rows)
	padded := func(x torch.Tensor) torch.Tensor {
		return x.IndexSelect(0, index).Reshape(count, longest, x.Size(1), -1).Transpose(1, 2)
	}
	bias := torch.From(mask, count, 1, 1, longest)
	if c.Gates.Defined() {
		bias = padded(c.Gates).Mul(c.Distances).Add(bias)
	}
	mixed := torch.Call("aten::scaled_dot_product_attention", padded(q), padded(k), padded(v), bias.To(q.DType()).Contiguous())
	return LeadingRows(mixed.Transpose(1, 2).Reshape(count*longest, q.Size(1), -1), slices.Repeat([]int{longest}, count), c.Lengths)
}

// padToLongest lists each sequence's rows, repeating its last, and a mask that is -Inf for the repeats.
func padToLongest(lengths []int) (rows []int, mask []float32) {
	first, longest := 0, slices.Max(lengths)
	for _, length := range lengths {
		for row := range longest {
			rows = append(rows, first+min(row, length-1))
		}
		mask = append(mask, make([]float32, length)...)
		mask = append(mask, slices.Repeat([]float32{float32(math.Inf(-1))}, longest-length)...)
		first += length
	}
	return rows, mask
}
