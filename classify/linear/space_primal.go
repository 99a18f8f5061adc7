package linear

import (
	"slices"

	"soundbite/torch"
)

// weightSpace is the common part of the spaces whose coordinates are the weights. Their memory grows
// only linearly with the examples.
type weightSpace struct {
	x       *design
	penalty float64
	limit   int
}

func (s *weightSpace) size() int { return s.x.width }

func (s *weightSpace) at(weights torch.Tensor) point {
	return point{weights, s.x.score(weights, torch.Float64)}
}

func (s *weightSpace) span(amounts torch.Tensor) point {
	return s.at(s.weights(s.x.combine(amounts, torch.Float32)))
}

func (s *weightSpace) dot(a, b point) float64 { return a.coordinates.Mul(b.coordinates).Sum().Item() }

func (s *weightSpace) restrict(rows []int) (space, func(torch.Tensor) torch.Tensor) {
	part := newSpace(s.x.take(rows), s.penalty, s.limit)
	return part, func(coordinates torch.Tensor) torch.Tensor { return s.weights(part.weights(coordinates)) }
}

func (s *weightSpace) weights(coordinates torch.Tensor) torch.Tensor {
	return coordinates.To(torch.Float64)
}

// primalSpace factors the covariance of the examples that count. Few of them change from one Newton
// step to the next, so it updates its sums instead of computing them again.
type primalSpace struct {
	weightSpace
	precision torch.DType
	// covariance is the lower triangle of Xᵀ·diag(counts)·X.
	covariance torch.Tensor
	counts     []float64
	// pulled is duals·X for the last step.
	duals, pulled []float64
}

func newPrimalSpace(x *design, penalty float64, limit int) *primalSpace {
	const safeEigenvalue = 1e-7 // of the trace; sums are float64, so this is finer than a gramSpace
	p := &primalSpace{weightSpace: weightSpace{x, penalty, limit}, precision: torch.Float64, counts: make([]float64, x.rows)}
	if penalty > safeEigenvalue*x.trace() {
		p.precision = torch.Float32
	}
	p.covariance = origin(p, x.width)
	return p
}

func (p *primalSpace) solve(w torch.Tensor, counts []float64, curvature float64) torch.Tensor {
	p.recount(counts)
	system := p.covariance.Mul(curvature)
	diagonal(system).AddInPlace(1)
	return solvePositive(system, w)
}

func (p *primalSpace) pull(duals torch.Tensor) torch.Tensor {
	count := duals.Size(0)
	sum, changes := origin(p, count), duals
	if len(p.duals) == count*p.x.rows {
		sum, changes = torch.From(p.pulled, count, p.x.width), duals.Sub(torch.From(p.duals, count, p.x.rows))
	}
	p.x.batches(usedColumns(changes), p.precision, func(batch, index torch.Tensor) {
		sum.AddInPlace(changes.IndexSelect(1, index).To(p.precision).MatMul(batch))
	})
	p.duals, p.pulled = torch.Values[float64](duals), torch.Values[float64](sum)
	return sum
}

func (p *primalSpace) recount(counts []float64) {
	if slices.Equal(counts, p.counts) {
		return
	}
	changes := torch.From(counts).Sub(torch.From(p.counts))
	rows, _ := nonZero(torch.Values[float64](changes))
	if counted, _ := nonZero(counts); len(counted) < len(rows) {
		torch.Call("aten::zero_", p.covariance)
		rows, changes = counted, torch.From(counts)
	}
	p.x.addCovariance(p.covariance, rows, changes, p.precision)
	copy(p.counts, counts)
}
