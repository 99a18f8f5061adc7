package linear

import (
	"context"
	"math"

	"soundbite/torch"
)

// solvePLS fits partial least squares (PLS2, as scikit-learn's PLSRegression). Only the targets are
// deflated, which gives the same model as deflating X and needs nothing of X but a space. Every
// sum over the examples is weighted.
func solvePLS(ctx context.Context, l *linear, t *task) planes {
	// Below this share of its bound, a covariance is rounding error: the features have no more rank.
	const leastCovariance = 1e-9
	s := newSpace(t.x, math.Inf(1), l.side)
	residual, means := t.centredTargets()
	weights := torch.From(t.weights, 1, t.x.rows)
	found := newPlanes(s, len(l.grid), len(means))
	model, most := origin(s, len(means)), int(l.grid[len(l.grid)-1])
	components := point{origin(s, 1+most), torch.Zeros(1+most, t.x.rows).To(torch.Float64)}
	// The constant comes first. Rounding errors in its direction would grow with every component.
	addComponent(components, 0, s.span(weights), weights)
	floor := leastCovariance * t.x.trace() * residual.Square().Mul(weights).Sum().Item()
	count, spent := 0, false
	for setting, wanted := range l.grid {
		for ; count < int(wanted) && !spent && ctx.Err() == nil; count++ {
			torch.Scoped(func() {
				next, covariance := strongestDirection(s, residual.Mul(weights))
				if spent = covariance <= floor; spent {
					return
				}
				next = addComponent(components, 1+count, next, weights)
				loadings := residual.MatMul(next.scores.Mul(weights).T())
				residual.SubInPlace(loadings.Mul(next.scores))
				model.AddInPlace(loadings.Mul(next.coordinates))
			})
		}
		found.set(setting, 0, model, means...)
	}
	return found
}

// strongestDirection returns the weights whose scores covary most with the targets, and the square of
// that covariance.
func strongestDirection(s space, targets torch.Tensor) (point, float64) {
	spanned := s.span(targets)
	eigen := torch.CallAll("aten::linalg_eigh", spanned.scores.MatMul(targets.T()))
	return spanned.mix(eigen[1].Select(1, -1).Unsqueeze(0)), eigen[0].Select(0, -1).Item()
}

// addComponent stores and returns the part of p whose scores are orthogonal to the others, at length 1.
func addComponent(components point, row int, p point, weights torch.Tensor) point {
	known := components.mix(p.scores.Mul(weights).MatMul(components.scores.T()))
	scores := p.scores.Sub(known.scores)
	length := scores.Square().Mul(weights).Sum().Sqrt()
	return point{
		components.coordinates.Narrow(0, row, 1).CopyFrom(p.coordinates.Sub(known.coordinates).Div(length)),
		components.scores.Narrow(0, row, 1).CopyFrom(scores.Div(length)),
	}
}
