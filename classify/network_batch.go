package classify

import (
	"cmp"
	"slices"

	"soundbite/matrix"
	"soundbite/torch"
)

// sequences holds clips as the steps that a network reads, copied once to each device that asks.
type sequences struct {
	clips   []matrix.Dense
	perStep int // rows of a clip
	// starts holds each clip's first step among all, and then their number.
	starts   []int
	uploaded torch.PerDevice[torch.Tensor]
	store    torch.Store
}

func newSequences(kind string, clips []matrix.Dense) *sequences {
	s := &sequences{clips: clips, perStep: rowsPerStep(kind), starts: make([]int, len(clips)+1)}
	for i, clip := range clips {
		s.starts[i+1] = s.starts[i] + (clip.Rows+s.perStep-1)/s.perStep
	}
	return s
}

func (s *sequences) free() { s.store.Free() }

func (s *sequences) length(clip int) int { return s.starts[clip+1] - s.starts[clip] }

// steps returns [steps, width]. Zeros fill up a clip's last step.
func (s *sequences) steps() torch.Tensor {
	return s.uploaded.Get(func() torch.Tensor {
		count := s.starts[len(s.clips)]
		rows := torch.Zeros(count*s.perStep, s.clips[0].Cols)
		for i, clip := range s.clips {
			torch.Scoped(func() { rows.Narrow(0, s.starts[i]*s.perStep, clip.Rows).CopyFrom(torch.FromMatrix(clip)) })
		}
		return s.store.Keep(rows.Reshape(count, -1))
	})
}

// netBatch lays out one batch for each fold of a group. Its rows are every clip's first step, then
// the second step of the clips that have one, and so on, with the longest clips first. So only real
// steps are computed, except where one fold has fewer than another: those rows are padding.
type netBatch struct {
	// sizes holds the number of rows in each step, and rows their sum.
	sizes []int
	rows  int
	// sources holds each fold's rows as places among the sequences' steps, or padding.
	sources [][]int
	// lasts holds the row of each clip's last step, in the order given, then padding.
	lasts [][]int
}

const paddingRow = -1

// pack lays out a list of clips for each fold. A list may be empty.
func (s *sequences) pack(folds ...[]int) netBatch {
	var b netBatch
	for _, clips := range folds {
		var sizes []int
		for _, clip := range clips {
			for t := range s.length(clip) {
				if t == len(sizes) {
					sizes = append(sizes, 0)
				}
				if t == len(b.sizes) {
					b.sizes = append(b.sizes, 0)
				}
				sizes[t]++
				b.sizes[t] = max(b.sizes[t], sizes[t])
			}
		}
	}
	for _, size := range b.sizes {
		b.rows += size
	}
	for _, clips := range folds {
		sources, lasts := s.place(clips, b)
		b.sources, b.lasts = append(b.sources, sources), append(b.lasts, lasts)
	}
	return b
}

func (s *sequences) place(clips []int, b netBatch) (sources, lasts []int) {
	sources, lasts = slices.Repeat([]int{paddingRow}, b.rows), slices.Repeat([]int{paddingRow}, b.sizes[0])
	order := make([]int, len(clips))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(s.length(clips[j]), s.length(clips[i])) })
	for row, i := range order {
		for t := range s.length(clips[i]) {
			sources[row], lasts[i] = s.starts[clips[i]]+t, row
			row += b.sizes[t]
		}
	}
	return sources, lasts
}

// perRow returns a tensor of one value for each fold's rows, which is 0 for padding.
func perRow[T torch.Element](folds [][]int, value func(fold, entry int) T) torch.Tensor {
	rows := len(folds[0])
	values := make([]T, len(folds)*rows)
	for fold, entries := range folds {
		for i, entry := range entries {
			if entry != paddingRow {
				values[fold*rows+i] = value(fold, entry)
			}
		}
	}
	return torch.From(values, byFold(len(folds), rows, 1)...)
}

// pickRows returns the rows of a matrix that a tensor of perRow names, in its shape.
func pickRows(table, places torch.Tensor) torch.Tensor {
	shape := places.Shape()
	shape[len(shape)-1] = table.Size(-1)
	return table.IndexSelect(0, places.Reshape(-1)).Reshape(shape...)
}

// input returns the batch's rows.
func (b netBatch) input(s *sequences) torch.Tensor {
	return pickRows(s.steps(), perRow(b.sources, func(_, source int) int { return source }))
}

// lastSteps returns each clip's last row of x.
func (b netBatch) lastSteps(x torch.Tensor) torch.Tensor {
	return pickRows(x.Reshape(-1, x.Size(-1)), perRow(b.lasts, func(fold, row int) int { return fold*b.rows + row }))
}

// realRows returns 1 for each of the folds' rows, and 0 for padding.
func realRows(folds [][]int) torch.Tensor {
	return perRow(folds, func(_, _ int) float32 { return 1 })
}
