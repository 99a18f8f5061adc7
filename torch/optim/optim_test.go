package optim

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

// Each optimiser takes two steps from zero, at rates of 1 and 0.5, with one gradient. That is
// transposed in memory, which the fused operators would not notice.
func TestTwoSteps(t *testing.T) {
	for name, c := range map[string]struct {
		create func([]torch.Tensor) Optimiser
		want   []float32
	}{
		"plain":    {func(p []torch.Tensor) Optimiser { return SGD(p, 0) }, []float32{-1.5, 3, -6, 0}},
		"momentum": {func(p []torch.Tensor) Optimiser { return SGD(p, 0.5) }, []float32{-1.75, 3.5, -7, 0}},
		"adam":     {func(p []torch.Tensor) Optimiser { return Adam(p) }, []float32{-1.5, 1.5, -1.5, 0}},
	} {
		tensors.Run(t, func() {
			parameter, gradient := torch.Zeros(2, 2).RequireGrad(), torch.From([]float32{1, 4, -2, 0}, 2, 2).T()
			optimiser := c.create([]torch.Tensor{parameter})
			optimiser.Step([]torch.Tensor{gradient}, 1)
			optimiser.Step([]torch.Tensor{gradient}, 0.5)
			assert.InDeltaSlice(t, c.want, torch.Values[float32](parameter), 1e-5, name)
		})
	}
}
