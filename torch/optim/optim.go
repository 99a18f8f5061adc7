// Package optim holds the optimisers. Each takes one fused step over all parameters, with the
// arithmetic of its namesake in torch.optim, and keeps its state in the scope that made it.
package optim

import (
	"slices"

	"soundbite/internal/plumbing/lists"
	"soundbite/torch"
)

// Optimiser changes parameters in place. Step takes a gradient of the same shape for each
// parameter, in order, and is called with autograd off.
type Optimiser interface {
	Step(gradients []torch.Tensor, rate float64)
}

// Resumable is an Optimiser whose State can be read and written, to go on from a checkpoint.
type Resumable interface {
	Optimiser
	State() []torch.Tensor
}

type sgd struct {
	parameters, velocities []torch.Tensor
	momentum               float64
}

// SGD returns stochastic gradient descent, with momentum unless that is 0.
func SGD(parameters []torch.Tensor, momentum float64) Optimiser {
	o := &sgd{parameters: parameters, momentum: momentum}
	if momentum != 0 {
		o.velocities = zerosLike(parameters)
	}
	return o
}

func (o *sgd) Step(gradients []torch.Tensor, rate float64) {
	const weightDecay, dampening, nesterov, maximise, firstStep = 0.0, 0.0, false, false, false
	torch.CallAll("aten::_fused_sgd_", o.parameters, contiguous(gradients), o.velocities,
		weightDecay, o.momentum, rate, dampening, nesterov, maximise, firstStep)
}

type adam struct {
	parameters, means, squares []torch.Tensor
	steps                      torch.Tensor
}

// Adam returns the optimiser of Kingma and Ba, with their constants.
func Adam(parameters []torch.Tensor) Resumable {
	return &adam{parameters, zerosLike(parameters), zerosLike(parameters), torch.Zeros(1)}
}

func (o *adam) State() []torch.Tensor {
	return slices.Concat(o.means, o.squares, []torch.Tensor{o.steps})
}

func (o *adam) Step(gradients []torch.Tensor, rate float64) {
	const beta1, beta2, weightDecay, epsilon, amsgrad, maximise = 0.9, 0.999, 0.0, 1e-8, false, false
	o.steps.AddInPlace(1)
	torch.CallAll("aten::_fused_adam_", o.parameters, contiguous(gradients), o.means, o.squares, []torch.Tensor{},
		lists.Map(o.parameters, func(torch.Tensor) torch.Tensor { return o.steps }),
		rate, beta1, beta2, weightDecay, epsilon, amsgrad, maximise)
}

func zerosLike(tensors []torch.Tensor) []torch.Tensor {
	return lists.Map(tensors, func(t torch.Tensor) torch.Tensor { return torch.Zeros(t.Shape()...) })
}

// contiguous is needed because the fused steps read memory in order, whatever the strides.
func contiguous(tensors []torch.Tensor) []torch.Tensor {
	return lists.Map(tensors, torch.Tensor.Contiguous)
}
