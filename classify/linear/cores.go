package linear

import (
	"context"

	"soundbite/torch"
)

// cores runs the pieces of one computation, each in a scope of its own, and perhaps at once. Work is
// cut into pieces without regard to the number of cores, so that rounding does not depend on it.
type cores func(pieces int, work func(piece int))

func oneCore(pieces int, work func(piece int)) {
	for piece := range pieces {
		torch.Scoped(func() { work(piece) })
	}
}

// coresOf is for a worker of the runtime, which waits while others do the pieces.
func coresOf(ctx context.Context, runtime *torch.Runtime) cores {
	return func(pieces int, work func(int)) {
		err := ctx.Err()
		if err == nil && pieces > 1 && runtime.Threads() > 1 && !torch.CurrentDevice().IsCUDA() {
			err = runtime.OnCPU().EachExact(ctx, pieces, func(piece int) error { work(piece); return nil })
		} else if err == nil {
			oneCore(pieces, work)
		}
		if err != nil {
			torch.Abort(err)
		}
	}
}

// strips cuts some rows into pieces of a height that suits a core's cache, or of more on a GPU.
func (each cores) strips(rows, height int, work func(first, count int)) {
	if torch.CurrentDevice().IsCUDA() {
		height *= 16
	}
	each((rows+height-1)/height, func(piece int) { work(piece*height, min(height, rows-piece*height)) })
}

// products returns the sum of left·rightᵀ over pairs of matrices. Those on the left are the taller.
func (each cores) products(left, right []torch.Tensor) torch.Tensor {
	const height = 512
	sum := torch.Empty(left[0].Size(0), right[0].Size(0))
	each.strips(sum.Size(0), height, func(first, count int) {
		sum.Narrow(0, first, count).CopyFrom(sumProducts(left, first, count, right, sum.Size(1)))
	})
	return sum
}

// addLower adds the sum of left·rightᵀ to the lower triangle of sum. The upper one is left meaningless.
func (each cores) addLower(sum torch.Tensor, left, right []torch.Tensor) {
	size := sum.Size(0)
	each.strips(size, panelRows(size), func(first, count int) {
		first = size - first - count // the longest come first, so that the cores finish together
		sum.Narrow(0, first, count).Narrow(1, 0, first+count).AddInPlace(sumProducts(left, first, count, right, first+count))
	})
}

// mirror copies the lower triangle of a matrix over the upper one.
func (each cores) mirror(square torch.Tensor) torch.Tensor {
	each.strips(square.Size(0), panelRows(square.Size(0)), func(first, count int) {
		rows := square.Narrow(0, first, count)
		square.Narrow(0, 0, first).Narrow(1, first, count).CopyFrom(rows.Narrow(1, 0, first).Contiguous().T())
		corner := rows.Narrow(1, first, count)
		corner.CopyFrom(torch.Call("aten::tril", corner).Add(torch.Call("aten::tril", corner, -1).T()))
	})
	return square
}

// panelRows is the height of the strips of a triangle. Taller ones multiply faster, and waste more.
func panelRows(size int) int { return min(max(size/32, 128), 384) }

// sumProducts is the sum of left·rightᵀ for some rows of the left matrices and the first of the right.
func sumProducts(left []torch.Tensor, first, count int, right []torch.Tensor, columns int) torch.Tensor {
	product := func(i int) torch.Tensor {
		return rowProducts(left[i].Narrow(0, first, count), right[i].Narrow(0, 0, columns))
	}
	sum := product(0)
	for i := 1; i < len(left); i++ {
		torch.Scoped(func() { sum.AddInPlace(product(i)) })
	}
	return sum
}

// rowProducts returns left·rightᵀ for either type of float.
func rowProducts(left, right torch.Tensor) torch.Tensor {
	if left.DType() == torch.Float32 {
		return torch.Product(left, right)
	}
	return left.MatMul(right.T())
}

func one(t torch.Tensor) []torch.Tensor { return []torch.Tensor{t} }

// invert replaces a positive definite matrix by its inverse, sweeping one block of pivots at a time.
// Unlike LAPACK, that needs no second matrix, and runs at the rate of the products.
func (each cores) invert(square torch.Tensor) {
	size := square.Size(0)
	// Wider blocks multiply faster, and add more work beside the sweep itself.
	block := min(max(size/12, 128), 384)
	for first := 0; first < size; first += block {
		torch.Scoped(func() {
			count := min(block, size-first)
			left, below := square.Narrow(0, first, count).Narrow(1, 0, first), square.Narrow(0, first, size-first).Narrow(1, first, count)
			pivots := below.Narrow(0, 0, count)
			identity := torch.Call("aten::diag", torch.Zeros(count).Add(1)).To(torch.Float64)
			root := torch.Call("aten::linalg_solve_triangular", cholesky(pivots.To(torch.Float64)), identity, false).To(torch.Float32).Contiguous()
			half := each.products(one(torch.Cat(0, left.T(), below)), one(root))
			each.addLower(square, one(half.Mul(-1)), one(half))
			swept := each.products(one(half), one(root.T().Contiguous()))
			left.CopyFrom(swept.Narrow(0, 0, first).T())
			below.CopyFrom(swept.Narrow(0, first, size-first))
			pivots.CopyFrom(root.T().MatMul(root).Mul(-1))
		})
	}
	each.mirror(square).MulInPlace(-1)
}
