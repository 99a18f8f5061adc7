package transform

import (
	"context"
	"math/rand/v2"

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

// eachBlock passes a clip's z-scores to work in blocks of at most size frames, each in a scope of
// its own, so that a long clip needs no more working memory than a short one.
func eachBlock(clip matrix.Dense, scaler scaler, size int, work func(frames torch.Tensor)) {
	for first := 0; first < clip.Rows; first += size {
		torch.Scoped(func() { work(torch.FromMatrix(scaler.apply(clip.Slice(first, min(first+size, clip.Rows))))) })
	}
}
