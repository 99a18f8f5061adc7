package transformer

import (
	"math"

	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
	"soundbite/torch"
)

// Stride returns how many of the front end's frames make one at a depth.
func (n *Network) Stride(depth int) int {
	if n.Paired > 0 && depth >= n.Paired {
		return 2
	}
	return 1
}

// context is the front end's, for frames at a depth. Beside a stored key, a pair must count as the two frames that it was.
func (n *Network) context(depth int, lengths []int) nn.Context {
	stride := n.Stride(depth)
	c := n.Front.Context(depth, lists.Map(lengths, func(length int) int { return stride * length }))
	if c.Lengths = lengths; stride > 1 && c.Bias.Defined() {
		c.Bias = c.Bias.Sub(math.Log(float64(stride)))
	}
	return c
}

// pairs averages each sequence's rows in twos. An odd last one stays.
func pairs(x torch.Tensor, lengths []int) torch.Tensor {
	var counts []int
	for _, length := range lengths {
		for row := 0; row < length; row += 2 {
			counts = append(counts, min(2, length-row))
		}
	}
	return nn.Means(x, lists.UpTo(x.Size(0)), counts)
}

// Strided returns the windows as they are when so many frames make one.
func (p Pass) Strided(stride int) Pass {
	return lists.Map(p, func(w Window) Window {
		w.Rows, w.Kept, w.Skipped, w.First = encoder.CeilDiv(w.Rows, stride), encoder.CeilDiv(w.Kept, stride), w.Skipped/stride, w.First/stride
		return w
	})
}
