package nn

import (
	"sync"

	"soundbite/torch"
)

// quantised is x·weightᵀ + bias in 8-bit integers. The weight has a scale for each output, and x a
// scale and an offset for each frame, so that no frame depends on another.
type quantised struct{ weight, scales, zeros, sums, bias torch.Tensor }

// weightLevels is the largest integer of a weight. Without VNNI, oneDNN adds pairs of products in 16 bits,
// which only 7-bit weights cannot overflow.
var weightLevels = sync.OnceValue(func() int {
	var store torch.Store
	defer store.Free()
	const inputs, fullest = 64, 255
	ones := torch.Zeros(inputs, inputs).Add(1)
	if quantise(&store, ones, torch.Tensor{}, 127).product(ones.Mul(fullest).To(torch.Byte)).Mean().Item() < 0.99*inputs*fullest {
		return 63
	}
	return 127
})

func quantise(store *torch.Store, weight, bias torch.Tensor, levels int) quantised {
	parts := torch.CallAll("soundbite::quantise_weight", weight.Contiguous(), levels)
	zeros := torch.Zeros(weight.Size(0))
	if !bias.Defined() {
		bias = zeros
	}
	return quantised{
		weight: store.Keep(torch.Call("onednn::qlinear_prepack", parts[0], []int{typicalRows, weight.Size(1)})),
		scales: store.Keep(parts[1]), sums: store.Keep(parts[2]), zeros: store.Keep(zeros.To(torch.Int64)), bias: store.Keep(bias.Clone()),
	}
}

func (q quantised) product(bytes torch.Tensor) torch.Tensor {
	return torch.Call("onednn::qlinear_pointwise", bytes, 1.0, 0, q.weight, q.scales, q.zeros, nil, 1.0, 0, torch.Float32, "none", []int{}, "")
}

func (q quantised) activated(x torch.Tensor, activation Activation) torch.Tensor {
	parts := torch.CallAll("soundbite::quantise", x.To(torch.Float32))
	y := q.product(parts[0])
	torch.CallAll("soundbite::rescale_", y, parts[1], q.sums, q.bias, activation == GELU)
	return y
}
