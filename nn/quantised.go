package nn

import (
	"sync"

	"soundbite/torch"
)

// quantised is x·weightᵀ + bias in 8-bit integers. The weight has a scale for each output, and x a
// scale and an offset for each frame, so that no frame depends on another sequence.
//
// The rounding of x averages out when frames are pooled, but that of the weight would shift them all alike.
// So the part of the weight that was rounded off is applied too, to the mean frame of each sequence.
type quantised struct {
	weight, remainder integers
	bias              torch.Tensor
}

// integers is a packed weight, with each output's scale, zero point and sum.
type integers struct{ packed, scales, zeros, sums torch.Tensor }

// weightLevels is the largest integer of a weight. Without VNNI, oneDNN adds pairs of products in 16 bits,
// which only 7-bit weights cannot overflow.
var weightLevels = sync.OnceValue(func() int {
	var store torch.Store
	defer store.Free()
	const inputs, fullest = 64, 255
	ones := torch.Zeros(inputs, inputs).Add(1)
	if quantise(&store, ones, torch.Tensor{}, 127).weight.product(ones.Mul(fullest).To(torch.Byte)).Mean().Item() < 0.99*inputs*fullest {
		return 63
	}
	return 127
})

func quantise(store *torch.Store, weight, bias torch.Tensor, levels int) quantised {
	parts := torch.CallAll("soundbite::quantise_weight", weight.Contiguous(), levels)
	keep := func(i int) integers {
		return integers{
			packed: store.Keep(torch.Call("onednn::qlinear_prepack", parts[0].Select(0, i), []int{typicalRows, weight.Size(1)})),
			scales: store.Keep(parts[1].Select(0, i)), sums: store.Keep(parts[2].Select(0, i)),
			zeros: store.Keep(torch.Zeros(weight.Size(0)).To(torch.Int64)),
		}
	}
	if !bias.Defined() {
		bias = torch.Zeros(weight.Size(0))
	}
	return quantised{keep(0), keep(1), store.Keep(bias.Unsqueeze(0).Clone())}
}

func (q quantised) forward(x torch.Tensor, lengths []int, activation Activation) torch.Tensor {
	if len(lengths) == 0 {
		return q.weight.times(quantiseRows(x, []int{x.Size(0)}), q.bias, activation)
	}
	rows := quantiseRows(x, lengths)
	biases := q.remainder.times(quantiseRows(rows.means, []int{len(lengths)}), q.bias, Identity)
	return q.weight.times(rows, biases, activation)
}

// byteRows is sequences of frames as bytes, with each frame's offset and scale, and each sequence's mean.
type byteRows struct {
	bytes, ranges, means torch.Tensor
	lengths              []int
}

func quantiseRows(x torch.Tensor, lengths []int) byteRows {
	parts := torch.CallAll("soundbite::quantise", x.To(torch.Float32), lengths)
	return byteRows{parts[0], parts[1], parts[2], lengths}
}

// times returns activation(x·weightᵀ + biases), given a row of biases for each sequence.
func (w integers) times(x byteRows, biases torch.Tensor, activation Activation) torch.Tensor {
	y := w.product(x.bytes)
	torch.CallAll("soundbite::rescale_", y, x.lengths, x.ranges, w.sums, biases, activation == GELU)
	return y
}

func (w integers) product(bytes torch.Tensor) torch.Tensor {
	return torch.Call("onednn::qlinear_pointwise", bytes, 1.0, 0, w.packed, w.scales, w.zeros, nil, 1.0, 0, torch.Float32, "none", []int{}, "")
}
