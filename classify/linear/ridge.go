package linear

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/torch"
)

// solveRidge minimises the weighted squared error plus alpha·power·|w|². Scaling the penalty by the
// features' power lets one grid serve every width.
func solveRidge(ctx context.Context, l *linear, t *task) planes {
	s := newSpace(t.x, slices.Min(l.grid)*t.x.power, l.side)
	wanted, means := t.centredTargets()
	found := newPlanes(s, len(l.grid), len(means))
	for setting := 0; setting < len(l.grid) && ctx.Err() == nil; setting++ {
		torch.Scoped(func() {
			curvature := 1 / (l.grid[setting] * t.x.power)
			duals := wanted.Mul(torch.From(t.weights).Mul(curvature))
			found.set(setting, 0, s.step(origin(s, len(means)), duals, t.weights, curvature).coordinates, means...)
		})
	}
	return found
}

// centredTargets returns, for least squares, the values or one row of zeros and ones for each class,
// less their weighted means, and those means.
func (t *task) centredTargets() (torch.Tensor, []float64) {
	targets := torch.From(t.targets, 1, len(t.targets))
	if len(t.classes) > 0 {
		targets = torch.Call("aten::eq.Tensor", targets, torch.From(t.classes, len(t.classes), 1)).To(torch.Float64)
	}
	means := targets.Mul(torch.From(t.weights)).Sum(1).Div(floats.Sum(t.weights))
	return targets.Sub(means.Unsqueeze(1)), torch.Values[float64](means)
}
