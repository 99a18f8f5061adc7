package transformer

import (
	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

// A pass holds at most so many rows, unless one window has more. On the CPU that repays reading the
// weights, and keeps temporaries small enough for the allocator to reuse.
const (
	cpuPassRows = 2000
	gpuPassRows = 16000
)

// Window is a stretch of a clip that the network sees at once.
type Window struct {
	Samples []float32
	// Rows is the number of frames that the network computes.
	Rows int
	// The Kept frames after the first Skipped are the clip's, from its frame First on.
	Skipped, Kept, First int

	clip int
}

// Pass is windows that go through the network together, as one matrix of all their rows.
type Pass []Window

// Lengths returns the number of rows of each window.
func (p Pass) Lengths() []int {
	return lists.Map(p, func(window Window) int { return window.Rows })
}

// intoPasses groups windows in order.
func intoPasses(windows []Window, halvings int) (passes []Pass) {
	rows, longest := 0, 0
	for _, window := range windows {
		rows, longest = rows+window.Rows, max(longest, window.Rows)
		if len(passes) == 0 || tooLarge(rows<<halvings, longest*(len(passes[len(passes)-1])+1)<<halvings) {
			passes, rows, longest = append(passes, nil), window.Rows, window.Rows
		}
		passes[len(passes)-1] = append(passes[len(passes)-1], window)
	}
	return passes
}

// tooLarge counts padded rows on a GPU, where attention pads every window to the longest.
func tooLarge(rows, paddedRows int) bool {
	if torch.CurrentDevice().IsCUDA() {
		return paddedRows > gpuPassRows
	}
	return rows > cpuPassRows
}

// emit hands out each window's kept rows of x.
func (p Pass) emit(tap string, x torch.Tensor, emit func(encoder.Piece)) {
	row := 0
	for _, window := range p {
		frames := x.Narrow(0, row+window.Skipped, window.Kept)
		emit(encoder.Piece{Clip: window.clip, Tap: tap, First: window.First, Frames: frames})
		frames.Free()
		row += window.Rows
	}
}
