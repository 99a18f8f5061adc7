package linear

import (
	"math"
	"slices"

	"soundbite/torch"
)

// A preconditioner stands for an average fit's system, at the penalties of some settings in a row.
type preconditioner struct {
	alphas []float64
	// prepare adapts it to a batch of fits.
	prepare func(fits []*sharedFit) roughSolver
}

// A roughSolver solves the systems of some of those fits for their residuals, which it overwrites, roughly and up to a factor.
type roughSolver func(fits []*sharedFit, residuals torch.Tensor, alpha float64) torch.Tensor

// preconditioners covers the grid. An inverse at a setting's own penalty solves it in two or three steps,
// and one at thrice or a third of that in five. So the more an inverse costs, the more settings share one.
func (s *shared) preconditioners(weights []float64) (all []preconditioner) {
	rows, width, grid := float64(s.size), float64(s.x.width), s.grid
	columns := float64(max(len(s.fits)*s.outputs, batchColumns/4))
	if !s.dual {
		// Here the rows that are held out cost more steps than another penalty does.
		return s.inverses(s.x.covariance(weights), torch.Zeros(1).Add(1), grid, max(11, width*width/(columns*rows)), s.primalSolver)
	}
	cost := rows * rows * rows
	for _, f := range s.fits {
		cost += math.Pow(float64(f.unused), 3) * 2 / 3
	}
	reach := 1 + cost/(columns*rows*(4*width+3*rows))
	if reach > 3 && !torch.CurrentDevice().IsCUDA() { // its many small solves would leave a GPU idle
		low := newLowRank(s.x)
		for len(grid) > 0 && grid[0]*s.x.power >= low.tail {
			grid = grid[1:]
		}
		all = append(all, preconditioner{s.grid[:len(s.grid)-len(grid)], low.solver})
	}
	if len(grid) == 0 {
		return all
	}
	return append(all, s.inverses(s.x.gram(torch.Float32), reciprocal(torch.From(weights)), grid, reach, s.dualSolver)...)
}

// inverses inverts square + penalty·diag(ridge) for each run of a falling grid whose ends are within a factor.
func (s *shared) inverses(square, ridge torch.Tensor, grid []float64, reach float64, solver func(torch.Tensor, []*sharedFit) roughSolver) []preconditioner {
	if len(grid) == 0 {
		return nil
	}
	least, inverse := grid[len(grid)-1], square
	first := slices.IndexFunc(grid, func(alpha float64) bool { return alpha <= reach*least })
	if first > 0 {
		inverse = square.Clone()
	}
	diagonal(inverse).AddInPlace(ridge.Mul(math.Sqrt(grid[first]*least) * s.x.power))
	s.x.each.invert(inverse)
	for _, f := range s.fits {
		f.Report(setupShare * float64(len(s.grid)-first) / float64(len(s.grid)))
	}
	last := preconditioner{grid[first:], func(fits []*sharedFit) roughSolver { return solver(inverse, fits) }}
	return append(s.inverses(square, ridge, grid[:first], reach, solver), last)
}

func (s *shared) primalSolver(inverse torch.Tensor, _ []*sharedFit) roughSolver {
	return func(fits []*sharedFit, residuals torch.Tensor, _ float64) torch.Tensor {
		unscale := reciprocal(stackFits(fits, gainsOf))
		return s.x.each.apply(inverse, residuals.MulInPlace(unscale)).MulInPlace(unscale)
	}
}

// dualSolver holds out each fit's examples g, which turns an inverse A into A - A[:,g]·A[g,g]⁻¹·A[g,:].
func (s *shared) dualSolver(inverse torch.Tensor, batch []*sharedFit) roughSolver {
	heldOut, factors := map[*sharedFit]torch.Tensor{}, map[*sharedFit]torch.Tensor{}
	for _, f := range batch {
		heldOut[f], factors[f] = torch.From(f.heldOut), torch.Empty(len(f.heldOut), len(f.heldOut)).T()
	}
	s.x.each(len(batch), func(i int) { factors[batch[i]].CopyFrom(cholesky(submatrix(inverse, heldOut[batch[i]]))) })
	return func(fits []*sharedFit, residuals torch.Tensor, _ float64) torch.Tensor {
		unweight := reciprocal(stackFits(fits, rootsOf))
		residuals.MulInPlace(unweight)
		rough := s.applyAtHeldOut(inverse, fits, residuals)
		s.x.each(len(fits), func(i int) {
			index := heldOut[fits[i]]
			correction := solveFactored(factors[fits[i]], rough.Select(0, i).IndexSelect(1, index))
			torch.Call("aten::index_copy_", residuals.Select(0, i), 1, index, correction.Mul(-1))
		})
		return s.x.each.apply(inverse, residuals).MulInPlace(unweight)
	}
}

// applyAtHeldOut is apply, but for a fit it passes over the strips of rows in which that holds nothing out.
func (s *shared) applyAtHeldOut(m torch.Tensor, fits []*sharedFit, vectors torch.Tensor) torch.Tensor {
	const height = 256
	products := torch.Empty(vectors.Shape()...)
	s.x.each.strips(s.size, height, func(first, count int) {
		var some []int
		for i, f := range fits {
			if at, _ := slices.BinarySearch(f.heldOut, first); at < len(f.heldOut) && f.heldOut[at] < first+count {
				some = append(some, i)
			}
		}
		if len(some) > 0 {
			index := torch.From(some)
			part := cores(oneCore).apply(m.Narrow(0, first, count), vectors.IndexSelect(0, index))
			torch.Call("aten::index_copy_", products.Narrow(2, first, count), 0, index, part)
		}
	})
	return products
}

// lowRank takes X·Xᵀ for F·Fᵀ + tail·I, where F holds the examples' scores in the features' main
// directions. That is near enough at penalties above the tail, and needs no inverse.
type lowRank struct {
	each cores
	// scores is F, and columns is Fᵀ.
	scores, columns torch.Tensor
	tail            float64
}

func newLowRank(x *design) lowRank {
	const maxRank = 384
	side := min(x.rows, x.width)
	columns := torch.Compute(func() torch.Tensor {
		directions, _ := x.mainDirections(min(maxRank, 1+side/16))
		return x.score(directions, torch.Float32)
	})
	rest := max(x.trace()-columns.Square().Sum().Item(), 0)
	return lowRank{x.each, columns.T().Contiguous(), columns, rest / float64(max(1, side-columns.Size(0)))}
}

// solver applies Woodbury's identity to each fit's own rows of F.
func (p lowRank) solver(batch []*sharedFit) roughSolver {
	covariances := torch.Empty(len(batch), p.columns.Size(0), p.columns.Size(0))
	p.each(len(batch), func(i int) {
		own := p.columns.Mul(batch[i].roots)
		covariances.Select(0, i).CopyFrom(torch.Product(own, own))
	})
	return func(fits []*sharedFit, residuals torch.Tensor, alpha float64) torch.Tensor {
		roots := stackFits(fits, rootsOf)
		along := p.each.apply(p.columns, residuals.Mul(roots))
		p.each(len(fits), func(i int) {
			system := covariances.Select(0, slices.Index(batch, fits[i])).To(torch.Float64)
			diagonal(system).AddInPlace(p.tail + alpha*fits[i].power)
			along.Select(0, i).CopyFrom(solvePositive(system, along.Select(0, i)))
		})
		return residuals.SubInPlace(p.each.apply(p.scores, along).MulInPlace(roots))
	}
}

// apply multiplies a matrix by each vector of a [fits, outputs, length] tensor.
func (each cores) apply(m, vectors torch.Tensor) torch.Tensor {
	products := each.products(one(m), one(vectors.Reshape(-1, vectors.Size(2))))
	return products.T().Contiguous().Reshape(vectors.Size(0), vectors.Size(1), -1)
}

// reciprocal leaves zeros as they are.
func reciprocal(t torch.Tensor) torch.Tensor {
	return torch.Call("aten::nan_to_num", torch.Call("aten::reciprocal", t), 0.0, 0.0)
}
