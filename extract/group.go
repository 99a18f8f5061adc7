package extract

import (
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/nn"
	"soundbite/torch"
)

// group holds spans of one leaf's frames, so that a GPU pools them all in a few kernels. A processor
// does better to pool each span while it is in the cache.
type group struct {
	leaf   *Leaf
	parts  []part
	spans  []torch.Tensor
	values int
	kept   torch.Store
}

func (p *pooler) addToGroup(out *output, span torch.Tensor) {
	i := slices.IndexFunc(p.groups, func(g *group) bool { return g.leaf == out.leaf })
	if i < 0 {
		i, p.groups = len(p.groups), append(p.groups, &group{leaf: out.leaf})
	}
	g := p.groups[i]
	g.values += span.Size(0) * span.Size(1)
	g.parts = append(g.parts, part{out, span.Size(0), out.leaf.Width})
	g.spans = append(g.spans, g.kept.Keep(span))
	if g.values >= maxWaiting {
		p.reduceGroups()
	}
}

// reduceGroups does for each span what summarise would.
func (p *pooler) reduceGroups() {
	for _, g := range p.groups {
		torch.Scoped(func() {
			x, counts := torch.Cat(0, g.spans...), lists.Map(g.parts, func(part part) int { return part.frames })
			g.kept.Free()
			rows := lists.UpTo(x.Size(0))
			moments := nn.Means(x, rows, counts)
			if g.leaf.Pool.Kind == MeanStd {
				deviations := x.SubInPlace(nn.Repeat(moments, counts))
				moments = torch.Cat(1, moments, nn.Means(deviations.MulInPlace(deviations), rows, counts))
			}
			p.wait(moments.Reshape(-1), g.parts...)
		})
	}
	p.groups = nil
}
