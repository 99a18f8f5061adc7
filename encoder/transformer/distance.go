package transformer

import (
	"math"

	"soundbite/internal/weights"
	"soundbite/torch"
)

// newDistances takes WavLM's bias by distance. It gives [heads, queries, keys] for so many rows.
func newDistances(m weights.Module, g Geometry) func(rows int) torch.Tensor {
	table := Parameter(m.Sub("rel_attn_embed"), "weight", g.Buckets, g.Heads)
	return func(rows int) torch.Tensor {
		buckets := make([]int, 2*rows-1)
		for i := range buckets {
			buckets[i] = g.bucket(i - (rows - 1))
		}
		return torch.Call("aten::flip", Gather(table(), buckets).T().Contiguous().Unfold(1, rows, 1), []int{1})
	}
}

// bucket gives half of the buckets to keys ahead of the query. Within each half, near distances
// have a bucket each and far ones share them on a logarithmic scale.
func (g Geometry) bucket(offset int) int {
	half, near := g.Buckets/2, g.Buckets/4
	bucket := max(offset, -offset)
	if bucket >= near {
		// The boundaries are those of float32 arithmetic, with which the network was trained.
		reach := float32(math.Log(float64(float32(bucket)/float32(near)))) / float32(math.Log(float64(g.MaxDistance)/float64(near)))
		bucket = min(int(float32(near)+float32(reach*float32(half-near))), half-1)
	}
	if offset > 0 {
		bucket += half
	}
	return bucket
}

// newGate takes the layer by which a query scales the bias of each head: [rows, width] to [rows, heads].
func newGate(m weights.Module, g Geometry) Layer {
	const gates, terms = 2, 4
	size := g.Width / g.Heads
	project := NewLinear(m.Sub("gru_rel_pos_linear"), size, gates*terms)
	gain := Parameter(m, "gru_rel_pos_const", 1, g.Heads, 1, 1)
	return func(x torch.Tensor) torch.Tensor {
		both := project().Forward(x.Reshape(-1, size)).Reshape(-1, g.Heads, gates, terms).Sum(3).Sigmoid()
		return both.Select(2, 0).Mul(both.Select(2, 1).Mul(gain().Reshape(g.Heads)).Sub(1)).Add(2)
	}
}
