package transform

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// separation is the least squared distance between two speakers' centres, as a share of the variance
// around them. It errs towards joining: two speakers taken for one are adapted a little less, but one
// speaker split by class loses the class.
const separation = 0.7

// A branch is a set of points in Ward's hierarchy.
type branch struct {
	count   float64
	centre  []float64
	scatter float64 // the sum of squared distances from the centre
	// speakers holds the centres of the speakers in it, if there are several.
	speakers [][]float64
}

// findCentres builds Ward's hierarchy by the nearest-neighbour chain, and returns the centres of its
// branches that look like one speaker each, or nil if all the points do.
func findCentres(points [][]float64) [][]float64 {
	if len(points) == 0 {
		return nil
	}
	open := make([]*branch, len(points))
	for i, point := range points {
		open[i] = &branch{count: 1, centre: point}
	}
	var chain []*branch
	for len(open) > 1 {
		if len(chain) == 0 {
			chain = append(chain, open[0])
		}
		last, previous := chain[len(chain)-1], chain[max(0, len(chain)-2)]
		next := last.cheapest(open, previous)
		if next != previous {
			chain = append(chain, next)
			continue
		}
		chain = chain[:len(chain)-2]
		open = slices.DeleteFunc(open, func(b *branch) bool { return b == last || b == previous })
		open = append(open, join(last, previous))
	}
	return open[0].speakers
}

// cheapest returns the other branch that costs least to join. A tie goes to preferred, which ends a chain.
func (b *branch) cheapest(branches []*branch, preferred *branch) *branch {
	best, least := preferred, b.cost(preferred)
	for _, other := range branches {
		if cost := b.cost(other); other != b && (best == b || cost < least) {
			best, least = other, cost
		}
	}
	return best
}

// cost is the scatter that joining adds.
func (b *branch) cost(other *branch) float64 {
	return squaredDistance(b.centre, other.centre) * (b.count * other.count / (b.count + other.count))
}

func join(a, b *branch) *branch {
	count := a.count + b.count
	centre := floats.ScaleTo(make([]float64, len(a.centre)), a.count/count, a.centre)
	floats.AddScaled(centre, b.count/count, b.centre)
	joined := &branch{count: count, centre: centre, scatter: a.scatter + b.scatter + a.cost(b)}
	if a.speakers != nil || b.speakers != nil || distinct(a, b) {
		joined.speakers = slices.Concat(a.centres(), b.centres())
	}
	return joined
}

// centres leaves out a branch that is too small to be a speaker.
func (b *branch) centres() [][]float64 {
	if b.speakers == nil && b.count >= MinAdaptClips {
		return [][]float64{b.centre}
	}
	return b.speakers
}

// distinct discounts the distance that chance puts between the means of two samples.
func distinct(a, b *branch) bool {
	if min(a.count, b.count) < MinAdaptClips {
		return false
	}
	variance := (a.scatter + b.scatter) / (a.count + b.count - 2)
	return squaredDistance(a.centre, b.centre)-variance*(1/a.count+1/b.count) > separation*variance
}
