package finetune

import (
	"fmt"
	"slices"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
)

// Top is the part of an encoder that is trained.
type Top struct {
	// Source is the encoder as it came, and Input gives what the top reads of a clip.
	Source *extract.Source
	Input  *extract.Leaf
	// Leaves are all that are wanted of the encoder.
	Leaves []*extract.Leaf

	options Options
	// The top computes the taps after base, up to last.
	base, last int
}

// NewTop finds the top of the one encoder among some leaves.
func NewTop(leaves []*extract.Leaf, options Options) (*Top, error) {
	t := &Top{options: options}
	var n network
	for _, leaf := range leaves {
		switch own := copyOf(leaf.Source.Encoder); {
		case own == nil:
		case n != nil && leaf.Source != t.Source:
			return nil, fmt.Errorf("%s trains one encoder, and the features tap two (leave one out)", Name)
		case leaf.Fusion != nil || leaf.KeepPadding:
			return nil, fmt.Errorf("%s takes neither framecbp nor --keep-padding (leave that out)", Name)
		default:
			n, t.Source, t.Leaves = own, leaf.Source, lists.AppendNew(t.Leaves, leaf)
		}
	}
	if n == nil {
		return nil, fmt.Errorf("%w (give the taps of one as --features)", errUntunable)
	}
	depths := lists.Map(t.Leaves, t.depthOf)
	t.last = slices.Max(depths)
	t.base = baseOf(n, depths, options.Blocks)
	if t.last == 0 {
		return nil, fmt.Errorf("%s: no block lies under %s (take a deeper tap)", Name, t.Leaves[0].Name)
	}
	source, tap := *t.Source, t.Source.Info.Taps[t.base]
	source.Encoder = marking{n, t.base}
	t.Input = &extract.Leaf{
		Name: source.Qualified(tap.Name), Key: checksum.Of(Name, t.Leaves[0].Key, tap.Name),
		Source: &source, Taps: []encoder.Tap{tap}, Pool: extract.Pool{Kind: extract.Frames},
		ClipLength: t.Leaves[0].ClipLength, Pauses: t.Leaves[0].Pauses, Width: tap.Width + 1,
	}
	return t, nil
}

// baseOf returns the depth beneath so many blocks, counted down from the deepest tap, or with 0 beneath them all
// down to the shallowest tap.
func baseOf(n network, taps []int, blocks int) int {
	base, count := slices.Max(taps), 0
	for depth := base; depth > 0; depth-- {
		if len(n.weights(depth)) == 0 {
			continue
		}
		base, count = depth-1, count+1
		if count == blocks || blocks == 0 && depth <= slices.Min(taps) {
			break
		}
	}
	return base
}

func (t *Top) depthOf(leaf *extract.Leaf) int { return t.Source.Info.Depth(leaf.Taps[0].Name) }

// Changes reports whether the top computes a leaf.
func (t *Top) Changes(leaf *extract.Leaf) bool {
	return slices.Contains(t.Leaves, leaf) && t.depthOf(leaf) > t.base
}

// changing lists the leaves that the top computes.
func (t *Top) changing() []*extract.Leaf {
	return slices.DeleteFunc(slices.Clone(t.Leaves), func(leaf *extract.Leaf) bool { return !t.Changes(leaf) })
}
