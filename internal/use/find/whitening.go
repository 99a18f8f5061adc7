package find

import (
	"context"
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	// shrinkage is added to the variance of every direction, in units of one feature's. It keeps those in which the
	// recordings hardly vary from taking over.
	shrinkage = 2
	// The statistics come from so many values at most, spread over all the recordings.
	maxMeasured = 1 << 24
)

// whitening turns features into those that have about no mean and no correlations in the recordings.
// Its tensors belong to the scope in which it was made.
type whitening struct{ mean, transform torch.Tensor }

func newWhitening(ctx context.Context, heard encoded) (whitening, error) {
	first, err := heard.load(0)
	if err != nil {
		return whitening{}, err
	}
	count := min(len(heard.windows), max(1, maxMeasured/len(first.Data)))
	sample := make([]matrix.Dense, count)
	for i := range sample {
		sample[i], err = heard.load(i * len(heard.windows) / count)
		if err != nil {
			return whitening{}, err
		}
	}
	mean, scale := matrix.Measure(sample...).Standard()
	w := whitening{mean: torch.From(mean, len(mean))}
	w.transform = torch.Compute(func() torch.Tensor {
		scales := torch.From(scale, len(scale))
		correlations, rows := torch.Zeros(len(mean), len(mean)), 0
		for some := range slices.Chunk(sample, 64) {
			torch.Scoped(func() {
				standard := torch.FromMatrix(matrix.Stack(some...)).Sub(w.mean).MulInPlace(scales)
				torch.Call("aten::addmm_", correlations, standard.T(), standard)
				rows += standard.Size(0)
			})
		}
		torch.Call("aten::diagonal", correlations.MulInPlace(1/float64(rows))).AddInPlace(shrinkage)
		root := torch.Call("aten::linalg_cholesky", correlations)
		return torch.Call("aten::linalg_solve_triangular", root, torch.Call("aten::diag", scales), false).T()
	})
	return w, ctx.Err()
}

// apply returns each row whitened.
func (w whitening) apply(rows matrix.Dense) (whitened [][]float64) {
	var values []float64
	torch.Scoped(func() { values = torch.Values[float64](torch.FromMatrix(rows).Sub(w.mean).MatMul(w.transform)) })
	return lists.Map(lists.UpTo(rows.Rows), func(i int) []float64 { return values[i*rows.Cols : (i+1)*rows.Cols] })
}
