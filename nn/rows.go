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
