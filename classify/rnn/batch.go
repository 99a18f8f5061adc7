package rnn

import (
	"cmp"
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/nn"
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

// batch holds some clips for each fold of a group, packed so that only real steps are computed, except
// where one fold has fewer than another: those rows are padding.
type batch struct {
	nn.Packing
	input torch.Tensor // [rows, width] for each fold
	// clips holds each fold's clips, the longest first, and lasts the row of each one's last step.
	clips, lasts [][]int
	// sources holds each fold's rows as places in the table of the sequences.
	sources [][]int
}

// paddingRow fills up the lists of a batch, so that they are equally long for every fold.
const paddingRow = -1

// pack lays out a list of clips for each fold. All lists but one may be empty.
func (s *sequences) pack(folds ...[]int) batch {
	var b batch
	places := 0
	for _, clips := range folds {
		clips = slices.SortedStableFunc(slices.Values(clips), func(a, b int) int { return cmp.Compare(s.length(b), s.length(a)) })
		for i, clip := range clips {
			b.Steps = append(b.Steps, make([]int, max(0, s.length(clip)-len(b.Steps)))...)
			for t := range s.length(clip) {
				b.Steps[t] = max(b.Steps[t], i+1)
			}
		}
		b.clips, places = append(b.clips, clips), max(places, len(clips))
	}
	padding := func(count int) []int { return slices.Repeat([]int{paddingRow}, count) }
	for fold, clips := range b.clips {
		sources, lasts := padding(lists.Sum(b.Steps)), padding(places)
		for i, clip := range clips {
			row := i
			for t := range s.length(clip) {
				sources[row], lasts[i] = s.starts[clip]+t, row
				row += b.Steps[t]
			}
		}
		b.clips[fold] = append(clips, padding(places-len(clips))...)
		b.sources, b.lasts = append(b.sources, sources), append(b.lasts, lasts)
	}
	b.input = pickRows(s.table(), perRow(b.sources, func(_, source int) int { return source }))
	return b
}

// lastSteps returns each clip's last row of x.
func (b batch) lastSteps(x torch.Tensor) torch.Tensor {
	rows := x.Size(-2)
	return pickRows(x.Reshape(-1, x.Size(-1)), perRow(b.lasts, func(fold, row int) int { return fold*rows + row }))
}
