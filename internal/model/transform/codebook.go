package transform

import (
	"fmt"

	"soundbite/matrix"
	"soundbite/torch"
)

// A codebook finds the nearest word in one group of columns. The nearest word w to x has the highest
// x·w - |w|²/2, which is the product of (x, 1) with (w, -|w|²/2).
type codebook struct {
	columns torch.Tensor
	weights torch.Tensor // [distinct words, columns+1]
	words   []int        // the word of each row of weights
}

// newCodebook keeps the first of equal words, such as unvoiced frames give, so that rounding cannot
// choose between them.
func newCodebook(store *torch.Store, words matrix.Dense, columns []int) codebook {
	words = pickColumns(words, columns)
	var distinct []int
	known := map[string]bool{}
	for i := range words.Rows {
		if key := fmt.Sprintf("%b", words.Row(i)); !known[key] {
			known[key], distinct = true, append(distinct, i)
		}
	}
	w := torch.FromMatrix(words).IndexSelect(0, torch.From(distinct))
	weights := torch.Cat(1, w, w.Square().Sum(1).Mul(-0.5).Unsqueeze(1))
	return codebook{columns: store.Keep(torch.From(columns)), weights: store.Keep(weights), words: distinct}
}

// nearest returns the row of weights that is nearest to each frame.
func (c codebook) nearest(frames torch.Tensor) torch.Tensor {
	return torch.Compute(func() torch.Tensor {
		x := torch.Call("aten::constant_pad_nd", frames.IndexSelect(1, c.columns), []int{0, 1}, 1.0)
		return highestRows(c.weights.MatMul(x.T()))
	})
}

// highestRows returns the row of each column's maximum. On the CPU argmax takes one value at a time,
// whereas pooling an image whose channels come last takes a vector of them.
func highestRows(scores torch.Tensor) torch.Tensor {
	rows, columns := scores.Size(0), scores.Size(1)
	image := scores.Reshape(1, rows, 1, columns).Permute(0, 3, 1, 2)
	return torch.CallAll("aten::max_pool2d_with_indices", image, []int{rows, 1})[1]
}
