package nn

import "soundbite/torch"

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

func quantise(store *torch.Store, weight, bias torch.Tensor, levels int) quantised {
	parts := torch.CallAll("soundbite::quantise_weight", weight.Contiguous(), levels)
	keep := func(i int) integers {
		return integers{
			packed: store.Keep(torch.PackInt8(parts[0].Select(0, i), typicalRows)),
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
	y := torch.Int8Product(x.bytes, w.packed, w.scales, w.zeros)
	torch.CallAll("soundbite::rescale_", y, x.lengths, x.ranges, w.sums, biases, activation == GELU)
	return y
}
