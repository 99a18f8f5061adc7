package transformer

import (
	"fmt"

	"soundbite/nn"
	"soundbite/torch"
)

// Block is attention and then two feed-forward layers, each added to its input.
type Block struct {
	// PreNorm normalises the input of each half, and not its sum with the residual.
	PreNorm                 bool
	Attention               nn.Attention
	Gate                    Gate
	Expand, Contract        nn.Linear
	AttentionNorm, FeedNorm nn.LayerNorm
}

// Forward maps [frames, width] to the same.
func (b Block) Forward(x torch.Tensor, c nn.Context) torch.Tensor {
	if b.PreNorm {
		x = x.Add(b.attend(b.AttentionNorm.Forward(x), c))
		return x.Add(b.feed(b.FeedNorm.Forward(x), c))
	}
	x = b.AttentionNorm.Forward(x.Add(b.attend(x, c)))
	return b.FeedNorm.Forward(x.Add(b.feed(x, c)))
}

func (b Block) attend(x torch.Tensor, c nn.Context) torch.Tensor {
	if c.Distances.Defined() {
		c.Gates = b.Gate.Forward(x)
	}
	return b.Attention.Forward(x, c)
}

func (b Block) feed(x torch.Tensor, c nn.Context) torch.Tensor {
	return b.Contract.Forward(b.Expand.Forward(x, c.Lengths...), c.Lengths...)
}

// Gate is WavLM's layer by which a query scales each head's bias by distance.
type Gate struct {
	// Project maps one head's share of a frame to four terms for each of two gates.
	Project nn.Linear
	Gain    nn.Parameter
}

// Forward maps [frames, width] to [frames, heads].
func (g Gate) Forward(x torch.Tensor) torch.Tensor {
	gain := g.Gain.Tensor().Reshape(-1)
	heads := gain.Size(0)
	sums := g.Project.Forward(x.Reshape(-1, x.Size(1)/heads)).To(torch.Float32).Reshape(-1, heads, 2, 4).Sum(3)
	// This is the sigmoid. libtorch's own rounds the last few values of a tensor, and so of a batch, unlike the rest.
	gates := torch.Call("aten::tanh", sums.Mul(0.5)).Add(1).Mul(0.5)
	return gates.Select(2, 0).Mul(gates.Select(2, 1).Mul(gain).Sub(1)).Add(2)
}

// The largest network that is accepted.
const (
	maxBlocks = 256
	maxHeads  = 64
	MaxWidth  = 1 << 16
)

// CheckSize refuses sizes that make no network or are past the limits.
func CheckSize(blocks, width, heads, inner int) error {
	switch {
	case blocks < 1 || blocks > maxBlocks:
		return fmt.Errorf("%d layers, and not 1 to %d", blocks, maxBlocks)
	case min(width, inner) < 1 || max(width, inner) > MaxWidth:
		return fmt.Errorf("widths of %d and %d, and not 1 to %d", width, inner, MaxWidth)
	case heads < 1 || heads > maxHeads || width%heads != 0:
		return fmt.Errorf("%d heads: there must be 1 to %d, and the heads must divide the width of %d", heads, maxHeads, width)
	}
	return nil
}
