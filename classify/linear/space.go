package linear

import (
	"errors"

	"gonum.org/v1/gonum/floats"

	"soundbite/torch"
)

// maxSide is the largest square matrix that a fit builds: 512 MiB of float64.
const maxSide = 8192

// point is some weight vectors w, one a row, in the coordinates of a space, with their scores w·Xᵀ on
// the training examples. Both are float64.
type point struct{ coordinates, scores torch.Tensor }

// mix returns the combinations of the weight vectors that the rows of amounts give.
func (p point) mix(amounts torch.Tensor) point {
	return point{amounts.MatMul(p.coordinates), amounts.MatMul(p.scores)}
}

// space is the linear algebra that all linear kinds rest on. Its coordinates are either one amount of
// each example or the weights themselves, whichever makes the smaller system.
type space interface {
	// size is the number of coordinates.
	size() int
	// span returns the points amounts·X.
	span(amounts torch.Tensor) point
	// at returns the points at some coordinates.
	at(coordinates torch.Tensor) point
	// pull returns the coordinates of duals·X, as precisely as solve needs them.
	pull(duals torch.Tensor) torch.Tensor
	// solve returns (I + curvature·Xᵀ·diag(counts)·X)⁻¹·w for each row of w, all in coordinates. It may overwrite w.
	// A count is zero or positive.
	solve(w torch.Tensor, counts []float64, curvature float64) torch.Tensor
	// dot returns the inner product of two weight vectors.
	dot(a, b point) float64
	// restrict returns the space of some examples, and a map from its coordinates to this space's.
	restrict(rows []int) (space, func(coordinates torch.Tensor) torch.Tensor)
	// weights returns the weights at some coordinates.
	weights(coordinates torch.Tensor) torch.Tensor
}

// step returns the Newton steps from some weights, given by their coordinates, one for each row of duals.
func step(s space, w, duals torch.Tensor, counts []float64, curvature float64) point {
	return s.at(torch.Compute(func() torch.Tensor { return s.solve(s.pull(duals).Sub(w), counts, curvature) }))
}

// newSpace chooses a space whose matrices have at most limit rows. A penalty, which is a promise that
// no step's curvature exceeds its inverse, may allow float32 products.
func newSpace(x *design, penalty float64, limit int) space {
	switch {
	case suitsGram(x.rows, x.width, limit):
		return newGramSpace(x, penalty)
	case x.width <= limit:
		return newPrimalSpace(x, penalty, limit)
	}
	return newIterativeSpace(weightSpace{x, penalty, limit})
}

// suitsGram reports whether a design's Gram matrix is within the limit, and makes the smaller system.
func suitsGram(rows, width, limit int) bool { return rows <= min(limit, width*3/2) }

// origin returns the coordinates of some weight vectors of zeros.
func origin(s space, count int) torch.Tensor { return torch.Zeros(count, s.size()).To(torch.Float64) }

func diagonal(square torch.Tensor) torch.Tensor {
	return torch.Call("aten::diagonal", square, 0, -2, -1)
}

// solvePositive returns rows·square⁻¹ for a positive definite matrix, of which it reads the lower triangle.
func solvePositive(square, rows torch.Tensor) torch.Tensor {
	return solveFactored(cholesky(square), rows).To(torch.Float64)
}

var errTooCoarse = errors.New("rounding keeps the solver from the minimum (leave scale at its default, or regularise more)")

// cholesky factors a positive definite matrix, or each of a stack.
func cholesky(square torch.Tensor) torch.Tensor {
	results := torch.CallAll("aten::linalg_cholesky_ex", square)
	if results[1].Sum().Item() != 0 {
		torch.Abort(errTooCoarse)
	}
	return results[0]
}

// solveFactored returns rows·(factor·factorᵀ)⁻¹.
func solveFactored(factor, rows torch.Tensor) torch.Tensor {
	half := torch.Call("aten::linalg_solve_triangular", factor, rows.To(factor.DType()).T(), false)
	return torch.Call("aten::linalg_solve_triangular", factor.T(), half, true).T()
}

// submatrix copies some rows of a square matrix, and the same columns.
func submatrix(square, index torch.Tensor) torch.Tensor {
	const height = 64 // rows that stay in cache between the two selections
	part := torch.Call("aten::new_empty", square, []int{index.Size(0), index.Size(0)})
	cores(oneCore).strips(index.Size(0), height, func(first, count int) {
		part.Narrow(0, first, count).CopyFrom(square.IndexSelect(0, index.Narrow(0, first, count)).IndexSelect(1, index))
	})
	return part
}

// usedColumns lists the columns of a matrix that are not all zero.
func usedColumns(m torch.Tensor) []int {
	columns, _ := nonZero(torch.Values[float64](m.Abs().Sum(0)))
	return columns
}

// nonZero lists the positions of the values that are not zero, and those values.
func nonZero(values []float64) (positions []int, kept []float64) {
	count := floats.Count(func(value float64) bool { return value != 0 }, values)
	positions, kept = make([]int, 0, count), make([]float64, 0, count)
	for i, value := range values {
		if value != 0 {
			positions, kept = append(positions, i), append(kept, value)
		}
	}
	return positions, kept
}
