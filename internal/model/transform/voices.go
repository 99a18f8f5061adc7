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
type Voices struct {
	// Labels are the training clips', if they have any. Classes is 0 where they are numbers.
	Labels  []float64
	Classes int
}

// LabelAxes returns, from a state of [Voices], the axes along which its output changes with the label. A training
// speaker's clips have a variance of 1 along each. The states in models of format 2 and earlier have none.
func LabelAxes(state State) matrix.Dense { return state["labels"] }

func (Voices) OnFrames() bool                   { return false }
func (Voices) Learns() bool                     { return true }
func (Voices) Columns(State, []string) []string { return nil }

// Fit learns from the means of a bounded sample of the clips.
func (v Voices) Fit(ctx context.Context, runtime *torch.Runtime, training Training) (State, error) {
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
		residuals, order := withinSpeakers(torch.Product(rows, axes), lists.Pick(training.Targets, drawn))
		whiten := whitener(residuals)
		state["axes"] = whiten.MatMul(axes).Matrix()
		if v.Labels != nil {
			state["labels"] = v.labelAxes(torch.Product(residuals, whiten), lists.Pick(drawn, order))
		}
		return nil
	})
	return state, err
}

// withinSpeakers takes each speaker's mean from the rows. It returns them speaker by speaker, with their former places.
func withinSpeakers(rows torch.Tensor, speakers []float64) (residuals torch.Tensor, order []int) {
	var each []torch.Tensor
	for _, clips := range members(speakers) {
		own := rows.IndexSelect(0, torch.From(clips))
		each, order = append(each, own.Sub(own.Mean(0))), append(order, clips...)
	}
	return torch.Cat(0, each...), order
}

// whitener returns the matrix that makes the covariance of centred rows the identity.
func whitener(residuals torch.Tensor) torch.Tensor {
	variances, axes := eigen(residuals.T())
	return axes.Div(variances.Add(variances.Mean().Mul(voiceRidge)).ClampMin(1e-6).Sqrt().Unsqueeze(1))
}

// labelAxes returns the covariance of some training clips' residuals with each class, or with the number.
func (v Voices) labelAxes(residuals torch.Tensor, clips []int) matrix.Dense {
	labels := matrix.New(max(1, v.Classes), len(clips))
	for i, label := range lists.Pick(v.Labels, clips) {
		if v.Classes == 0 {
			labels.Data[i] = float32(label)
		} else {
			labels.Row(int(label))[i] = 1
		}
	}
	axes := torch.FromMatrix(labels).MatMul(residuals)
	deviations := torch.Product(residuals, axes).Square().Mean(0).ClampMin(1e-12).Sqrt()
	return axes.Div(deviations.Unsqueeze(1)).Matrix()
}

// Apply projects each row of each clip.
func (Voices) Apply(ctx context.Context, runtime *torch.Runtime, state State, clips Clips) ([]matrix.Dense, error) {
	r := stateReader{state: state}
	scaler := readScaler(&r)
	axes := r.matrix("axes", anySize, scaler.width())
	r.require("axes", axes.Rows <= voiceDims)
	if LabelAxes(state).Rows > 0 {
		r.matrix("labels", anySize, axes.Rows)
	}
	if r.err != nil {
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
