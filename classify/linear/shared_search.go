package linear

import "soundbite/torch"

const (
	// After maxBlocks steps, a search keeps only its solution.
	maxBlocks      = 32
	maxSearchSteps = 10 * maxBlocks
)

// search solves (K + penalty·I)·a = wanted for several penalties, by Galerkin's method: it finds the best
// a within a subspace, which grows by a block of directions at each step. What one penalty has added
// serves the next, so a grid takes half the products with K that conjugate gradients would.
// Vectors are rows.
type search struct {
	wanted torch.Tensor
	// The first size rows of basis are orthonormal, or zero. Those of images are their products with K.
	// Those of weights are what they come to in a model.
	basis, images, weights torch.Tensor
	size                   int
	// reduced is the lower triangle of images·basisᵀ.
	reduced torch.Tensor

	// The solution so far is amounts·basis.
	amounts, residual torch.Tensor
	// miss is the residual's length, as a share of that of wanted.
	miss float64
}

func newSearch(wanted torch.Tensor, width int) *search {
	most, length := maxBlocks*wanted.Size(0), wanted.Size(1)
	return &search{
		wanted: wanted, amounts: torch.Zeros(wanted.Size(0), most), residual: wanted.Clone(),
		basis: torch.Empty(most, length), images: torch.Empty(most, length), weights: torch.Empty(most, width), reduced: torch.Zeros(most, most),
	}
}

// solveWithin updates the solution and its residual.
func (s *search) solveWithin(penalty float64) {
	if s.size > 0 {
		basis, images := s.basis.Narrow(0, 0, s.size), s.images.Narrow(0, 0, s.size)
		system := s.reduced.Narrow(0, 0, s.size).Narrow(1, 0, s.size).To(torch.Float64)
		diagonal(system).AddInPlace(penalty)
		amounts := solvePositive(system, s.wanted.MatMul(basis.T())).To(torch.Float32)
		s.amounts.Narrow(1, 0, s.size).CopyFrom(amounts)
		s.residual.CopyFrom(s.wanted.Sub(amounts.MatMul(images)).Sub(amounts.Mul(penalty).MatMul(basis)))
	}
	s.miss = s.residual.Square().Sum().Div(s.wanted.Square().Sum().ClampMin(1e-30)).Sqrt().Item()
}

// propose returns the next block of the basis from some directions. Their images must follow, by accept.
func (s *search) propose(directions torch.Tensor) torch.Tensor {
	if s.size == s.basis.Size(0) {
		s.size, directions = 0, s.amounts.MatMul(s.basis)
	}
	basis := s.basis.Narrow(0, 0, s.size)
	for range 2 { // the second pass removes the rounding errors of the first
		directions = orthonormal(without(directions, basis))
	}
	return s.basis.Narrow(0, s.size, directions.Size(0)).CopyFrom(directions)
}

func (s *search) accept(weights, images torch.Tensor) {
	first, count := s.size, images.Size(0)
	images = s.images.Narrow(0, first, count).CopyFrom(images)
	s.weights.Narrow(0, first, count).CopyFrom(weights)
	s.size += count
	s.reduced.Narrow(0, first, count).Narrow(1, 0, s.size).CopyFrom(images.MatMul(s.basis.Narrow(0, 0, s.size).T()))
}

func (s *search) solvedWeights() torch.Tensor {
	return s.amounts.Narrow(1, 0, s.size).MatMul(s.weights.Narrow(0, 0, s.size))
}

// without takes from each row its part along some orthonormal ones.
func without(rows, others torch.Tensor) torch.Tensor {
	return rows.Sub(rows.MatMul(others.T()).MatMul(others))
}

// orthonormal returns rows with the same span, of which those that are not needed for it are zero.
func orthonormal(rows torch.Tensor) torch.Tensor {
	const resolution = 1e-10
	rows = rows.To(torch.Float64)
	pairs := torch.CallAll("aten::linalg_eigh", rows.MatMul(rows.T()))
	needed := torch.Call("aten::gt.Tensor", pairs[0], pairs[0].Select(0, -1).Mul(resolution))
	return pairs[1].Mul(needed.Div(pairs[0].ClampMin(1e-300).Sqrt())).T().MatMul(rows).To(torch.Float32)
}
