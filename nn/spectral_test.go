package nn

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/torch"
)

// The widths and lengths lie on both sides of whole vectors, panels and blocks.
func TestLongKernelsMatchLibtorchInBothForms(t *testing.T) {
	run(t, torch.Full, func(frozen func(uint64, ...int) Parameter) {
		for _, shape := range [][]int{{1, 1, 8}, {64, 32, 48}, {150, 37, 17}, {7, 70, 29}} {
			c := Conv1d{Weight: frozen(1, shape...), Bias: frozen(2, shape[0]), Kernel: shape[2]}
			lengths := []int{c.Kernel, blockFrames, blockFrames + 1, 400}
			var inputs, outputs []torch.Tensor
			for i, length := range lengths {
				inputs = append(inputs, noise(uint64(3+i), length, shape[1]))
				outputs = append(outputs, torch.Call("aten::conv1d", inputs[i].T(), c.Weight.Tensor(), c.Bias.Tensor()).T())
			}
			x, want := torch.Cat(0, inputs...), torch.Cat(0, outputs...)
			assert.Less(t, distance(want, c.Forward(x, lengths...)), 2e-6, shape)
			assert.Less(t, distance(want, c.inBlocksByProducts(x, lengths)), 2e-6, shape)
		}
	})
}
