package transformer

import (
	"fmt"

	"soundbite/internal/weights"
	"soundbite/torch"
)

// The largest network that is accepted.
const (
	maxBlocks = 256
	maxHeads  = 64
	MaxWidth  = 1 << 16
)

// Geometry is the size and arrangement of a network's blocks.
type Geometry struct {
	Blocks, Width, Heads, Inner int
	Epsilon                     float64
	// PreNorm normalises the input of attention and of the feed-forward layers, and not their sum
	// with the residual.
	PreNorm bool
	// Buckets, if not 0, gives attention WavLM's bias by distance, which tells so many distances
	// apart, up to MaxDistance.
	Buckets, MaxDistance int
}

// Check refuses a geometry that makes no network or is past the limits.
func (g Geometry) Check() error {
	switch {
	case g.Blocks < 1 || g.Blocks > maxBlocks:
		return fmt.Errorf("%d layers, and not 1 to %d", g.Blocks, maxBlocks)
	case min(g.Width, g.Inner) < 1 || max(g.Width, g.Inner) > MaxWidth:
		return fmt.Errorf("widths of %d and %d, and not 1 to %d", g.Width, g.Inner, MaxWidth)
	case g.Heads < 1 || g.Heads > maxHeads || g.Width%g.Heads != 0:
		return fmt.Errorf("%d heads: there must be 1 to %d, and the heads must divide the width of %d", g.Heads, maxHeads, g.Width)
	case g.Buckets != 0 && (g.Buckets < 4 || g.MaxDistance <= g.Buckets/4):
		return fmt.Errorf("%d buckets cannot cover distances up to %d", g.Buckets, g.MaxDistance)
	}
	return nil
}

// Names are those of a block's modules in one family's checkpoints.
type Names struct {
	Attention, AttentionNorm   string
	Expand, Contract, FeedNorm string
}

// block is attention and then two feed-forward layers, each added to its input.
type block struct {
	preNorm                 bool
	attention               attention
	expand, contract        Linear
	attentionNorm, feedNorm Layer
}

func newBlock(m weights.Module, names Names, g Geometry) block {
	return block{
		preNorm:       g.PreNorm,
		attention:     newAttention(m.Sub(names.Attention), g),
		attentionNorm: NewNorm(m.Sub(names.AttentionNorm), g.Width, g.Epsilon),
		expand:        NewLinear(m.Sub(names.Expand), g.Width, g.Inner),
		contract:      NewLinear(m.Sub(names.Contract), g.Inner, g.Width),
		feedNorm:      NewNorm(m.Sub(names.FeedNorm), g.Width, g.Epsilon),
	}
}

// forward maps the rows of the scene's keys to those of its queries.
func (b block) forward(x torch.Tensor, s scene) torch.Tensor {
	if b.preNorm {
		x = b.attention.addTo(s.queryRows(x), b.attentionNorm(x), s)
		return b.addFeed(x, b.feedNorm(x))
	}
	x = b.attentionNorm(b.attention.addTo(s.queryRows(x), x, s))
	return b.feedNorm(b.addFeed(x, x))
}

func (b block) addFeed(residual, x torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor { return b.contract().ForwardAdd(b.expand().InnerGELU(x), residual) })
}
