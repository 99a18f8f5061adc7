package linear

import (
	"math"
	"slices"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// The ways to scale each feature on a fit's own rows.
const (
	scaleStandard = "standard" // to unit variance
	scaleRange    = "range"    // to a range of one
	scaleNone     = "none"
)

// blockWidth keeps a block of a few hundred rows in cache while it is scaled.
const blockWidth = 512

// design is the matrix X of a linear fit: one scaled example a row, and a last column that is
// constant and carries the bias. It is held as float32 blocks of columns.
type design struct {
	each        cores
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
func newDesign(each cores, vectors [][]float32, weights []float64, scale string, penalisedBias bool) (*design, featureScale) {
	x := &design{each: each, rows: len(vectors), width: len(vectors[0]) + 1}
	shares := torch.From(weights).Div(x.rows).To(torch.Float32)
	buffer := make([]float32, 0, x.rows*min(blockWidth, x.width))
	var centres, squares []torch.Tensor
	for first := 0; first < x.width-1; first += blockWidth {
		width := min(blockWidth, x.width-1-first)
		buffer = buffer[:0]
		for _, vector := range vectors {
			buffer = append(buffer, vector[first:first+width]...)
		}
		block := torch.From(buffer, x.rows, width)
		x.blocks = append(x.blocks, block)
		centres = append(centres, torch.Compute(func() torch.Tensor {
			if scale == scaleNone && penalisedBias {
				return torch.Zeros(width)
			}
			return centreColumns(block, shares)
		}))
		squares = append(squares, torch.Compute(func() torch.Tensor { return shares.MatMul(block.Mul(block)) }))
	}
	var scaling featureScale
	torch.Scoped(func() { scaling = x.scaleColumns(torch.Cat(0, centres...), torch.Cat(0, squares...), scale) })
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

// scaleColumns scales the centred blocks in place, given the mean squares of their columns, and sets the power.
func (x *design) scaleColumns(centres, squares torch.Tensor, scale string) featureScale {
	squares = squares.To(torch.Float64)
	factors := torch.Zeros(x.width - 1).Add(1)
	if scale != scaleNone {
		columns := matrix.Spread{Mean: torch.Values[float64](centres), Deviation: torch.Values[float64](squares.Sqrt())}
		spreads := columns.Deviation
		if scale == scaleRange {
			spreads = torch.Values[float64](torch.Cat(0, lists.Map(x.blocks, columnRanges)...))
		}
		factors = torch.From(inverseSpreads(spreads, columns.Varying()), 1, x.width-1)
		for i, block := range x.blocks {
			block.MulInPlace(x.columnsOf(factors, i))
		}
	}
	x.power = squares.Mul(factors).Mul(factors).Sum().Item()
	return featureScale{torch.Values[float32](centres), torch.Values[float32](factors)}
}

func columnRanges(block torch.Tensor) torch.Tensor {
	return torch.Call("aten::amax", block, []int{0}).Sub(torch.Call("aten::amin", block, []int{0}))
}

// inverseSpreads gives a constant column a factor of 0.
func inverseSpreads(spreads []float64, varying []bool) []float32 {
	factors := make([]float32, len(spreads))
	for j, spread := range spreads {
		if varying[j] && spread > classify.LeastSpread {
			factors[j] = float32(1 / spread)
		}
	}
	return factors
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
	batchRows := max(512, 1<<18/x.width)
	for some := range slices.Chunk(rows, batchRows) {
		torch.Scoped(func() { use(torch.Cat(1, x.take(some).blocks...).To(dtype), torch.From(some)) })
	}
}

// score returns weights·Xᵀ, of shape [k, rows] and of dtype, for weights of shape [k, width].
func (x *design) score(weights torch.Tensor, dtype torch.DType) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		parts := make([]torch.Tensor, len(x.blocks))
		for i := range parts {
			parts[i] = x.columnsOf(weights, i).To(torch.Float32).Contiguous()
		}
		return x.each.products(x.blocks, parts).T().Contiguous().To(dtype)
	})
}

// columnsOf returns the columns of a [k, width] matrix that belong to a block.
func (x *design) columnsOf(m torch.Tensor, block int) torch.Tensor {
	return m.Narrow(1, min(block*blockWidth, x.width-1), x.blocks[block].Size(1))
}

// combine returns amounts·X, of shape [k, width], for amounts of shape [k, rows], computed in dtype.
func (x *design) combine(amounts torch.Tensor, dtype torch.DType) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		amounts, sums := amounts.To(dtype).Contiguous(), torch.Empty(amounts.Size(0), x.width).To(dtype)
		x.each(len(x.blocks), func(i int) { x.columnsOf(sums, i).CopyFrom(rowProducts(amounts, x.blocks[i].To(dtype).T())) })
		return sums
	})
}

// span returns amounts·X as a point whose coordinates are the amounts, by float32 products.
func (x *design) span(amounts torch.Tensor) point {
	return point{amounts, x.score(x.combine(amounts, torch.Float32), torch.Float64)}
}

// moments returns the means of the features and of their squares, for each row of shares.
func (x *design) moments(shares torch.Tensor) (means, squares matrix.Dense) {
	sums := torch.Empty(shares.Size(0), x.width)
	x.each(len(x.blocks), func(i int) { x.columnsOf(sums, i).CopyFrom(torch.Product(shares, x.blocks[i].Square().T())) })
	return x.combine(shares, torch.Float32).Matrix(), sums.Matrix()
}

// gram returns X·Xᵀ in dtype.
func (x *design) gram(dtype torch.DType) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		square := torch.Zeros(x.rows, x.rows).To(dtype)
		if dtype == torch.Float32 {
			x.each.addLower(square, x.blocks, x.blocks)
			return x.each.mirror(square)
		}
		for _, block := range x.blocks {
			torch.Scoped(func() {
				block := one(block.To(dtype))
				x.each.addLower(square, block, block)
			})
		}
		return x.each.mirror(square)
	})
}

// covariance returns Xᵀ·diag(weights)·X, in the lower triangle.
func (x *design) covariance(weights []float64) torch.Tensor {
	square := torch.Zeros(x.width, x.width)
	x.addCovariance(square, lists.UpTo(x.rows), torch.From(weights), torch.Float32)
	return square
}

// addCovariance adds Xᵀ·diag(weights)·X over some rows to a lower triangle, with products in dtype.
func (x *design) addCovariance(sum torch.Tensor, rows []int, weights torch.Tensor, dtype torch.DType) {
	x.batches(rows, dtype, func(batch, index torch.Tensor) {
		// oneDNN is a hundred times slower on a slice of a transposed matrix.
		columns := batch.T().Contiguous()
		x.each.addLower(sum, one(columns.Mul(weights.IndexSelect(0, index).To(dtype))), one(columns))
	})
}
