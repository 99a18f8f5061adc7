package transform

import (
	"context"
	"math/rand/v2"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// onFrames is what the transforms that summarise frames have in common.
type onFrames struct{}

func (onFrames) OnFrames() bool                   { return true }
func (onFrames) Learns() bool                     { return true }
func (onFrames) Columns(State, []string) []string { return nil }

// standardSample returns a sample of the training frames as z-scores, and a state with their scaler.
func standardSample(ctx context.Context, training Training, random *rand.Rand) (matrix.Dense, State, error) {
	frames, err := training.Clips.sample(ctx, random)
	if err != nil {
		return frames, nil, err
	}
	scaler := newScaler(frames)
	return scaler.apply(frames), scaler.state(), nil
}

// blockFrames returns how many frames to take at once: on the CPU, so many that they stay in a core's cache.
func blockFrames(onCPU int) int {
	if torch.CurrentDevice().IsCUDA() {
		return 1 << 14
	}
	return onCPU
}

// A span is the frames of one clip within a block.
type span struct{ clip, first, count int }

// eachBlock passes the z-scores of some clips to work in blocks of at most size frames, each in a scope of
// its own, so that a long clip needs no more working memory than a short one.
func eachBlock(clips []matrix.Dense, scaler scaler, size int, work func(frames torch.Tensor, spans []span)) {
	for clip, done := 0, 0; clip < len(clips); {
		var parts []matrix.Dense
		var spans []span
		for filled := 0; filled < size && clip < len(clips); {
			count := min(size-filled, clips[clip].Rows-done)
			parts, spans = append(parts, clips[clip].Slice(done, done+count)), append(spans, span{clip, filled, count})
			if filled, done = filled+count, done+count; done == clips[clip].Rows {
				clip, done = clip+1, 0
			}
		}
		torch.Scoped(func() { work(torch.FromMatrix(scaler.apply(matrix.Stack(parts...))), spans) })
	}
}

// rowsOf returns each row as a matrix.
func rowsOf(m matrix.Dense) []matrix.Dense {
	return lists.Map(lists.UpTo(m.Rows), func(i int) matrix.Dense { return m.Slice(i, i+1) })
}
