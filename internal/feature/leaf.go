package feature

import (
	"slices"
	"strings"

	"soundbite/cbp"
	"soundbite/encoder"
	"soundbite/internal/checksum"
	"soundbite/internal/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// version rises when the arithmetic of decoding or pooling changes, so that cached leaves are not reused.
const version = 2

// Leaf is one tap, or the fusion of two taps' frames, pooled.
type Leaf struct {
	// Name is the leaf's expression, and Key identifies its values for a given clip.
	Name, Key   string
	Source      *Source
	Taps        []encoder.Tap
	Fusion      *cbp.Pooling
	Pool        Pool
	KeepPadding bool
	// Width is that of a pooled row.
	Width int
}

// Rows returns how many frames a clip has at the leaf's taps, and how many rows they are pooled into.
func (l *Leaf) Rows(samples int) (frames, rows int) {
	frames = l.Source.Encoder.Frames(l.Taps[0].Name, samples, l.KeepPadding)
	return frames, l.Pool.Rows(samples, frames)
}

// columns names the values of a leaf's rows, if its tap's have names.
func (l *Leaf) columns() (names []string) {
	switch {
	case l.Fusion != nil:
		return nil
	case l.Pool.Kind != MeanStd:
		return l.Taps[0].Columns
	}
	for _, statistic := range []string{".mean", ".std"} {
		for _, column := range l.Taps[0].Columns {
			names = append(names, column+statistic)
		}
	}
	return names
}

// share completes a leaf, whose Width is that of a frame, and returns the plan's one copy of it.
// Tables identifies the sketches of a fusion.
func (c *compiler) share(leaf Leaf, tables string) *Leaf {
	if leaf.Taps[0].Step == 0 {
		leaf.Pool = Pool{Kind: Frames} // its one frame sums up the clip already
	}
	if leaf.Pool.Kind == MeanStd {
		leaf.Width *= 2
	}
	info, precision := leaf.Source.Info, c.Precision
	if leaf.Source == c.Sources.signal {
		precision, leaf.KeepPadding = torch.Full, false
	}
	taps := lists.Map(leaf.Taps, func(tap encoder.Tap) string { return tap.Name })
	leaf.Key = checksum.Of(version, info.Family, info.Version, info.Checksum, precision, strings.Join(taps, ","),
		tables, leaf.Width, leaf.Pool.Kind, leaf.Pool.Chunk, leaf.KeepPadding)
	i := slices.IndexFunc(c.Leaves, func(l *Leaf) bool { return l.Key == leaf.Key })
	if i < 0 {
		i, c.Leaves = len(c.Leaves), append(c.Leaves, &leaf)
	}
	c.set.Leaves, c.inputs = append(c.set.Leaves, c.Leaves[i]), append(c.inputs, leaf.Key)
	return c.Leaves[i]
}

// pooled is share for a leaf whose rows are the feature's.
func (c *compiler) pooled(leaf Leaf, tables string) node {
	if leaf.Taps[0].Step > 0 && (leaf.Pool.Kind == Chunks || leaf.Pool.Kind == Frames) {
		c.set.sequential = true
	}
	return leafNode{c.share(leaf, tables)}
}

type leafNode struct{ *Leaf }

func (n leafNode) String() string { return n.Name }

func (n leafNode) values(p *pass) (Values, error) {
	return p.lazy(n.columns(), func(clip int) (matrix.Dense, error) { return p.Load(n.Leaf, clip) }), nil
}
