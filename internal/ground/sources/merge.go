package sources

import (
	"context"
	"math"
	"slices"
)

// merge clusters the groups by average linkage, and joins the parts of each merged group that is one source. It
// follows a chain of nearest neighbours, which needs no table of all pairs. The groups are used up.
func merge(ctx context.Context, groups []*group, sources partition) error {
	var chain []*group
	for len(groups)+len(chain) > 1 && ctx.Err() == nil {
		if len(chain) == 0 {
			chain, groups = append(chain, groups[len(groups)-1]), groups[:len(groups)-1]
		}
		last := chain[len(chain)-1]
		nearest, toNearest := nearestTo(last, groups)
		if len(chain) == 1 || toNearest > similarity(last.direction, chain[len(chain)-2].direction) {
			chain = append(chain, groups[nearest])
			groups = slices.Delete(groups, nearest, nearest+1)
			continue
		}
		isOneSource := last.mergeWith(chain[len(chain)-2])
		if isOneSource {
			for _, part := range last.parts {
				sources.join(last.parts[0], part)
			}
			last.parts = last.parts[:1]
		}
		chain, groups = chain[:len(chain)-2], append(groups, last)
	}
	return ctx.Err()
}

func nearestTo(g *group, others []*group) (nearest int, highest float64) {
	highest = math.Inf(-1)
	for i, other := range others {
		if alike := similarity(g.direction, other.direction); alike > highest {
			nearest, highest = i, alike
		}
	}
	return nearest, highest
}
