package feature

import (
	"slices"
	"strings"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// version rises when the arithmetic of decoding or pooling changes, so that cached leaves are not reused.
const version = 3

// share completes a leaf, whose Width is that of a frame, and returns the plan's one copy of it.
// Tables identifies the sketches of a fusion.
func (c *compiler) share(leaf extract.Leaf, tables string) *extract.Leaf {
	if leaf.Taps[0].Step == 0 {
		leaf.Pool = extract.Pool{Kind: extract.Frames} // its one frame sums up the clip already
		if leaf.ClipLength > 0 {
			leaf.Pool.Kind = extract.Mean // of the windows
		}
	}
	if leaf.Pool.Kind == extract.MeanStd {
		leaf.Width *= 2
	}
	info, arithmetic := leaf.Source.Info, c.Arithmetic
	if leaf.Source == c.Sources.signal {
		arithmetic, leaf.KeepPadding = string(torch.Full), false
	}
	taps := lists.Map(leaf.Taps, func(tap encoder.Tap) string { return tap.Name })
	leaf.Key = checksum.Of(version, info.Family, info.Version, info.Checksum, arithmetic, strings.Join(taps, ","),
		tables, leaf.Width, leaf.Pool.Kind, leaf.Pool.Chunk, leaf.KeepPadding)
	if leaf.ClipLength > 0 {
		leaf.Key = checksum.Of(leaf.Key, leaf.Pauses.Version(), leaf.ClipLength)
	}
	i := slices.IndexFunc(c.Leaves, func(l *extract.Leaf) bool { return l.Key == leaf.Key })
	if i < 0 {
		i, c.Leaves = len(c.Leaves), append(c.Leaves, &leaf)
	}
	c.set.Leaves, c.inputs = append(c.set.Leaves, c.Leaves[i]), append(c.inputs, leaf.Key)
	return c.Leaves[i]
}

// pooled is share for a leaf whose rows are the feature's.
func (c *compiler) pooled(leaf extract.Leaf, tables string) node {
	leaf.ClipLength, leaf.Pauses = c.ClipLength, c.Pauses // not for a recogniser's scores, whose pauses and words are measured
	if leaf.Taps[0].Step > 0 && (leaf.Pool.Kind == extract.Chunks || leaf.Pool.Kind == extract.Frames) {
		c.set.sequential = true
	}
	return leafNode{c.share(leaf, tables)}
}

type leafNode struct{ *extract.Leaf }

func (n leafNode) String() string { return n.Name }

func (n leafNode) values(p *pass) (Values, error) {
	return p.lazy(n.Columns(), func(clip int) (matrix.Dense, error) { return p.Load(n.Leaf, clip) }), nil
}
