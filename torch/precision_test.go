package torch_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

// arithmetic passes over a missing GPU, as a dry run does.
func arithmetic(device string, precision torch.Precision) string {
	runtime, _ := torch.NewRuntime(torch.Config{Device: device, Precision: precision})
	return runtime.Arithmetic()
}

func TestArithmeticIsWhatTheProcessorUses(t *testing.T) {
	assert.Regexp(t, `^int8 up to (63|127), and (float32|bfloat16)$`, arithmetic("cpu", torch.Auto))
	assert.Equal(t, arithmetic("cpu", torch.Auto), arithmetic("cpu:0,cpu:1", torch.Int8))
	assert.Equal(t, "float32", arithmetic("cpu", torch.TF32))
	assert.Equal(t, "bfloat16", arithmetic("cpu", torch.BF16))
	assert.Empty(t, arithmetic("cuda:99", torch.Auto))
}

func TestArithmeticTellsAGPUFromTheProcessor(t *testing.T) {
	tensors.PretendGPU(t, 1)
	assert.Equal(t, "bfloat16", arithmetic("cuda", torch.Auto))
	assert.Equal(t, "bfloat16", arithmetic("cuda", torch.Int8))
	assert.Equal(t, "tf32", arithmetic("cuda", torch.TF32))
	assert.Equal(t, "bfloat16; "+arithmetic("cpu", torch.Auto), arithmetic("cpu,cuda", torch.Auto))
}

func TestTF32DoesNotReachAnotherWorker(t *testing.T) {
	worstError := func(precision torch.Precision) (worst float64) {
		runtime, err := torch.NewRuntime(torch.Config{Precision: precision, Threads: 1})
		assert.NoError(t, err)
		assert.NoError(t, runtime.Run(func() error {
			x, weight, bias := noise(1, 128, 128), noise(2, 128, 128), torch.Zeros(128)
			want := x.To(torch.Float64).MatMul(weight.To(torch.Float64).T())
			for range 50 {
				// With a bias, a GPU's product goes through cuBLASLt.
				worst = max(worst, distance(want, torch.Call("aten::linear", x, weight, bias)))
				torch.WithPrecision(precision, func() {})
			}
			return nil
		}))
		return worst
	}
	var rounded float64
	var other sync.WaitGroup
	other.Go(func() { rounded = worstError(torch.TF32) })
	exact := worstError(torch.Full)
	other.Wait()
	require.Less(t, exact, 1e-6)
	require.Less(t, rounded, 1e-3)
}
