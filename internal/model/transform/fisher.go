package transform

import (
	"context"
	"math/rand/v2"

	"soundbite/expr"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

const fisherBlock = 1024

// fisher gives Fisher vectors: frames are standardised and reduced by PCA, and a clip is the gradient
// of their mean log-likelihood under a diagonal Gaussian mixture (Sánchez et al., 2013).
type fisher struct {
	onFrames
	components, dims int
}

func parseFisher(e expr.Expr) (Transform, error) {
	f := fisher{components: 64, dims: 64}
	err := bind(e, "components", map[string]expr.Setting{
		"components": expr.Number(&f.components, 1, 1024),
		"dims":       expr.Number(&f.dims, 1, 512),
	})
	return f, err
}

func (f fisher) Fit(ctx context.Context, runtime *torch.Runtime, training Training) (State, error) {
	random := rand.New(rand.NewPCG(training.Seed, 0))
	sample, state, err := standardSample(ctx, training, random)
	if err != nil {
		return nil, err
	}
	err = runtime.EachExact(ctx, 1, func(int) error {
		frames := torch.FromMatrix(sample)
		axes := PrincipalAxes(frames, min(f.dims, sample.Cols, sample.Rows), random)
		m, err := fitMixture(ctx, torch.Product(frames, axes), min(f.components, sample.Rows))
		state["axes"], state["weights"] = axes.Matrix(), m.weights.Matrix()
		state["centres"], state["variances"] = m.centres.Matrix(), m.variances.Matrix()
		return err
	})
	return state, err
}

// A fisherEncoder is a fitted state on one device.
type fisherEncoder struct {
	scaler  scaler
	axes    torch.Tensor
	mixture mixture
	scorer  torch.Tensor
}

func (f fisher) Apply(ctx context.Context, runtime *torch.Runtime, state State, clips Clips) ([]matrix.Dense, error) {
	r := stateReader{state: state}
	scaler := readScaler(&r)
	axes := r.matrix("axes", anySize, scaler.width())
	centres := r.matrix("centres", anySize, axes.Rows)
	weights, variances := r.positive("weights", centres.Rows, 1), r.positive("variances", centres.Rows, axes.Rows)
	if r.require("centres", centres.Rows <= f.components && centres.Cols <= f.dims); r.err != nil {
		return nil, r.err
	}
	return convertOnDevice(ctx, runtime, clips, scaler.width(), 2*len(centres.Data), func(store *torch.Store) conversion {
		keep := func(m matrix.Dense) torch.Tensor { return store.Keep(torch.FromMatrix(m)) }
		m := mixture{keep(weights), keep(centres), keep(variances)}
		return fisherEncoder{scaler, keep(axes), m, store.Keep(m.scorer())}.encode
	})
}

// encode returns for each clip the gradients by the centres, then by the deviations, each a component at a time.
func (e fisherEncoder) encode(clips []matrix.Dense) []matrix.Dense {
	m := e.mixture
	sums := torch.Zeros(len(clips), e.scorer.Size(0), e.scorer.Size(1))
	eachBlock(clips, e.scaler, blockFrames(fisherBlock), func(frames torch.Tensor, spans []span) {
		expanded := powers(frames.MatMul(e.axes.T()))
		weights := posteriors(e.scorer, expanded)
		for _, s := range spans {
			torch.Call("aten::addmm_", sums.Select(0, s.clip), weights.Narrow(1, s.first, s.count), expanded.Narrow(0, s.first, s.count))
		}
	})
	frames := torch.From(lists.Map(clips, func(clip matrix.Dense) float32 { return float32(clip.Rows) }), len(clips), 1, 1)
	mass, first, second := split(sums.Div(frames))
	shift := first.Sub(m.centres.Mul(mass))
	spread := second.Sub(m.centres.Mul(first.Add(shift)))
	byCentre := shift.Div(m.variances.Mul(m.weights).Sqrt())
	byDeviation := spread.Div(m.variances).Sub(mass).Div(m.weights.Mul(2).Sqrt())
	return rowsOf(torch.Cat(1, byCentre, byDeviation).Reshape(len(clips), -1).Matrix())
}
