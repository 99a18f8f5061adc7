package transform

import (
	"context"
	"math/rand/v2"

	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	voiceDims  = 100
	voiceClips = 4096
	// voiceRidge, a share of the mean variance within speakers, bounds how far a direction is stretched.
	voiceRidge = 0.03
)

// Voices prepares any pooled feature for [Cluster]. It is fitted with the training clips' speakers
// as Targets, and gives at most 100 columns in which one speaker's clips vary equally in every
// direction (within-class covariance normalisation). That shrinks whatever speakers themselves
// vary, such as their state and words, so that new clips lie apart by voice.
type Voices struct{}

func (Voices) OnFrames() bool                   { return false }
func (Voices) Learns() bool                     { return true }
func (Voices) Columns(State, []string) []string { return nil }

// Fit learns from the means of a bounded sample of the clips.
func (Voices) Fit(ctx context.Context, runtime *torch.Runtime, training Training) (State, error) {
	width, err := training.Clips.width()
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(training.Seed, 0))
	drawn := draw(random, training.Clips.Len, min(voiceClips, max(1, sampleValues/width)))
	sample := Clips{len(drawn), func(i int) (matrix.Dense, error) { return training.Clips.Load(drawn[i]) }}
	means, err := sample.convert(ctx, runtime, width, meanRow)
	if err != nil {
		return nil, err
	}
	scaler := newScaler(means...)
	state := scaler.state()
	err = runtime.EachExact(ctx, 1, func(int) error {
		rows := torch.FromMatrix(scaler.apply(matrix.Stack(means...)))
		axes := PrincipalAxes(rows, min(voiceDims, width, len(means)), random)
		state["axes"] = whitener(torch.Product(rows, axes), lists.Pick(training.Targets, drawn)).MatMul(axes).Matrix()
		return nil
	})
	return state, err
}

// whitener returns the matrix that makes the covariance of rows within a speaker the identity.
func whitener(rows torch.Tensor, speakers []float64) torch.Tensor {
	var residuals []torch.Tensor
	for _, clips := range members(speakers) {
		own := rows.IndexSelect(0, torch.From(clips))
		residuals = append(residuals, own.Sub(own.Mean(0)))
	}
	variances, axes := eigen(torch.Cat(0, residuals...).T())
	return axes.Div(variances.Add(variances.Mean().Mul(voiceRidge)).ClampMin(1e-6).Sqrt().Unsqueeze(1))
}

// Apply projects each row of each clip.
func (Voices) Apply(ctx context.Context, runtime *torch.Runtime, state State, clips Clips) ([]matrix.Dense, error) {
	r := stateReader{state: state}
	scaler := readScaler(&r)
	axes := r.matrix("axes", anySize, scaler.width())
	if r.require("axes", axes.Rows <= voiceDims); r.err != nil {
		return nil, r.err
	}
	return convertOnDevice(ctx, runtime, clips, scaler.width(), axes.Rows, func(store *torch.Store) conversion {
		axes := store.Keep(torch.FromMatrix(axes))
		return func(clips []matrix.Dense) (projected []matrix.Dense) {
			all, first := torch.FromMatrix(scaler.apply(matrix.Stack(clips...))).MatMul(axes.T()).Matrix(), 0
			for _, clip := range clips {
				projected, first = append(projected, all.Slice(first, first+clip.Rows)), first+clip.Rows
			}
			return projected
		}
	})
}
