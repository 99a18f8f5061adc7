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

// PrincipalAxes returns the [dims, width] directions in which centred rows vary most, strongest first.
// Subspace iteration (Halko et al., 2011) keeps the cost linear in the width, and is exact if that is
// at most dims+spareAxes.
func PrincipalAxes(rows torch.Tensor, dims int, random *rand.Rand) torch.Tensor {
	width := rows.Size(1)
	start := matrix.New(min(width, dims+spareAxes), width)
	for i := range start.Data {
		start.Data[i] = float32(random.NormFloat64())
	}
	basis := orthonormalRows(torch.FromMatrix(start))
	for update := 0; update < subspaceUpdates && start.Rows < width; update++ {
		basis = torch.Compute(func() torch.Tensor { return orthonormalRows(torch.Product(basis, rows).MatMul(rows)) })
	}
	_, axes := eigen(torch.Product(basis, rows))
	return axes.Narrow(0, 0, dims).MatMul(basis)
}

// eigen returns the eigenvalues, highest first, and the eigenvectors, as rows, of the covariance of
// centred columns.
func eigen(columns torch.Tensor) (variances, axes torch.Tensor) {
	covariance := torch.Product(columns, columns).To(torch.Float64).Div(columns.Size(1))
	ascending := torch.CallAll("aten::linalg_eigh", covariance)
	descend := func(t torch.Tensor) torch.Tensor { return torch.Call("aten::flip", t, []int{0}).To(torch.Float32) }
	return descend(ascending[0]), descend(ascending[1].T())
}

func orthonormalRows(rows torch.Tensor) torch.Tensor {
	return torch.Call("aten::linalg_qr", rows.T()).T().Contiguous()
}
