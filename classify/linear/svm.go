package linear

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/torch"
)

// stiffestSpring is the stiffness past which a system would be singular even in float64.
func stiffestSpring(x *design) float64 { return 1e13 / x.trace() }

// solveSVM minimises LinearSVC's objective for each class against the rest. Each C starts from the
// solution for the one before.
func solveSVM(ctx context.Context, l *linear, t *task) planes {
	s := newSpace(t.x, 0, l.side)
	found := newPlanes(s, len(l.grid), len(t.classes))
	for output, class := range t.classes {
		m := newMargin(s, signs(t.targets, class))
		m.boundBySign(math.Inf(1))
		for setting, c := range l.grid {
			m.stiffness = min(2*c, stiffestSpring(t.x))
			m.minimise(ctx)
			found.set(setting, output, m.w.coordinates, 0)
		}
	}
	return found
}

// hingeLimits returns the bound on the forces, which is c unless float64 could not solve for so large
// a one, and the stiffness at which the method of multipliers stops stiffening.
func hingeLimits(x *design, c float64) (bound, stiffest float64) {
	return min(c, stiffestSpring(x)/100), min(1e4*max(c, 1/x.power), stiffestSpring(x))
}

// solveSMO minimises libsvm's C-SVC objective for each pair of classes.
func solveSMO(ctx context.Context, l *linear, t *task) planes {
	s := newSpace(t.x, 0, l.side)
	pairs := classPairs(t.classes)
	found := newPlanes(s, len(l.grid), len(pairs))
	for output, pair := range pairs {
		var rows []int
		var targets []float64
		for i, target := range t.targets {
			if slices.Contains(pair[:], int(target)) {
				rows, targets = append(rows, i), append(targets, target)
			}
		}
		torch.Scoped(func() {
			part, lift := s.restrict(rows)
			m := newMargin(part, signs(targets, pair[0]))
			for setting, c := range l.grid {
				bound, stiffest := hingeLimits(t.x, c)
				m.boundBySign(bound)
				m.minimiseHinge(ctx, bound, stiffest)
				found.set(setting, output, lift(m.w.coordinates), m.middleBias())
			}
		})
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
	m := newMargin(s, targets)
	m.tube = l.epsilon / spread
	for setting, c := range l.grid {
		bound, stiffest := hingeLimits(t.x, c/spread)
		for i := range targets {
			m.low[i], m.high[i] = -bound, bound
		}
		m.minimiseHinge(ctx, bound, stiffest)
		found.set(setting, 0, m.w.coordinates.Mul(spread), mean+spread*m.middleBias())
	}
	return found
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

// boundBySign lets each example push its score only towards its own side, with a force of at most c.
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
