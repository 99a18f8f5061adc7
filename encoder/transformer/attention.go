package transformer

import (
	"math"
	"slices"

	"soundbite/internal/weights"
	"soundbite/torch"
)

// scene says which rows attend to which: in each window, the first queries[i] to all keys[i].
type scene struct {
	keys, queries []int
	// distances is WavLM's bias, [heads, longest, longest], or undefined.
	distances torch.Tensor
}

func (s scene) queryRows(x torch.Tensor) torch.Tensor {
	if slices.Equal(s.keys, s.queries) {
		return x
	}
	return Gather(x, LeadingRows(s.keys, s.queries))
}

// bias returns what is added to the scores, given gates of [..., queries, heads].
func (s scene) bias(gates torch.Tensor, keys int) torch.Tensor {
	return gates.T().Unsqueeze(-1).Mul(s.distances.Narrow(1, 0, gates.Size(-2)).Narrow(2, 0, keys))
}

// attention is multi-head self-attention within each window.
type attention struct {
	heads int
	// project gives the queries, already scaled, the keys and the values in one product.
	project, output Linear
	gate            Layer
}

func newAttention(m weights.Module, g Geometry) attention {
	query, key, value := m.Sub("q_proj"), m.Sub("k_proj"), m.Sub("v_proj")
	wq, wk, wv := query.Take("weight", g.Width, g.Width), key.Take("weight", g.Width, g.Width), value.Take("weight", g.Width, g.Width)
	// The keys' bias adds the same to all scores of a query, which softmax cancels.
	bq, bv := query.Take("bias", g.Width), value.Take("bias", g.Width)
	scale := 1 / math.Sqrt(float64(g.Width/g.Heads))
	a := attention{heads: g.Heads, output: NewLinear(m.Sub("out_proj"), g.Width, g.Width)}
	a.project = weights.Lazy(m, func(store *torch.Store) torch.Linear {
		return torch.NewLinear(store,
			torch.Cat(0, wq.Load().Mul(scale), wk.Load(), wv.Load()),
			torch.Cat(0, bq.Load().Mul(scale), torch.Zeros(g.Width), bv.Load()))
	})
	if g.Buckets > 0 {
		a.gate = newGate(m, g)
	}
	return a
}

func (a attention) forward(x torch.Tensor, s scene) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		qkv := a.project().Inner(x).Reshape(x.Size(0), 3, a.heads, -1)
		var gates torch.Tensor
		if a.gate != nil {
			gates = a.gate(x).To(qkv.DType())
		}
		attend := attendEach
		if torch.CurrentDevice().IsCUDA() {
			attend = attendTogether
		}
		return a.output().Forward(attend(qkv, gates, s))
	})
}

// attendEach maps [rows, 3, heads, size] to [query rows, width], window by window, wasting nothing.
func attendEach(qkv, gates torch.Tensor, s scene) torch.Tensor {
	results := make([]torch.Tensor, len(s.keys))
	first := 0
	for i, keys := range s.keys {
		results[i] = torch.Compute(func() torch.Tensor {
			var bias torch.Tensor
			if gates.Defined() {
				bias = s.bias(gates.Narrow(0, first, s.queries[i]).Unsqueeze(0), keys)
			}
			return attend(qkv.Narrow(0, first, keys).Unsqueeze(0), bias, s.queries[i])
		})
		first += keys
	}
	return torch.Cat(0, results...)
}

// attendTogether is attendEach in one call, which suits a GPU: windows are padded to the longest,
// and the padding is masked.
func attendTogether(qkv, gates torch.Tensor, s scene) torch.Tensor {
	windows, keys, queries := len(s.keys), slices.Max(s.keys), slices.Max(s.queries)
	rows, mask := make([]int, 0, windows*keys), make([]float32, windows*keys)
	first := 0
	for _, length := range s.keys {
		for row := range keys {
			if row >= length {
				mask[len(rows)] = float32(math.Inf(-1))
			}
			rows = append(rows, first+min(row, length-1))
		}
		first += length
	}
	var bias torch.Tensor
	if gates.Defined() || slices.Min(s.keys) < keys {
		bias = torch.From(mask, windows, 1, 1, keys)
	}
	if gates.Defined() {
		bias = s.bias(Gather(gates, rows).Reshape(windows, keys, -1).Narrow(1, 0, queries), keys).AddInPlace(bias)
	}
	padded := attend(Gather(qkv, rows).Reshape(windows, keys, 3, qkv.Size(2), -1), bias, queries)
	return Gather(padded, LeadingRows(slices.Repeat([]int{queries}, windows), s.queries))
}

// attend maps [windows, keys, 3, heads, size] to [windows·queries, width].
func attend(qkv, bias torch.Tensor, queries int) torch.Tensor {
	parts := qkv.Permute(2, 0, 3, 1, 4)
	q, k, v := parts.Select(0, 0).Narrow(2, 0, queries), parts.Select(0, 1), parts.Select(0, 2)
	if bias.Defined() {
		bias = bias.To(q.DType())
	}
	const dropout, causal, scale = 0.0, false, 1.0
	mixed := torch.Call("aten::scaled_dot_product_attention", q, k, v, bias, dropout, causal, scale)
	return mixed.Transpose(1, 2).Reshape(qkv.Size(0)*queries, -1)
}
