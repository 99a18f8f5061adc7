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
	// Distances, [heads, 2·longest-1], is an optional bias for each offset of a key from its query, with
	// offset 0 in the middle. Each query multiplies it by its row of Gates, [frames, heads].
	Distances, Gates torch.Tensor
	// Keys and Values, [sequences, heads, stored, size], are optional, and are attended to by every frame, with
	// Bias, [sequences, heads, stored], added to their scores.
	Keys, Values, Bias torch.Tensor
}

// Forward maps [frames, width] to the same.
func (a Attention) Forward(x torch.Tensor, c Context) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		byHead := func(l Linear) torch.Tensor { return l.Forward(x, c.Lengths...).Reshape(x.Size(0), a.Heads, -1) }
		mixed := attend(byHead(a.Query), byHead(a.Key), byHead(a.Value), c)
		return a.Output.Forward(mixed.Reshape(x.Size(0), -1), c.Lengths...)
	})
}

// attend maps queries, keys and values of [frames, heads, size] to the same.
func attend(q, k, v torch.Tensor, c Context) torch.Tensor {
	switch {
	case torch.CurrentDevice().IsCUDA():
		return attendAtOnce(q, k, v, c)
	case torch.GradEnabled():
		return attendEach(q, k, v, c)
	}
	return torch.Call("soundbite::attend", q.To(torch.Float32), k.To(torch.Float32), v.To(torch.Float32),
		c.Lengths, c.Gates, c.Distances, c.Keys, c.Values, c.Bias)
}

// attendEach takes one sequence at a time, so that nothing is padded. MKL is slow at bfloat16.
func attendEach(q, k, v torch.Tensor, c Context) torch.Tensor {
	split := func(x torch.Tensor) []torch.Tensor {
		return torch.CallAll("aten::split_with_sizes", x.To(torch.Float32), c.Lengths)
	}
	qs, ks, vs := split(q), split(k), split(v)
	results := make([]torch.Tensor, len(qs))
	for i := range results {
		own := c
		own.Lengths = c.Lengths[i : i+1]
		if c.Gates.Defined() {
			own.Gates = split(c.Gates)[i]
		}
		if c.Bias.Defined() {
			own.Keys, own.Values, own.Bias = c.Keys.Narrow(0, i, 1), c.Values.Narrow(0, i, 1), c.Bias.Narrow(0, i, 1)
		}
		results[i] = attendAtOnce(qs[i], ks[i], vs[i], own)
	}
	return torch.Cat(0, results...)
}

// attendAtOnce is one call of libtorch's attention. Its fastest kernel, FlashAttention, takes no mask, so it gets one
// only if there is padding or a bias.
func attendAtOnce(q, k, v torch.Tensor, c Context) torch.Tensor {
	if slices.Min(c.Lengths) < slices.Max(c.Lengths) || c.Gates.Defined() || c.Keys.Defined() {
		return attendPadded(q, k, v, c)
	}
	shape := q.Shape()
	byHead := func(x torch.Tensor) torch.Tensor {
		return x.Reshape(len(c.Lengths), -1, shape[1], shape[2]).Transpose(1, 2)
	}
	mixed := torch.Call("aten::scaled_dot_product_attention", byHead(q), byHead(k), byHead(v))
	return mixed.Transpose(1, 2).Reshape(shape...)
}

// attendPadded pads the sequences to the longest, and masks the padding.
func attendPadded(q, k, v torch.Tensor, c Context) torch.Tensor {
	count, longest, heads := len(c.Lengths), slices.Max(c.Lengths), q.Size(1)
	rows, mask := padToLongest(c.Lengths)
	index := torch.From(rows)
	padded := func(x torch.Tensor) torch.Tensor {
		return x.IndexSelect(0, index).Reshape(count, longest, heads, -1).Transpose(1, 2)
	}
	q, k, v, bias := padded(q), padded(k), padded(v), torch.From(mask, count, 1, 1, longest)
	if c.Gates.Defined() {
		offsets := c.Distances.Narrow(1, c.Distances.Size(1)/2+1-longest, 2*longest-1)
		bias = padded(c.Gates).Mul(torch.Call("aten::flip", offsets.Unfold(1, longest, 1), []int{1})).Add(bias)
	}
	if c.Keys.Defined() {
		spread := func(x torch.Tensor) torch.Tensor {
			return torch.Call("aten::expand", x, []int{count, heads, bias.Size(2), -1})
		}
		k, v = torch.Cat(2, k, c.Keys.To(k.DType())), torch.Cat(2, v, c.Values.To(v.DType()))
		bias = torch.Cat(3, spread(bias), spread(c.Bias.Unsqueeze(2)))
	}
	mixed := torch.Call("aten::scaled_dot_product_attention", q, k, v, bias.To(q.DType()).Contiguous())
	return LeadingRows(mixed.Transpose(1, 2).Reshape(count*longest, heads, -1), slices.Repeat([]int{longest}, count), c.Lengths)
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
