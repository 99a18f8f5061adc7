package wav2vec2

import (
	"math"

	"soundbite/encoder/transformer"
	"soundbite/internal/part/weights"
	"soundbite/nn"
	"soundbite/torch"
)

// distances returns WavLM's bias for each offset within so many rows, [heads, 2·rows-1].
func (f *frontEnd) distances(rows int) torch.Tensor {
	buckets := make([]int, 2*rows-1)
	for i := range buckets {
		buckets[i] = f.bucket(i - (rows - 1))
	}
	return nn.Gather(f.bucketBias.Tensor(), buckets).T().Contiguous()
}

// bucket gives half of the buckets to keys ahead of the query. Within each half, near distances
// have a bucket each and far ones share them on a logarithmic scale.
func (c config) bucket(offset int) int {
	half, near := c.Buckets/2, c.Buckets/4
	bucket := max(offset, -offset)
	if bucket >= near {
		// The boundaries are those of float32 arithmetic, with which the network was trained.
		reach := float32(math.Log(float64(float32(bucket)/float32(near)))) / float32(math.Log(float64(c.MaxDistance)/float64(near)))
		bucket = min(int(float32(near)+float32(reach*float32(half-near))), half-1)
	}
	if offset > 0 {
		bucket += half
	}
	return bucket
}

func newGate(m weights.Module, c config) transformer.Gate {
	if c.Buckets == 0 {
		return transformer.Gate{}
	}
	return transformer.Gate{
		Project: m.Sub("gru_rel_pos_linear").Linear(c.Width/c.Heads, 8, nn.Identity),
		Gain:    m.Parameter("gru_rel_pos_const", 1, c.Heads, 1, 1),
	}
}
