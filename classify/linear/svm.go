package linear

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

// maxCurvature is the curvature past which a system would be singular even in float64.
func maxCurvature(x *design) float64 { return 1e13 / x.trace() }

// solveSVM minimises LinearSVC's objective for each class against the rest. Where a large Gram matrix makes
// Newton steps costly, they only finish what splitting has not.
func solveSVM(ctx context.Context, l *linear, t *task) planes {
	curvatures := lists.Map(l.grid, func(c float64) float64 { return min(2*c, maxCurvature(t.x)) })
	splits := suitsGram(t.x.rows, t.x.width, l.side) && t.x.rows >= l.leastSplit
	var estimates []estimate
	if splits && t.nearGram != nil {
		estimates = estimateSVM(ctx, t, t.nearGram(), t.x.span, curvatures)
		if !slices.ContainsFunc(estimates, estimate.unsolved) {
			return planesOf(estimates, t)
		}
	}
	s := newSpace(t.x, 0, l.side)
	if splits && estimates == nil {
		estimates = estimateSVM(ctx, t, s.(*gramSpace).gram, s.span, curvatures)
	}
	return newtonSVM(ctx, s, t, curvatures, estimates)
}

// newtonSVM starts each C from its estimate, if it has a useful one, and otherwise from the solution before.
func newtonSVM(ctx context.Context, s space, t *task, curvatures []float64, estimates []estimate) planes {
	found := newPlanes(s, len(curvatures), len(t.classes))
	for output, class := range t.classes {
		m := newMargin(s, signs(t.targets, class), t.weights)
		m.boundBySign(math.Inf(1))
		for setting, curvature := range curvatures {
			known := estimate{err: math.Inf(1)}
			if estimates != nil {
				known = estimates[setting*len(t.classes)+output]
			}
			if known.err < usefulError {
				m.moveTo(known.amounts)
			}
			if known.unsolved() {
				m.curvature = curvature
				m.minimise(ctx)
			}
			found.set(setting, output, m.w.coordinates, 0)
		}
		t.report(float64(output+1) / float64(len(t.classes)))
	}
	return found
}

// hingeLimits returns the bound on the duals, which is c unless float64 could not solve for so large
// a one, and the curvature at which the method of multipliers stops raising it.
func hingeLimits(x *design, c float64) (bound, steepest float64) {
	return min(c, maxCurvature(x)/100), min(1e4*max(c, 1/x.power), maxCurvature(x))
}

// solveSMO minimises libsvm's C-SVC objective for each pair of classes.
func solveSMO(ctx context.Context, l *linear, t *task) planes {
	s := newSpace(t.x, 0, l.side)
	pairs := classPairs(t.classes)
	found := newPlanes(s, len(l.grid), len(pairs))
	for output, pair := range pairs {
		var rows []int
		for i, target := range t.targets {
			if slices.Contains(pair[:], int(target)) {
				rows = append(rows, i)
			}
		}
		torch.Scoped(func() {
			part, lift := s.restrict(rows)
			m := newMargin(part, signs(lists.Pick(t.targets, rows), pair[0]), lists.Pick(t.weights, rows))
			for setting, c := range l.grid {
				bound, steepest := hingeLimits(t.x, c)
				m.boundBySign(bound)
				m.minimiseHinge(ctx, bound, steepest)
				found.set(setting, output, lift(m.w.coordinates), m.middleBias())
			}
		})
		t.report(float64(output+1) / float64(len(pairs)))
	}
	return found
}

// solveSVR minimises libsvm's epsilon-SVR objective. Dividing the targets, the tube and C by one
// number divides the solution by it, so it works in units of the targets' spread.
func solveSVR(ctx context.Context, l *linear, t *task) planes {
	mean, spread := stat.PopMeanStdDev(t.targets, nil)
	spread = cmp.Or(spread, 1)
	targets := slices.Clone(t.targets)
	floats.AddConst(-mean, targets)
	floats.Scale(1/spread, targets)

	s := newSpace(t.x, 0, l.side)
	found := newPlanes(s, len(l.grid), 1)
	m := newMargin(s, targets, t.weights)
	m.tube = l.epsilon.in(spread)
	for setting, c := range l.grid {
		bound, steepest := hingeLimits(t.x, amount{c, l.key == relativeCost}.in(spread))
		for i := range targets {
			m.low[i], m.high[i] = -bound, bound
		}
		m.minimiseHinge(ctx, bound, steepest)
		found.set(setting, 0, m.w.coordinates.Mul(spread), mean+spread*m.middleBias())
	}
	return found
}

// amount is in the targets' units or, if relative, in their standard deviations.
type amount struct {
	value    float64
	relative bool
}

func (a amount) in(deviation float64) float64 {
	if a.relative {
		return a.value
	}
	return a.value / deviation
}

// signs returns 1 for the examples of a class and -1 for the others.
func signs(targets []float64, class int) []float64 {
	signed := make([]float64, len(targets))
	for i, target := range targets {
		if signed[i] = -1; int(target) == class {
			signed[i] = 1
		}
	}
	return signed
}

// boundBySign lets each example push its score only towards its own side, with a dual of at most c.
func (m *margin) boundBySign(c float64) {
	for i, sign := range m.targets {
		m.low[i], m.high[i] = min(sign*c, 0), max(sign*c, 0)
	}
}

// classPairs lists every two classes, in libsvm's order.
func classPairs(classes []int) (pairs [][2]int) {
	for i, first := range classes {
		for _, second := range classes[i+1:] {
			pairs = append(pairs, [2]int{first, second})
		}
	}
	return pairs
}
