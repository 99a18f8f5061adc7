package transformer

import (
	"math"
	"slices"

	"soundbite/torch"
)

// longWindow is the number of rows from which one head's products repay a call of their own.
const longWindow = 200

// attendEach maps [rows, 3, heads, size] to [query rows, width], window by window, wasting nothing.
func attendEach(qkv, gates torch.Tensor, s scene) torch.Tensor {
	results := make([]torch.Tensor, len(s.keys))
	first := 0
	for i, keys := range s.keys {
		results[i] = torch.Compute(func() torch.Tensor {
			var bias torch.Tensor
			if gates.Defined() {
				bias = s.bias(gates.Narrow(0, first, s.queries[i]), keys)
			}
			q, k, v := split(qkv.Narrow(0, first, keys).Permute(1, 2, 0, 3).Contiguous(), s.queries[i])
			if keys < longWindow {
				return mix(q, k, v, bias, batchedProduct).Transpose(0, 1)
			}
			return mixByHead(q, k, v, bias)
		})
		first += keys
	}
	return torch.Cat(0, results...).Reshape(-1, qkv.Size(2)*qkv.Size(3))
}

// split takes [3, ..., rows, size] apart, and keeps the leading queries.
func split(qkv torch.Tensor, queries int) (q, k, v torch.Tensor) {
	return qkv.Select(0, 0).Narrow(-2, 0, queries), qkv.Select(0, 1), qkv.Select(0, 2)
}

// mix returns softmax(q·kᵀ + bias)·v, given a product x·yᵀ. On the CPU it beats libtorch's fused
// attention, whose products do not go through oneDNN.
func mix(q, k, v, bias torch.Tensor, product func(x, y torch.Tensor) torch.Tensor) torch.Tensor {
	scores := product(q, k)
	if bias.Defined() {
		scores.AddInPlace(bias)
	}
	return product(torch.Call("aten::_softmax.out", scores, -1, false, scores), v.T())
}

func batchedProduct(x, y torch.Tensor) torch.Tensor { return x.MatMul(y.T()) }

// mixByHead maps [heads, rows, size] to [queries, heads, size], holding one head's scores at a time.
func mixByHead(q, k, v, bias torch.Tensor) torch.Tensor {
	heads := make([]torch.Tensor, q.Size(0))
	for h := range heads {
		heads[h] = torch.Compute(func() torch.Tensor {
			var own torch.Tensor
			if bias.Defined() {
				own = bias.Select(0, h)
			}
			return mix(q.Select(0, h), k.Select(0, h), v.Select(0, h), own, torch.Product)
		})
	}
	return torch.Stack(1, heads...)
}

// attendTogether is attendEach in one fused call, which suits a GPU: windows are padded to the
// longest, and the padding is masked.
func attendTogether(qkv, gates torch.Tensor, s scene) torch.Tensor {
	windows, keys, queries := len(s.keys), slices.Max(s.keys), slices.Max(s.queries)
	rows, mask := padToLongest(s.keys)
	var bias torch.Tensor
	if gates.Defined() || slices.Min(s.keys) < keys {
		bias = torch.From(mask, windows, 1, 1, keys).To(qkv.DType())
	}
	if gates.Defined() {
		bias = s.bias(Gather(gates, rows).Reshape(windows, keys, -1).Narrow(1, 0, queries), keys).Add(bias).To(qkv.DType()).Contiguous()
	}
	q, k, v := split(Gather(qkv, rows).Reshape(windows, keys, 3, qkv.Size(2), -1).Permute(2, 0, 3, 1, 4), queries)
	const dropout, causal, scale = 0.0, false, 1.0
	mixed := torch.Call("aten::scaled_dot_product_attention", q, k, v, bias, dropout, causal, scale)
	return Gather(mixed.Transpose(1, 2).Reshape(windows*queries, -1), LeadingRows(slices.Repeat([]int{queries}, windows), s.queries))
}

// padToLongest lists each window's rows, repeating its last, and a mask that is -Inf for the repeats.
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
