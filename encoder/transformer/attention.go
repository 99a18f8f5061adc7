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

// addTo returns the residual plus what the queries of x attend to.
func (a attention) addTo(residual, x torch.Tensor, s scene) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		qkv := a.project().Inner(x).Reshape(x.Size(0), 3, a.heads, -1)
		var gates torch.Tensor
		if a.gate != nil {
			gates = a.gate(x)
		}
		attend := attendEach
		if torch.CurrentDevice().IsCUDA() {
			attend = attendTogether
		}
		return a.output().ForwardAdd(attend(qkv, gates, s), residual)
	})
}
