package linear

import (
	"math"
	"slices"

	"soundbite/classify"
	"soundbite/torch"
)

// The ways to scale each feature on a fit's own rows.
const (
	scaleStandard = "standard" // to unit variance
	scaleRange    = "range"    // to a range of one
	scaleNone     = "none"
)

const (
	// blockWidth keeps a block of a few hundred rows in cache while it is scaled.
	blockWidth = 512
	// panelRows is the height of the strips in which half of a symmetric product is computed.
	panelRows = 128
)

// design is the matrix X of a linear fit: one scaled example a row, and a last column that is
// constant and carries the bias. It is held as float32 blocks of columns.
type design struct {
	blocks      []torch.Tensor
	rows, width int
	// power is the mean squared length of a row, without the constant.
	power    float64
	constant float64
}

// featureScale maps a raw vector x to (x-centre)*factor.
type featureScale struct{ centre, factor []float32 }

// newDesign scales the vectors, each counting by its weight; the weights average 1. A penalised bias
// gets LinearSVC's constant of 1, and with scaleNone the features are then left uncentred.
func newDesign(vectors [][]float32, weights []float64, scale string, penalisedBias bool) (*design, featureScale) {
	x := &design{rows: len(vectors), width: len(vectors[0]) + 1}
	var scaling featureScale
	shares := torch.From(weights).Div(x.rows).To(torch.Float32)
	buffer := make([]float32, 0, x.rows*min(blockWidth, x.width))
	for first := 0; first < x.width-1; first += blockWidth {
		width := min(blockWidth, x.width-1-first)
		buffer = buffer[:0]
		for _, vector := range vectors {
			buffer = append(buffer, vector[first:first+width]...)
		}
		block := torch.From(buffer, x.rows, width)
		x.blocks = append(x.blocks, block)
		torch.Scoped(func() {
			centre := torch.Zeros(width)
			if scale != scaleNone || !penalisedBias {
				centre = centreColumns(block, shares)
			}
			factor, power := scaleColumns(block, shares, scale)
			x.power += power
			scaling.centre = append(scaling.centre, torch.Values[float32](centre)...)
			scaling.factor = append(scaling.factor, torch.Values[float32](factor)...)
		})
	}
	if x.power == 0 {
		x.power = 1
	}
	if x.constant = math.Sqrt(x.power); penalisedBias {
		x.constant = 1
	}
	x.blocks = append(x.blocks, torch.Zeros(x.rows, 1).Add(x.constant))
	return x, scaling
}

// centreColumns subtracts the means in place. Taking off one row first makes a constant column exactly zero.
func centreColumns(block, shares torch.Tensor) torch.Tensor {
	origin := block.Select(0, 0).Clone()
	mean := shares.MatMul(block.SubInPlace(origin))
	block.SubInPlace(mean)
	return origin.Add(mean)
}

// scaleColumns scales in place, and returns the factors and the mean squared length of a row.
func scaleColumns(block, shares torch.Tensor, scale string) (factor torch.Tensor, power float64) {
	squares := shares.MatMul(block.Mul(block)).To(torch.Float64)
	spread := squares.Sqrt()
	switch scale {
	case scaleNone:
		return torch.Zeros(block.Size(1)).Add(1), squares.Sum().Item()
	case scaleRange:
		spread = torch.Call("aten::amax", block, []int{0}).Sub(torch.Call("aten::amin", block, []int{0}))
	}
	factor = torch.Call("aten::gt.Scalar", spread, classify.LeastSpread).Div(spread.ClampMin(classify.LeastSpread)).To(torch.Float32)
	block.MulInPlace(factor)
	return factor, squares.Mul(factor).Mul(factor).Sum().Item()
}

// trace estimates the sum of the squares of X, which bounds the rounding in its products.
func (x *design) trace() float64 { return float64(x.rows) * (x.power + x.constant*x.constant) }

// take copies some rows.
func (x *design) take(rows []int) *design {
	part, index := *x, torch.From(rows)
	part.rows, part.blocks = len(rows), nil
	for _, block := range x.blocks {
		part.blocks = append(part.blocks, block.IndexSelect(0, index))
	}
	return &part
}

// batches yields the listed rows of X a few at a time, with their indices, each in a scope of its own.
func (x *design) batches(rows []int, dtype torch.DType, use func(batch, index torch.Tensor)) {
	const batchRows = 512
	for some := range slices.Chunk(rows, batchRows) {
		torch.Scoped(func() { use(torch.Cat(1, x.take(some).blocks...).To(dtype), torch.From(some)) })
	}
}

// score returns weights·Xᵀ, of shape [k, rows], for weights of shape [k, width].
func (x *design) score(weights torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		weights, sum := weights.To(torch.Float32), torch.Zeros(x.rows, weights.Size(0))
		first := 0
		for _, block := range x.blocks {
			torch.Scoped(func() { sum.AddInPlace(torch.Product(block, weights.Narrow(1, first, block.Size(1)).Contiguous())) })
			first += block.Size(1)
		}
		return sum.T().To(torch.Float64)
	})
}

// combine returns amounts·X, of shape [k, width], for amounts of shape [k, rows], computed in dtype.
func (x *design) combine(amounts torch.Tensor, dtype torch.DType) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		amounts := amounts.To(dtype).Contiguous()
		parts := make([]torch.Tensor, len(x.blocks))
		for i, block := range x.blocks {
			parts[i] = torch.Compute(func() torch.Tensor { return rowProducts(amounts, block.To(dtype).T()) })
		}
		return torch.Cat(1, parts...)
	})
}

// gram returns X·Xᵀ in dtype.
func (x *design) gram(dtype torch.DType) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		lower := torch.Zeros(x.rows, x.rows).To(dtype)
		for _, block := range x.blocks {
			torch.Scoped(func() {
				block := block.To(dtype)
				addLower(lower, block, block)
			})
		}
		below := torch.Call("aten::tril", lower, -1)
		return torch.Call("aten::tril_", lower).AddInPlace(below.T())
	})
}

// addLower adds left·rightᵀ to the lower triangle of sum. The upper triangle is left meaningless.
func addLower(sum, left, right torch.Tensor) {
	for first, size := 0, sum.Size(0); first < size; first += panelRows {
		torch.Scoped(func() {
			end := min(first+panelRows, size)
			panel := rowProducts(left.Narrow(0, first, end-first), right.Narrow(0, 0, end))
			sum.Narrow(0, first, end-first).Narrow(1, 0, end).AddInPlace(panel)
		})
	}
}

// rowProducts returns left·rightᵀ for either type of float.
func rowProducts(left, right torch.Tensor) torch.Tensor {
	if left.DType() == torch.Float32 {
		return torch.Product(left, right)
	}
	return left.MatMul(right.T())
}
