package rnn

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

// table returns [steps, width]. Zeros fill up a clip's last step.
func (s *sequences) table() torch.Tensor {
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
	steps []netStep
	// clips holds each fold's clips, the longest first, and lasts the row of each one's last step.
	clips, lasts [][]int
	// sources holds each fold's rows as places in the table of the sequences.
	sources [][]int
}

// paddingRow fills up the lists of a netBatch, so that they are equally long for every fold.
const paddingRow = -1

// netStep is the rows of one time step. They continue the first rows of the step before.
type netStep struct{ first, rows, firstBefore int }

func (s netStep) isFirst() bool                      { return s.first == 0 }
func (s netStep) of(x torch.Tensor) torch.Tensor     { return x.Narrow(-2, s.first, s.rows) }
func (s netStep) before(x torch.Tensor) torch.Tensor { return x.Narrow(-2, s.firstBefore, s.rows) }

// pack lays out a list of clips for each fold. All lists but one may be empty.
func (s *sequences) pack(folds ...[]int) netBatch {
	var b netBatch
	var lengths []int // of the longest clip that any fold has in each place
	for _, clips := range folds {
		clips = slices.SortedStableFunc(slices.Values(clips), func(a, b int) int { return cmp.Compare(s.length(b), s.length(a)) })
		for i, clip := range clips {
			if i == len(lengths) {
				lengths = append(lengths, 0)
			}
			lengths[i] = max(lengths[i], s.length(clip))
		}
		b.clips = append(b.clips, clips)
	}
	b.steps = layOutSteps(lengths)
	padding := func(count int) []int { return slices.Repeat([]int{paddingRow}, count) }
	for fold, clips := range b.clips {
		sources, lasts := padding(b.rows()), padding(len(lengths))
		for i, clip := range clips {
			for t, step := range b.steps[:s.length(clip)] {
				sources[step.first+i], lasts[i] = s.starts[clip]+t, step.first+i
			}
		}
		b.clips[fold] = append(clips, padding(len(lengths)-len(clips))...)
		b.sources, b.lasts = append(b.sources, sources), append(b.lasts, lasts)
	}
	return b
}

// layOutSteps takes the lengths of clips, the longest first.
func layOutSteps(lengths []int) []netStep {
	steps := make([]netStep, lengths[0])
	step := netStep{rows: len(lengths)}
	for t := range steps {
		for lengths[step.rows-1] <= t {
			step.rows--
		}
		steps[t] = step
		step.first, step.firstBefore = step.first+step.rows, step.first
	}
	return steps
}

func (b netBatch) folds() int   { return len(b.clips) }
func (b netBatch) recurs() bool { return len(b.steps) > 1 }

func (b netBatch) rows() int {
	last := b.steps[len(b.steps)-1]
	return last.first + last.rows
}

// empty returns room for a value of the given width in each row.
func (b netBatch) empty(width int) torch.Tensor {
	return torch.Empty(byFold(b.folds(), b.rows(), width)...)
}

// input returns the batch's rows.
func (b netBatch) input(s *sequences) torch.Tensor {
	return pickRows(s.table(), perRow(b.sources, func(_, source int) int { return source }))
}

// later returns the rows of x in all steps but the first.
func (b netBatch) later(x torch.Tensor) torch.Tensor {
	return x.Narrow(-2, b.steps[0].rows, b.rows()-b.steps[0].rows)
}

// earlier returns the rows of x that those of later continue.
func (b netBatch) earlier(x torch.Tensor) torch.Tensor {
	parts := make([]torch.Tensor, len(b.steps)-1)
	for t := range parts {
		parts[t] = b.steps[t+1].before(x)
	}
	return torch.Cat(-2, parts...)
}

// lastSteps returns each clip's last row of x.
func (b netBatch) lastSteps(x torch.Tensor) torch.Tensor {
	return pickRows(x.Reshape(-1, x.Size(-1)), b.lastPlaces())
}

// atLastSteps is the transpose of lastSteps: it puts x in the clips' last rows, and zeros in all others.
func (b netBatch) atLastSteps(x torch.Tensor) torch.Tensor {
	width := x.Size(-1)
	rows := torch.Call("aten::index_add_", torch.Zeros(b.folds()*b.rows(), width), 0, b.lastPlaces().Reshape(-1), x.Reshape(-1, width))
	return rows.Reshape(byFold(b.folds(), b.rows(), width)...)
}

func (b netBatch) lastPlaces() torch.Tensor {
	return perRow(b.lasts, func(fold, row int) int { return fold*b.rows() + row })
}
