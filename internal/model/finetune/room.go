package finetune

import (
	"errors"
	"fmt"

	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

// maxFrames bounds the frames that go through the top at once, unless one clip has more.
const maxFrames = 6000

// room is how many frames go through the top at once. It shrinks whenever a GPU runs out of memory.
type room struct{ frames int }

func newRoom() *room { return &room{frames: maxFrames} }

// try runs work, in a scope, on some clips that have so many frames each, and reports whether they fitted. As it
// may be cut short, work must change nothing before its last allocation.
func (r *room) try(frames []int, work func()) (fitted bool) {
	total := lists.Sum(frames)
	if len(frames) > 1 && total > r.frames {
		return false
	}
	err := torch.Try(func() error {
		torch.Scoped(work)
		return nil
	})
	switch {
	case err == nil:
		return true
	case !errors.Is(err, torch.ErrOutOfMemory):
		torch.Abort(err)
	case len(frames) == 1:
		const advice = "free the GPU, train fewer blocks, or pass --device cpu"
		torch.Abort(fmt.Errorf("one clip alone does not fit on %s (%s): %w", torch.CurrentDevice(), advice, err))
	}
	r.frames = total / 2
	return false
}

// inParts has work done on consecutive ranges of the clips, each as long as fits.
func (r *room) inParts(frames []int, work func(first, end int)) {
	for first := 0; first < len(frames); {
		end, total := first+1, frames[first]
		for end < len(frames) && total+frames[end] <= r.frames {
			total += frames[end]
			end++
		}
		if r.try(frames[first:end], func() { work(first, end) }) {
			first = end
		}
	}
}
