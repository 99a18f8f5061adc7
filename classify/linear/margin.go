package linear

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/torch"
)

const (
	maxNewtonSteps = 200
	maxHingeRounds = 40
	// scoreTolerance is the change of score, in margins, that counts as none.
	scoreTolerance = 1e-6
)

// margin minimises ½|w|² plus a weighted loss on each example's score, for all three support vector machines.
//
// An example's dual variable, the downward slope of its loss, is multiplier + curvature·(target - score),
// less the slack of the tube, and cut off at the example's bounds. The loss is thus piecewise quadratic,
// and Newton's method minimises it exactly in a few steps (Keerthi and DeCoste 2005). The squared hinge
// is such a loss. The hinge and the tube are its limit as the multipliers follow the dual variables,
// which is the augmented Lagrangian method.
type margin struct {
	space       space
	targets     []float64
	weights     []float64
	low, high   []float64
	multipliers []float64
	tube        float64
	curvature   float64
	freeBias    bool

	// The solution so far, which is where the next one starts. Scores include the free bias.
	w      point
	bias   float64
	scores []float64
}

func newMargin(s space, targets, weights []float64) *margin {
	n := len(targets)
	return &margin{
		space: s, targets: targets, weights: weights, w: point{origin(s, 1), torch.From(make([]float64, n), 1, n)},
		low: make([]float64, n), high: make([]float64, n), multipliers: make([]float64, n), scores: make([]float64, n),
	}
}

// moveTo makes some weights, without a free bias, the solution so far.
func (m *margin) moveTo(coordinates torch.Tensor) {
	m.w = m.space.at(coordinates.Clone())
	m.scores = torch.Values[float64](m.w.scores)
}

// piece says where on its loss an example is. Its dual varies with its score only on the quadratic pieces.
type piece int8

const (
	atLow piece = iota
	quadraticBelow
	inTube
	quadraticAbove
	atHigh
)

func (p piece) isQuadratic() bool { return p == quadraticBelow || p == quadraticAbove }

func (m *margin) dual(i int, score float64) (float64, piece) {
	pull, slack := m.multipliers[i]+m.curvature*(m.targets[i]-score), m.curvature*m.tube
	switch {
	case pull > slack && pull-slack < m.high[i]:
		return pull - slack, quadraticAbove
	case pull > slack:
		return m.high[i], atHigh
	case pull >= -slack:
		return 0, inTube
	case pull+slack > m.low[i]:
		return pull + slack, quadraticBelow
	}
	return m.low[i], atLow
}

// minimise takes Newton steps until one ends on the pieces that it assumed.
func (m *margin) minimise(ctx context.Context) {
	fewest := math.MaxInt
	for i, done := 0, false; !done; i++ {
		checkStep(ctx, i, maxNewtonSteps)
		torch.Scoped(func() {
			d := m.newton()
			crossings := m.crossings(d.scores)
			done = crossings == 0 && d.exact || floats.Norm(d.scores, math.Inf(1)) < scoreTolerance
			// Whole steps find the right pieces fastest but may cycle, so they must keep improving.
			length := 1.0
			if !done && (crossings >= fewest || m.freeBias) {
				length = m.searchLine(d)
			}
			fewest = min(fewest, crossings)
			m.w.coordinates.AddInPlace(d.w.coordinates.Mul(length))
			m.w.scores.AddInPlace(d.w.scores.Mul(length))
			m.bias += length * d.bias
			floats.AddScaled(m.scores, length, d.scores)
		})
	}
}

// direction is a change of the solution. It is exact if it leads to the minimum of the present pieces.
type direction struct {
	w      point
	bias   float64
	scores []float64
	exact  bool
}

func (m *margin) newton() direction {
	n := len(m.scores)
	duals, active := make([]float64, n), make([]float64, n)
	for i, score := range m.scores {
		dual, on := m.dual(i, score)
		if duals[i] = m.weights[i] * dual; on.isQuadratic() {
			active[i] = m.weights[i]
		}
	}
	if !m.freeBias {
		w := step(m.space, m.w.coordinates, torch.From(duals, 1, n), active, m.curvature)
		return direction{w: w, scores: torch.Values[float64](w.scores), exact: true}
	}
	// The second step is the weights' answer to a fall of the bias by 1/curvature. The bias then moves
	// until the duals balance; without an active example nothing says how far, and the line search decides.
	both := step(m.space, m.w.coordinates.Pad(0, 0, 0, 1), torch.From(slices.Concat(duals, active), 2, n), active, m.curvature)
	scores := torch.Values[float64](both.scores)
	imbalance := floats.Sum(duals)/m.curvature - floats.Dot(active, scores[:n])
	resistance := floats.Sum(active) - m.curvature*floats.Dot(active, scores[n:])
	d := direction{bias: imbalance, exact: resistance > 0}
	if d.exact {
		d.bias /= resistance
	}
	d.w = both.mix(torch.From([]float64{1, -m.curvature * d.bias}, 1, 2))
	d.scores = torch.Values[float64](d.w.scores.Add(d.bias))
	return d
}

// crossings counts the examples that a change of scores moves to another piece.
func (m *margin) crossings(change []float64) (count int) {
	for i, score := range m.scores {
		_, before := m.dual(i, score)
		if _, after := m.dual(i, score+change[i]); after != before {
			count++
		}
	}
	return count
}

// searchLine returns the length of d that minimises the objective, whose slope is piecewise linear.
func (m *margin) searchLine(d direction) float64 {
	const maxTrials = 60
	along, square := m.space.dot(m.w, d.w), m.space.dot(d.w, d.w)
	short, long, length := 0.0, math.Inf(1), 1.0
	for range maxTrials {
		slope, bend := along+length*square, square
		for i, change := range d.scores {
			dual, on := m.dual(i, m.scores[i]+length*change)
			if slope -= m.weights[i] * dual * change; on.isQuadratic() {
				bend += m.weights[i] * m.curvature * change * change
			}
		}
		if math.Abs(slope) <= 1e-6*length*bend {
			break
		}
		if slope < 0 {
			short = length
		} else {
			long = length
		}
		if next := length - slope/bend; next > short && next < min(long, 4*length) {
			length = next
		} else {
			length = min(4*length, (short+long)/2)
		}
	}
	return length
}

// minimiseHinge minimises the hinge or tube loss with a free bias, for bounds of size c. Each round
// sets the multipliers to the last duals and raises the curvature, until they stay put.
func (m *margin) minimiseHinge(ctx context.Context, c, steepest float64) {
	const growth = 5
	m.freeBias, m.curvature = true, c/2
	for round := 0; ; round++ {
		checkStep(ctx, round, maxHingeRounds)
		m.minimise(ctx)
		worst := 0.0
		for i, score := range m.scores {
			dual, _ := m.dual(i, score)
			worst, m.multipliers[i] = max(worst, math.Abs(dual-m.multipliers[i])), dual
		}
		if worst/m.curvature < 10*scoreTolerance {
			return
		}
		m.curvature = min(growth*m.curvature, steepest)
	}
}

// middleBias returns the bias that minimises the hinge or tube loss for the present weights. Where a
// range of them does, it is the middle one, as in libsvm.
func (m *margin) middleBias() float64 {
	type corner struct{ bias, weight float64 }
	var corners []corner
	slope := 0.0
	for i, score := range m.scores {
		miss := m.targets[i] - score + m.bias
		if m.high[i] > 0 {
			corners = append(corners, corner{miss - m.tube, m.weights[i]})
			slope -= m.weights[i]
		}
		if m.low[i] < 0 {
			corners = append(corners, corner{miss + m.tube, m.weights[i]})
		}
	}
	// The slope starts from that far below all corners, and each one passed adds its weight.
	slices.SortFunc(corners, func(a, b corner) int { return cmp.Compare(a.bias, b.bias) })
	flat, i := -1e-10*slope, 0
	for ; slope < -flat; i++ {
		slope += corners[i].weight
	}
	if slope > flat {
		return corners[i-1].bias
	}
	return (corners[i-1].bias + corners[i].bias) / 2
}
