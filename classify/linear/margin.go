package linear

import (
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

// margin minimises ½|w|² plus a loss on each example's score, for all three support vector machines.
//
// An example pulls on its score like a spring, with the force anchor + stiffness·(target - score),
// less the slack of the tube, and cut off at the example's bounds. That is the slope of a piecewise
// quadratic loss, which Newton's method minimises exactly in a few steps (Keerthi and DeCoste 2005).
// The squared hinge is such a loss. The hinge and the tube are its limit as the anchors follow the
// forces, which is the method of multipliers.
type margin struct {
	space     space
	targets   []float64
	low, high []float64
	anchors   []float64
	tube      float64
	stiffness float64
	freeBias  bool

	// The solution so far, which is where the next one starts. Scores include the free bias.
	w      point
	bias   float64
	scores []float64
}

func newMargin(s space, targets []float64) *margin {
	n := len(targets)
	return &margin{
		space: s, targets: targets, w: point{origin(s, 1), torch.From(make([]float64, n), 1, n)},
		low: make([]float64, n), high: make([]float64, n), anchors: make([]float64, n), scores: make([]float64, n),
	}
}

// piece says where on its loss an example is. Its force varies with its score only on the springs.
type piece int8

const (
	atLow piece = iota
	springDown
	inTube
	springUp
	atHigh
)

func (p piece) isSpring() bool { return p == springDown || p == springUp }

func (m *margin) force(i int, score float64) (float64, piece) {
	pull, slack := m.anchors[i]+m.stiffness*(m.targets[i]-score), m.stiffness*m.tube
	switch {
	case pull > slack && pull-slack < m.high[i]:
		return pull - slack, springUp
	case pull > slack:
		return m.high[i], atHigh
	case pull >= -slack:
		return 0, inTube
	case pull+slack > m.low[i]:
		return pull + slack, springDown
	}
	return m.low[i], atLow
}

// minimise takes Newton steps until one ends on the pieces that it assumed.
func (m *margin) minimise(ctx context.Context) {
	fewest := math.MaxInt
	for i, done := 0, false; i < maxNewtonSteps && !done && ctx.Err() == nil; i++ {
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
	forces, springs := make([]float64, n), make([]float64, n)
	for i, score := range m.scores {
		var on piece
		if forces[i], on = m.force(i, score); on.isSpring() {
			springs[i] = 1
		}
	}
	if !m.freeBias {
		w := m.space.step(m.w.coordinates, torch.From(forces, 1, n), springs, m.stiffness)
		return direction{w: w, scores: torch.Values[float64](w.scores), exact: true}
	}
	// The second step is the weights' answer to a fall of the bias by 1/stiffness. The bias then moves
	// until the forces balance; without a spring nothing says how far, and the line search decides.
	both := m.space.step(m.w.coordinates.Pad(0, 0, 0, 1), torch.From(slices.Concat(forces, springs), 2, n), springs, m.stiffness)
	scores := torch.Values[float64](both.scores)
	imbalance := floats.Sum(forces)/m.stiffness - floats.Dot(springs, scores[:n])
	resistance := floats.Sum(springs) - m.stiffness*floats.Dot(springs, scores[n:])
	d := direction{bias: imbalance, exact: resistance > 0}
	if d.exact {
		d.bias /= resistance
	}
	d.w = both.mix(torch.From([]float64{1, -m.stiffness * d.bias}, 1, 2))
	d.scores = torch.Values[float64](d.w.scores.Add(d.bias))
	return d
}

// crossings counts the examples that a change of scores moves to another piece.
func (m *margin) crossings(change []float64) (count int) {
	for i, score := range m.scores {
		_, before := m.force(i, score)
		if _, after := m.force(i, score+change[i]); after != before {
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
		slope, curvature := along+length*square, square
		for i, change := range d.scores {
			force, on := m.force(i, m.scores[i]+length*change)
			if slope -= force * change; on.isSpring() {
				curvature += m.stiffness * change * change
			}
		}
		if math.Abs(slope) <= 1e-6*length*curvature {
			break
		}
		if slope < 0 {
			short = length
		} else {
			long = length
		}
		if next := length - slope/curvature; next > short && next < min(long, 4*length) {
			length = next
		} else {
			length = min(4*length, (short+long)/2)
		}
	}
	return length
}

// minimiseHinge minimises the hinge or tube loss with a free bias, for bounds of size c. Each round
// anchors the springs at their last forces and stiffens them, until none is stretched.
func (m *margin) minimiseHinge(ctx context.Context, c, stiffest float64) {
	const growth = 5
	m.freeBias, m.stiffness = true, c/2
	for range maxHingeRounds {
		m.minimise(ctx)
		worst := 0.0
		for i, score := range m.scores {
			force, _ := m.force(i, score)
			worst, m.anchors[i] = max(worst, math.Abs(force-m.anchors[i])), force
		}
		if worst/m.stiffness < 10*scoreTolerance {
			return
		}
		m.stiffness = min(growth*m.stiffness, stiffest)
	}
}

// middleBias returns the bias that minimises the hinge or tube loss for the present weights. Where a
// range of them does, it is the middle one, as in libsvm.
func (m *margin) middleBias() float64 {
	var corners []float64
	lifting := 0
	for i, score := range m.scores {
		miss := m.targets[i] - score + m.bias
		if m.high[i] > 0 {
			corners = append(corners, miss-m.tube)
			lifting++
		}
		if m.low[i] < 0 {
			corners = append(corners, miss+m.tube)
		}
	}
	// Far below, only the lifting examples pull; each corner passed takes one unit of force away.
	slices.Sort(corners)
	return (corners[lifting-1] + corners[lifting]) / 2
}
