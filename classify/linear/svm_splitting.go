package linear

import (
	"context"
	"math"
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

const (
	// An estimate's error is the root mean square of what the examples' conditions for a minimum lack, which
	// bounds the error of their scores. It is counted in margins or, if the scores are smaller, as a share of them.
	// Below solvedError it is the solution, and below usefulError a better start than the last c's solution.
	solvedError, usefulError = 1e-5, 0.1
	// A Newton step costs about as much as all these steps together.
	splittingRounds, stepsInRound = 8, 12
)

// estimate is one class's weights at one c, as amounts of the examples.
type estimate struct {
	amounts torch.Tensor
	err     float64
}

// unsolved is also true of an error that is not a number.
func (e estimate) unsolved() bool { return !(e.err <= solvedError) }

// planesOf takes estimates for the solutions.
func planesOf(estimates []estimate, t *task) planes {
	return planes{
		weights:     func(amounts torch.Tensor) torch.Tensor { return t.x.combine(amounts, torch.Float32) },
		outputs:     len(t.classes),
		coordinates: torch.Cat(0, lists.Map(estimates, func(e estimate) torch.Tensor { return e.amounts })...),
		biases:      make([]float64, len(estimates)),
	}
}

// splitting solves the dual of the squared hinge by Douglas-Rachford splitting, which is ADMM. For signs y, that is
//
//	minimise ½·a·K·aᵀ + ½·Σ softness·a² - y·a, with y·a ≥ 0 at each example.
//
// A step minimises the first term and the rest in turn, each with a spring that holds it to the other's result.
// Only the first needs a matrix, (K + diag(springs))⁻¹, and that depends neither on the class nor on which examples
// are inside the margin. So one inverse serves every class and several c, where Newton's method factors a
// matrix in each step of each.
type splitting struct {
	each cores
	// span finds the exact scores of some amounts.
	span             func(amounts torch.Tensor) point
	springs, inverse torch.Tensor
}

// estimateSVM returns an estimate of each class, setting by setting. The curvatures rise. The Gram matrix need only
// be near the task's: it affects how fast the estimates improve, and span alone decides what they tend to.
func estimateSVM(ctx context.Context, t *task, gram torch.Tensor, span func(torch.Tensor) point, curvatures []float64) []estimate {
	// Springs are best as stiff as the softness plus a middling eigenvalue of K. Within reach, they may be shared.
	const middlingShare, reach = 0.2, 12
	middling := middlingShare * t.x.trace() / float64(t.x.rows)
	stiffness := func(curvature float64) float64 { return 1/curvature + middling }
	classes := len(t.classes)
	targets := torch.From(slices.Concat(lists.Map(t.classes, func(class int) []float64 { return signs(t.targets, class) })...))

	var estimates []estimate
	for len(curvatures) > 0 {
		run := lists.Where(curvatures, func(c float64) bool { return reach*stiffness(c) >= stiffness(curvatures[0]) })
		curvatures = curvatures[len(run):]
		softness := reciprocal(torch.From(run, len(run), 1).Mul(torch.From(t.weights)))
		springs := torch.Call("aten::exp", softness.Add(middling).Log().Mean(0))
		inverse := torch.Empty(t.x.rows, t.x.rows).CopyFrom(gram)
		diagonal(inverse).AddInPlace(springs)
		t.x.each.invert(inverse)

		found := splitting{t.x.each, span, springs, inverse}.solve(ctx,
			torch.Call("aten::repeat", targets, []int{len(run)}).Reshape(-1, t.x.rows),
			torch.Call("aten::repeat", softness, []int{1, classes}).Reshape(-1, t.x.rows))
		inverse.Free()
		estimates = append(estimates, found...)
	}
	return estimates
}

// solve estimates the solution of each row's problem. Those that are solved take no further steps.
func (s splitting) solve(ctx context.Context, signs, softness torch.Tensor) []estimate {
	zeros := func() torch.Tensor { return torch.Zeros(signs.Shape()...).To(torch.Float64) }
	all := point{zeros(), zeros()}
	pulls, open := zeros(), lists.UpTo(signs.Size(0))
	estimates := lists.Map(open, func(row int) estimate {
		return estimate{all.coordinates.Narrow(0, row, 1), math.Inf(1)}
	})
	for round := 0; round < splittingRounds && len(open) > 0; round++ {
		checkStep(ctx, round, splittingRounds)
		torch.Scoped(func() {
			index := torch.From(open)
			pick := func(rows torch.Tensor) torch.Tensor { return rows.IndexSelect(0, index) }
			put := func(rows, some torch.Tensor) { torch.Call("aten::index_copy_", rows, 0, index, some) }
			p := dualProblems{pick(signs), pick(softness)}
			pull := pick(pulls)
			reached := s.span(s.advance(p, pull, point{pick(all.coordinates), pick(all.scores)}))
			put(pulls, pull)
			put(all.coordinates, reached.coordinates)
			put(all.scores, reached.scores)
			for i, err := range p.errors(reached) {
				estimates[open[i]].err = err
			}
		})
		open = lists.Where(open, func(row int) bool { return estimates[row].err > solvedError })
	}
	return estimates
}

// advance takes a round of steps, which change the springs' pull in place, and returns the amounts that it reaches.
// The inverse gives only the way from an anchor whose scores are exact, so its inaccuracy fades with that way.
func (s splitting) advance(p dualProblems, pull torch.Tensor, anchor point) torch.Tensor {
	const relaxation = 1.7 // 1 is the plain method, and 2 may not converge
	gains, atAnchor := p.signs.Div(p.softness.Add(s.springs)), anchor.coordinates.Mul(s.springs).Add(anchor.scores)
	bounded := func() torch.Tensor { return pull.Add(p.signs).MulInPlace(gains).ClampMin(0).MulInPlace(p.signs) }
	for range stepsInRound {
		torch.Scoped(func() {
			amounts := bounded()
			reflected := amounts.Mul(s.springs.Mul(2)).SubInPlace(pull).SubInPlace(atAnchor).To(torch.Float32)
			way := s.each.products(one(s.inverse), one(reflected)).T()
			pull.SubInPlace(amounts.SubInPlace(anchor.coordinates).SubInPlace(way).MulInPlace(s.springs.Mul(relaxation)))
		})
	}
	return bounded()
}

// dualProblems has a row for each problem, and a column for each example.
type dualProblems struct{ signs, softness torch.Tensor }

// errors measures some estimates. At the minimum, an example's softness times its amount is its miss of the margin.
func (p dualProblems) errors(at point) []float64 {
	misses := p.signs.Sub(at.scores).MulInPlace(p.signs)
	claimed := at.coordinates.Abs().MulInPlace(p.softness)
	// One that has no amount may lie beyond the margin.
	beyond := torch.Call("aten::eq.Scalar", claimed, 0).Mul(misses.Mul(-1).ClampMin(0))
	unit := torch.Call("aten::clamp_max", at.scores.Square().Mean(1), 1)
	return torch.Values[float64](misses.Sub(claimed).Add(beyond).Square().Mean(1).Div(unit).Sqrt())
}
