package classify

import "soundbite/torch"

// gramSpace holds weights as amounts of the examples, w = amounts·X, and needs only X·Xᵀ. It suits
// fewer examples than features.
type gramSpace struct {
	x         *design
	gram      torch.Tensor
	precision torch.DType
}

// newGramSpace multiplies in float32, which is four times as fast, unless the smallest eigenvalue of
// the systems to be solved would then be near the rounding error.
func newGramSpace(x *design, penalty float64) *gramSpace {
	const safeEigenvalue = 1e-6 // of the trace; rounding moves eigenvalues by a few 1e-9 of it
	g := &gramSpace{x, x.gram(torch.Float32), torch.Float32}
	if lacking := safeEigenvalue*x.trace() - penalty; lacking > 0 && !eigenvaluesExceed(g.gram, lacking) {
		g.gram.Free()
		g.gram, g.precision = x.gram(torch.Float64), torch.Float64
	}
	return g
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

func (g *gramSpace) span(amounts torch.Tensor) point { return point{amounts, amounts.MatMul(g.gram)} }

// step factors only the examples that count, since each of the others moves straight to its force.
func (g *gramSpace) step(w, forces torch.Tensor, counts []float64, stiffness float64) point {
	return g.span(torch.Compute(func() torch.Tensor {
		change := forces.Sub(w)
		rows, counts := nonZero(counts)
		if len(rows) == 0 {
			return change
		}
		index, softness := torch.From(rows), torch.Call("aten::reciprocal", torch.From(counts).Mul(stiffness))
		wanted := change.IndexSelect(1, index).Mul(softness)
		torch.Call("aten::index_fill_.int_Scalar", change, 1, index, 0)
		strip := g.gram.IndexSelect(0, index)
		system := takeColumns(strip, index)
		diagonal(system).AddInPlace(softness)
		solved := solvePositive(system.T(), wanted.Sub(change.MatMul(strip.T())))
		return torch.Call("aten::index_copy_", change, 1, index, solved)
	}))
}

func takeColumns(m, index torch.Tensor) torch.Tensor { return m.IndexSelect(1, index) }

func (g *gramSpace) dot(a, b point) float64 { return a.coordinates.Mul(b.scores).Sum().Item() }

func (g *gramSpace) restrict(rows []int) (space, func(torch.Tensor) torch.Tensor) {
	index := torch.From(rows)
	part := &gramSpace{gram: takeColumns(g.gram.IndexSelect(0, index), index)}
	return part, func(amounts torch.Tensor) torch.Tensor {
		return torch.Call("aten::index_copy_", origin(g, amounts.Size(0)), 1, index, amounts)
	}
}

func (g *gramSpace) weights(amounts torch.Tensor) torch.Tensor {
	return g.x.combine(amounts, g.precision)
}
