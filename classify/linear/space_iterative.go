package linear

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"soundbite/torch"
)

// maxRank is how many of the features' main directions precondition the steps.
const maxRank = 1024

// iterativeSpace is for when both examples and features are too many to factor. It steps by conjugate
// gradients. Correlated features would make those take a thousand iterations, so the directions in
// which the features vary most are first scaled down to the rest.
type iterativeSpace struct {
	weightSpace
	// directions, one a row, and their variances estimate the largest eigenpairs of XᵀX.
	directions, variances torch.Tensor
}

func newIterativeSpace(w weightSpace) *iterativeSpace {
	directions, variances := w.x.mainDirections(min(maxRank, 1+min(w.x.rows, w.x.width)/8))
	return &iterativeSpace{w, directions, variances}
}

// mainDirections returns the eigenpairs of Nyström's approximation of XᵀX, from fixed random probes.
func (x *design) mainDirections(rank int) (directions, variances torch.Tensor) {
	random := rand.New(rand.NewPCG(0, 0))
	values := make([]float32, rank*x.width)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	root := torch.Compute(func() torch.Tensor {
		probes := torch.From(values, rank, x.width)
		images := x.combine(x.score(probes, torch.Float32), torch.Float32)
		whitening, _ := whiten(torch.Product(images, probes).To(torch.Float64))
		return torch.Product(whitening.To(torch.Float32).Contiguous(), images.T()).To(torch.Float64)
	})
	defer root.Free()
	whitening, variances := whiten(root.MatMul(root.T()))
	return whitening.MatMul(root), variances
}

// whiten returns the eigenvectors of a symmetric matrix as rows, each divided by the root of its
// eigenvalue, and the eigenvalues in rising order. It leaves out those that are lost in rounding.
func whiten(square torch.Tensor) (rows, eigenvalues torch.Tensor) {
	const resolution = 1e-6
	pairs := torch.CallAll("aten::linalg_eigh", square)
	values, lost := torch.Values[float64](pairs[0]), 0
	for lost < len(values)-1 && values[lost] <= resolution*values[len(values)-1] {
		lost++
	}
	eigenvalues = pairs[0].Narrow(0, lost, len(values)-lost)
	return pairs[1].T().Narrow(0, lost, len(values)-lost).Div(eigenvalues.Sqrt().Unsqueeze(1)), eigenvalues
}

func (s *iterativeSpace) pull(duals torch.Tensor) torch.Tensor {
	return s.x.combine(duals, torch.Float64)
}

func (s *iterativeSpace) solve(w torch.Tensor, counts []float64, curvature float64) torch.Tensor {
	rows, counts := nonZero(counts)
	if len(rows) == 0 {
		return w
	}
	x, scales := s.x, torch.From(counts).Mul(curvature)
	if len(rows) < x.rows {
		x = x.take(rows)
	}
	gains := s.variances.Mul(curvature * floats.Sum(counts) / float64(s.x.rows)).Add(1)
	cuts := gains.Select(0, 0).Div(gains).Sub(1)
	return conjugateGradients(w,
		func(v torch.Tensor) torch.Tensor {
			return v.Add(x.combine(x.score(v, torch.Float64).Mul(scales), torch.Float32))
		},
		func(v torch.Tensor) torch.Tensor {
			return v.Add(v.MatMul(s.directions.T()).Mul(cuts).MatMul(s.directions))
		})
}

// conjugateGradients solves times(solution) = wanted, for each row. Both functions are positive
// definite, and ease is roughly the inverse of times.
func conjugateGradients(wanted torch.Tensor, times, ease func(torch.Tensor) torch.Tensor) torch.Tensor {
	const tolerance, maxIterations, tiny = 1e-6, 1000, 1e-300
	dots := func(a, b torch.Tensor) torch.Tensor { return a.Mul(b).Sum(1).Unsqueeze(1).ClampMin(tiny) }
	solution, residual, direction := wanted.Mul(0), wanted.Clone(), ease(wanted)
	size := dots(residual, direction)
	enough := tolerance * tolerance * size.Sum().Item()
	for i := 0; size.Sum().Item() > enough; i++ {
		if i == maxIterations {
			torch.Abort(errStepLimit)
		}
		torch.Scoped(func() {
			image := times(direction)
			length := size.Div(dots(direction, image))
			solution.AddInPlace(direction.Mul(length))
			eased := ease(residual.SubInPlace(image.Mul(length)))
			after := dots(residual, eased)
			direction.MulInPlace(after.Div(size)).AddInPlace(eased)
			size.CopyFrom(after)
		})
	}
	return solution
}
