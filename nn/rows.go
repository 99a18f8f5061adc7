package nn

import "soundbite/torch"

// Gather returns the listed rows of x.
func Gather(x torch.Tensor, rows []int) torch.Tensor { return x.IndexSelect(0, torch.From(rows)) }

// LeadingRows returns the first wanted[i] rows of each sequence of x, which has lengths[i].
func LeadingRows(x torch.Tensor, lengths, wanted []int) torch.Tensor {
	var rows []int
	first := 0
	for i, count := range wanted {
		for row := range count {
			rows = append(rows, first+row)
		}
		first += lengths[i]
	}
	return Gather(x, rows)
}

// Means returns the mean of each group of the listed rows of x, which are so many a group. It is one
// operator, however many groups there are.
func Means(x torch.Tensor, rows, counts []int) torch.Tensor {
	const mean = 1
	starts := make([]int, len(counts))
	for i := 1; i < len(counts); i++ {
		starts[i] = starts[i-1] + counts[i-1]
	}
	return torch.Compute(func() torch.Tensor {
		return torch.Call("aten::embedding_bag", x, torch.From(rows), torch.From(starts), false, mean)
	})
}

// Repeat undoes a pooling: it returns row i of x counts[i] times.
func Repeat(x torch.Tensor, counts []int) torch.Tensor {
	var rows []int
	for row, count := range counts {
		for range count {
			rows = append(rows, row)
		}
	}
	return Gather(x, rows)
}
