package tensors_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

func TestPretendGPUsRefuseWhatCUDAWould(t *testing.T) {
	tensors.PretendGPU(t, 1)
	t.Setenv("SOUNDBITE_PRETEND_GPUS", "2")
	on := func(device torch.Device, x torch.Tensor) torch.Tensor {
		return torch.Call("aten::to.device", x, device, x.DType())
	}
	for want, work := range map[string]func(x torch.Tensor){
		"on cuda:0 and on cpu":    func(x torch.Tensor) { x.T().Add(on(torch.CPU, x)) },
		"on cuda:0 and on cuda:1": func(x torch.Tensor) { torch.Cat(0, x, on("cuda:1", x)) },
		"runs only on the CPU":    func(x torch.Tensor) { torch.Call("mkldnn::_reorder_linear_weight", x) },
		"takes no integers":       func(x torch.Tensor) { x.To(torch.Int64).MatMul(x.To(torch.Int64)) },
		"out of device memory":    func(torch.Tensor) { torch.Zeros(1 << 18) },
	} {
		assert.ErrorContains(t, tensors.Runtime(t).Run(func() error {
			work(torch.From([]float32{1, 2, 3, 4}, 2, 2))
			return nil
		}), want)
	}
}

func TestPretendGPUsCountWorkAndMemory(t *testing.T) {
	count := tensors.PretendGPU(t, 1)
	tensors.Run(t, func() {
		device := torch.CurrentDevice()
		view := torch.Compute(func() torch.Tensor { return torch.Zeros(4, 256).Narrow(0, 1, 2) })
		assert.Equal(t, 1<<20-4096, device.FreeMemory(), "a view holds all of its tensor's memory")
		torch.Scoped(func() {
			for _, x := range []torch.Tensor{view, view, view.Select(0, 0)} {
				torch.Call("aten::fft_rfft", x)
			}
			assert.Equal(t, 512.0, view.Add(1).Sum().Item())
		})
		view.Free()
		assert.Equal(t, 1<<20, device.FreeMemory())
	})
	assert.Equal(t, tensors.Work{Kernels: 6, BlockingReads: 1, FFTPlans: 2}, count())
}
