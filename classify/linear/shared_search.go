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
//
// Vectors are rows. Every tensor has a leading dimension of systems, which take their steps together.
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
	// unsolved is 1 for each system whose residual is still too long, and solved says that there is none.
	unsolved torch.Tensor
	solved   bool
}

func newSearch(wanted torch.Tensor, width int) *search {
	systems, outputs, length := wanted.Size(0), wanted.Size(1), wanted.Size(2)
	most := maxBlocks * outputs
	return &search{
		wanted: wanted, amounts: torch.Zeros(systems, outputs, most), residual: wanted.Clone(),
		basis: torch.Empty(systems, most, length), images: torch.Empty(systems, most, length),
		weights: torch.Empty(systems, most, width), reduced: torch.Zeros(systems, most, most),
		unsolved: torch.Empty(systems, 1, 1),
	}
}

// used returns the rows of a tensor that belong to the subspace so far.
func (s *search) used(rows torch.Tensor) torch.Tensor { return rows.Narrow(1, 0, s.size) }

// solveWithin updates the solutions and their residuals, given each system's penalty. The tolerance is a residual's
// length, as a share of that of wanted.
func (s *search) solveWithin(tolerance float64, penalties ...float64) {
	if s.size > 0 {
		basis, penalty := s.used(s.basis), torch.From(penalties, len(penalties), 1)
		system := s.used(s.reduced).Narrow(2, 0, s.size).To(torch.Float64)
		diagonal(system).AddInPlace(penalty)
		amounts := solvePositive(system, s.wanted.MatMul(basis.T())).To(torch.Float32)
		s.amounts.Narrow(2, 0, s.size).CopyFrom(amounts)
		penalised := amounts.Mul(penalty.To(torch.Float32).Unsqueeze(2))
		s.residual.CopyFrom(s.wanted.Sub(amounts.MatMul(s.used(s.images))).Sub(penalised.MatMul(basis)))
	}
	shares := s.residual.Square().Sum(1, 2).Div(s.wanted.Square().Sum(1, 2).ClampMin(1e-30))
	within := torch.Call("aten::le.Scalar", shares, tolerance*tolerance)
	s.unsolved.CopyFrom(torch.Call("aten::logical_not", within).Reshape(-1, 1, 1))
	s.solved = s.unsolved.Sum().Item() == 0
}

// propose returns the next block of the basis from some directions. Their images must follow, by accept.
func (s *search) propose(directions torch.Tensor) torch.Tensor {
	// A solved system's directions may be mere rounding, which would spoil its basis.
	directions = directions.Mul(s.unsolved)
	if s.size == s.basis.Size(1) {
		s.size, directions = 0, s.amounts.MatMul(s.basis)
	}
	basis := s.used(s.basis)
	for range 2 { // the second pass removes the rounding errors of the first
		directions = orthonormal(without(directions, basis))
	}
	return s.basis.Narrow(1, s.size, directions.Size(1)).CopyFrom(directions)
}

func (s *search) accept(weights, images torch.Tensor) {
	first, count := s.size, images.Size(1)
	images = s.images.Narrow(1, first, count).CopyFrom(images)
	s.weights.Narrow(1, first, count).CopyFrom(weights)
	s.size += count
	s.reduced.Narrow(1, first, count).Narrow(2, 0, s.size).CopyFrom(images.MatMul(s.used(s.basis).T()))
}

func (s *search) solvedWeights() torch.Tensor {
	return s.amounts.Narrow(2, 0, s.size).MatMul(s.used(s.weights))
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
	needed := torch.Call("aten::gt.Tensor", pairs[0], pairs[0].Select(-1, -1).Unsqueeze(-1).Mul(resolution))
	scales := needed.Div(pairs[0].ClampMin(1e-300).Sqrt()).Unsqueeze(-1)
	return pairs[1].T().Mul(scales).MatMul(rows).To(torch.Float32)
}
