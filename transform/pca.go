package transform

import (
	"math/rand/v2"

	"soundbite/matrix"
	"soundbite/torch"
)

const (
	spareAxes       = 16
	subspaceUpdates = 4
)

// principalAxes returns the [dims, width] directions in which centred rows vary most, strongest first.
// Subspace iteration (Halko et al., 2011) keeps the cost linear in the width, and is exact if that is
// at most dims+spareAxes.
func principalAxes(rows torch.Tensor, dims int, random *rand.Rand) torch.Tensor {
	width := rows.Size(1)
	start := matrix.New(min(width, dims+spareAxes), width)
	for i := range start.Data {
		start.Data[i] = float32(random.NormFloat64())
	}
	basis := orthonormalRows(torch.FromMatrix(start))
	for update := 0; update < subspaceUpdates && start.Rows < width; update++ {
		basis = torch.Compute(func() torch.Tensor { return orthonormalRows(torch.Product(basis, rows).MatMul(rows)) })
	}
	reduced := torch.Product(basis, rows)
	ascending := torch.CallAll("aten::linalg_eigh", torch.Product(reduced, reduced).To(torch.Float64))[1]
	strongest := torch.Call("aten::flip", ascending.T(), []int{0}).Narrow(0, 0, dims)
	return strongest.To(torch.Float32).MatMul(basis)
}

func orthonormalRows(rows torch.Tensor) torch.Tensor {
	return torch.Call("aten::linalg_qr", rows.T()).T().Contiguous()
}
