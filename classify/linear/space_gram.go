package linear

import (
	"slices"

	"soundbite/torch"
)

// gramSpace holds weights as amounts of the examples, w = amounts·X, and needs only X·Xᵀ. It suits
// fewer examples than features.
type gramSpace struct {
	x    *design
	gram torch.Tensor
	// products is the type in which X is multiplied, which may be coarser than that of gram.
	products torch.DType
	// A system with more than safeRidge on its diagonal is factored in float32.
	safeRidge float64
}

// newGramSpace works in float32, which is several times as fast, wherever the smallest eigenvalue of
// the systems to be solved stays far above the rounding error.
func newGramSpace(x *design, penalty float64) *gramSpace {
	const safeEigenvalue = 1e-6 // of the trace; rounding moves eigenvalues by a few 1e-9 of it
	rough, lacking := x.gram(torch.Float32), safeEigenvalue*x.trace()-penalty
	safeRidge := 10 * safeEigenvalue * x.trace()
	if lacking <= 0 {
		return &gramSpace{x, rough, torch.Float32, safeRidge}
	}
	defer rough.Free()
	if eigenvaluesExceed(rough, lacking) {
		return &gramSpace{x, rough.To(torch.Float64), torch.Float32, safeRidge}
	}
	return &gramSpace{x, x.gram(torch.Float64), torch.Float64, safeRidge}
}

func eigenvaluesExceed(square torch.Tensor, bound float64) (exceed bool) {
	torch.Scoped(func() {
		shifted := square.Clone()
		diagonal(shifted).SubInPlace(bound)
		exceed = torch.CallAll("aten::linalg_cholesky_ex", shifted)[1].Item() == 0
	})
	return exceed
}

func (g *gramSpace) size() int { return g.gram.Size(0) }

func (g *gramSpace) span(amounts torch.Tensor) point { return g.at(amounts) }

func (g *gramSpace) pull(duals torch.Tensor) torch.Tensor { return duals }

func (g *gramSpace) at(amounts torch.Tensor) point {
	return point{amounts, amounts.To(g.gram.DType()).MatMul(g.gram).To(torch.Float64)}
}

// solve factors only the examples that count, since each of the others keeps its amount.
func (g *gramSpace) solve(change torch.Tensor, counts []float64, curvature float64) torch.Tensor {
	rows, counts := nonZero(counts)
	if len(rows) == 0 {
		return change
	}
	index, ridge := torch.From(rows), reciprocal(torch.From(counts).Mul(curvature))
	wanted := change.IndexSelect(1, index).Mul(ridge)
	torch.Call("aten::index_fill_.int_Scalar", change, 1, index, 0)
	if moved := usedColumns(change); len(moved) > 0 {
		others := torch.From(moved)
		pushed := change.IndexSelect(1, others).MatMul(g.gram.IndexSelect(0, others).To(torch.Float64))
		wanted.SubInPlace(pushed.IndexSelect(1, index))
	}
	solved := torch.Compute(func() torch.Tensor {
		system := g.among(index)
		diagonal(system).AddInPlace(ridge)
		if system.DType() == torch.Float32 || 1/(curvature*slices.Max(counts)) <= g.safeRidge {
			return solvePositive(system, wanted)
		}
		// A second solve, for what the first one missed, takes away the rounding of the float32 factor.
		factor := cholesky(system.To(torch.Float32))
		rough := solveFactored(factor, wanted).To(torch.Float64)
		return rough.Add(solveFactored(factor, wanted.Sub(rough.MatMul(system))))
	})
	return torch.Call("aten::index_copy_", change, 1, index, solved)
}

// among copies the Gram matrix of some examples, listed in order.
func (g *gramSpace) among(index torch.Tensor) torch.Tensor {
	if index.Size(0) == g.size() {
		return g.gram.Clone()
	}
	return submatrix(g.gram, index)
}

func (g *gramSpace) dot(a, b point) float64 { return a.coordinates.Mul(b.scores).Sum().Item() }

func (g *gramSpace) restrict(rows []int) (space, func(torch.Tensor) torch.Tensor) {
	index := torch.From(rows)
	return &gramSpace{gram: g.among(index), safeRidge: g.safeRidge}, func(amounts torch.Tensor) torch.Tensor {
		return torch.Call("aten::index_copy_", origin(g, amounts.Size(0)), 1, index, amounts)
	}
}

func (g *gramSpace) weights(amounts torch.Tensor) torch.Tensor {
	return g.x.combine(amounts, g.products)
}
