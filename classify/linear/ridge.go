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
	pulls, means := t.pullTargets(s)
	found := newPlanes(s, len(l.grid), len(means))
	for setting := 0; setting < len(l.grid) && ctx.Err() == nil; setting++ {
		torch.Scoped(func() {
			curvature := 1 / (l.grid[setting] * t.x.power)
			found.set(setting, 0, s.solve(pulls.Mul(curvature), t.weights, curvature), means...)
		})
	}
	return found
}

// pullTargets returns the pull of the weighted, centred targets, and their means. It takes a few classes at a time,
// as a row of targets may be far longer than its pull.
func (t *task) pullTargets(s space) (pulls torch.Tensor, means []float64) {
	const valuesAtOnce = 1 << 17
	groups := [][]int{nil}
	if len(t.classes) > 0 {
		groups = slices.Collect(slices.Chunk(t.classes, max(1+s.size()/8, valuesAtOnce/t.x.rows)))
	}
	pulls = origin(s, max(1, len(t.classes)))
	for _, classes := range groups {
		torch.Scoped(func() {
			wanted, some := (&task{targets: t.targets, weights: t.weights, classes: classes}).centredTargets()
			pulls.Narrow(0, len(means), len(some)).CopyFrom(s.pull(wanted.MulInPlace(torch.From(t.weights))))
			means = append(means, some...)
		})
	}
	return pulls, means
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
