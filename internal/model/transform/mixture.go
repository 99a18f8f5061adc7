package transform

import (
	"context"

	"soundbite/torch"
)

const (
	emSteps = 12
	// varianceFloor, in units of the standardised input, keeps a component from collapsing on silence.
	varianceFloor = 1e-2
	// leastPosterior keeps denormal numbers, which are slow, out of the products.
	leastPosterior = 1e-8
	// leastMass, in frames, keeps a component that lost all its frames finite.
	leastMass = 1e-3
)

// A mixture is a weighted sum of Gaussians with diagonal covariances. Each has a row of every tensor.
type mixture struct {
	weights, centres, variances torch.Tensor
}

// fitMixture runs expectation-maximisation on centred frames in random order, starting with a
// component on each of the first ones.
func fitMixture(ctx context.Context, frames torch.Tensor, components int) (mixture, error) {
	count := frames.Size(0)
	m := mixture{
		weights:   torch.Zeros(components, 1).Add(1 / float64(components)),
		centres:   frames.Narrow(0, 0, components),
		variances: torch.Zeros(components, 1).Add(frames.Square().Mean(0)).Add(varianceFloor),
	}
	expanded, block := powers(frames), blockFrames(fisherBlock)
	for step := 0; step < emSteps && ctx.Err() == nil; step++ {
		scorer := m.scorer()
		sums := torch.Zeros(scorer.Shape()...)
		for first := 0; first < count; first += block {
			torch.Scoped(func() {
				some := expanded.Narrow(0, first, min(block, count-first))
				sums.AddInPlace(posteriors(scorer, some).MatMul(some))
			})
		}
		m = maximise(sums)
	}
	return m, ctx.Err()
}

// powers returns (1, x, x²) for each frame x. Log-densities are linear in these, and all that a
// mixture needs to know of frames is their weighted sums, so each is one product.
func powers(frames torch.Tensor) torch.Tensor {
	return torch.Cat(1, torch.Zeros(frames.Size(0), 1).Add(1), frames, frames.Square())
}

// split separates sums of powers into those of 1, x and x².
func split(sums torch.Tensor) (mass, first, second torch.Tensor) {
	dims := sums.Size(-1) / 2
	return sums.Narrow(-1, 0, 1), sums.Narrow(-1, 1, dims), sums.Narrow(-1, 1+dims, dims)
}

// scorer returns the coefficients of the powers in each component's weighted log-density, less a
// constant that all share.
func (m mixture) scorer() torch.Tensor {
	linear := m.centres.Div(m.variances)
	constant := m.weights.Log().Sub(linear.Mul(m.centres).Add(m.variances.Log()).Sum(1).Unsqueeze(1).Div(2))
	return torch.Cat(1, constant, linear, torch.Call("aten::reciprocal", m.variances).Mul(-0.5))
}

// posteriors returns each component's probability of each frame, as [components, frames].
func posteriors(scorer, powers torch.Tensor) torch.Tensor {
	return torch.Call("aten::threshold_", powers.MatMul(scorer.T()).Softmax(1), leastPosterior, 0.0).T()
}

func maximise(sums torch.Tensor) mixture {
	mass, first, second := split(sums)
	mass = mass.ClampMin(leastMass)
	centres := first.Div(mass)
	return mixture{mass.Div(mass.Sum()), centres, second.Div(mass).Sub(centres.Square()).ClampMin(varianceFloor)}
}
