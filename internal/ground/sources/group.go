package sources

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

const (
	// minSimilarity is about the standard deviation of the cosine of two unrelated directions.
	minSimilarity = 0.1
	// Clips of one recording scatter about as much as their halves let one expect, and a little more, as a recording
	// drifts. Those of different recordings scatter many times as much.
	maxScatter = 2.5
	// Clips were cut out of something longer if both their edges rank this high on average.
	cutRank = 0.7 * blindRank
	// Clips that begin and end in pauses may each be a recording. They share a source only if their cohesion is at
	// least distinctCohesion, and their backgrounds agree to sameBackground decibels.
	distinctCohesion, sameBackground = 0.5, 2.5
	// Drift is the squared distance between the means of two parts of a recording, in units of a clip's noise.
	usualDrift, widestDrift = 0.2, 2
)

// group sums up some points.
type group struct {
	// parts holds one clip of each set in the group that is so far taken to be a source.
	parts []int
	count float64
	// mixed is set once the group evidently holds two sources.
	mixed bool
	// direction is the points' mean, so that the product of two groups' is the mean similarity of their points.
	direction              []float32
	positions, backgrounds scatter
	// noise and edges are sums.
	noise float64
	edges []float64
}

// groupsOf returns a group for each source that has a point.
func groupsOf(points []point, sources partition) (groups []*group) {
	byFirst := map[int]*group{}
	for _, p := range points {
		single := &group{
			count: 1, direction: slices.Clone(p.direction), positions: scatterOf(p.position),
			backgrounds: scatterOf(p.background), noise: p.noise, edges: slices.Clone(p.edges),
		}
		first := sources.first(p.clip)
		if g, seen := byFirst[first]; seen {
			g.absorb(single)
			continue
		}
		single.parts = []int{first}
		byFirst[first], groups = single, append(groups, single)
	}
	return groups
}

func (g *group) absorb(other *group) {
	g.count += other.count
	for i, value := range other.direction {
		g.direction[i] += float32(other.count/g.count) * (value - g.direction[i])
	}
	g.parts = append(g.parts, other.parts...)
	g.positions.add(other.positions)
	g.backgrounds.add(other.backgrounds)
	g.noise += other.noise
	floats.Add(g.edges, other.edges)
}

// mergeWith absorbs another group, and reports whether the two are one source.
func (g *group) mergeWith(other *group) (isOneSource bool) {
	across := similarity(g.direction, other.direction)
	indistinct := len(g.parts) == 1 && len(other.parts) == 1 && !distinguishable(g, other, usualDrift)
	g.mixed = g.mixed || other.mixed || evidentlyTwo(g, other)
	g.absorb(other)
	// The more a group stands out from the corpus, the more it may scatter: a sustained vowel is so steady that its
	// halves promise too little.
	alike := !g.mixed && across >= minSimilarity && g.positions.variance(g.count)*(1-across) <= maxScatter*g.noise/g.count
	if g.isCut() {
		return alike || indistinct
	}
	spread := math.Sqrt(g.backgrounds.variance(g.count) / float64(len(g.backgrounds.sums)))
	return alike && g.cohesion() >= distinctCohesion && spread <= sameBackground
}

func (g *group) isCut() bool { return floats.Min(g.edges)/g.count >= cutRank }

// cohesion is the mean similarity of two of the group's points.
func (g *group) cohesion() float64 {
	return (g.count*similarity(g.direction, g.direction) - 1) / (g.count - 1)
}

// evidentlyTwo reports whether two large groups are each far more alike within than they are to one another.
func evidentlyTwo(a, b *group) bool {
	const large, far = 8, 3
	return min(a.count, b.count) >= large && far*similarity(a.direction, b.direction) < min(a.cohesion(), b.cohesion())
}

// distinguishable reports whether the means of two groups lie further apart than those of two parts of one recording
// would. In a corpus of very few recordings, similarity cannot tell: each is then much of the mean.
func distinguishable(a, b *group, drift float64) bool {
	// Clustering sorts the clips by their errors, so its groups' means differ several times more than random ones'.
	const sorting = 4.5
	var distance float64
	for i := range a.positions.sums {
		difference := a.positions.sums[i]/a.count - b.positions.sums[i]/b.count
		distance += difference * difference
	}
	noise := (a.noise + b.noise) / (a.count + b.count)
	return distance > noise*(drift+sorting*(1/a.count+1/b.count))
}

// similarity is the cosine of two directions.
func similarity(a, b []float32) float64 { return float64(dot(a, b)) }

func dot(a, b []float32) float32 { return gonum.Implementation{}.Sdot(len(a), a, 1, b, 1) }

// scatter holds the sum of some vectors, and that of their squared lengths.
type scatter struct {
	sums    []float64
	squares float64
}

func scatterOf(vector []float64) scatter {
	return scatter{slices.Clone(vector), floats.Dot(vector, vector)}
}

func (s *scatter) add(other scatter) {
	floats.Add(s.sums, other.sums)
	s.squares += other.squares
}

// variance is summed over the dimensions.
func (s *scatter) variance(count float64) float64 {
	return max(0, s.squares-floats.Dot(s.sums, s.sums)/count) / (count - 1)
}
