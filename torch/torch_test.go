package torch_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

func noise(seed uint64, rows, cols int) torch.Tensor {
	return torch.From(testenv.Noise(seed, rows*cols), rows, cols)
}

func distance(want, got torch.Tensor) float64 {
	return testenv.RelativeError(torch.Values[float32](want), torch.Values[float32](got))
}

func TestOperatorsTakeNumbersAndDefaults(t *testing.T) {
	tensors.Run(t, func() {
		x := torch.From([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
		assert.Equal(t, []float32{3, 9, 5, 11, 7, 13}, torch.Values[float32](x.Mul(2).Add(1.0).T()))
		assert.InDelta(t, 21, x.Sum().Item(), 0)
		assert.Equal(t, []int{4, 3}, torch.Cat(0, x, x).Shape())
		assert.Equal(t, []int{3, 6}, torch.Values[int](x.IndexSelect(1, torch.From([]int{2}))))
	})
}

func TestMistakesBecomeErrors(t *testing.T) {
	for want, work := range map[string]func(){
		"must match":        func() { torch.Zeros(2).Add(torch.Zeros(3)) },
		"aten::nothing":     func() { torch.Call("aten::nothing") },
		"too few arguments": func() { torch.Call("aten::matmul", torch.Zeros(2)) },
		"do not make":       func() { torch.From([]float32{1}, 2, 2) },
		"outside its scope": func() {
			var escaped torch.Tensor
			torch.Scoped(func() { escaped = torch.Zeros(1) })
			escaped.Abs()
		},
	} {
		require.ErrorContains(t, tensors.Runtime(t).Run(func() error { work(); return nil }), want)
	}
}

func TestComputeKeepsOnlyItsResult(t *testing.T) {
	tensors.Run(t, func() {
		result := torch.Compute(func() torch.Tensor { return torch.Zeros(1).Add(1).Add(1) })
		assert.Equal(t, 1, torch.Live())
		assert.InDelta(t, 2, torch.Compute(func() torch.Tensor { return result }).Item(), 0)
	})
}

func TestProductGivesBothGradients(t *testing.T) {
	tensors.Run(t, func() {
		torch.WithGrad(func() {
			inputs := []torch.Tensor{noise(1, 5, 7).RequireGrad(), noise(2, 3, 7).RequireGrad()}
			want := torch.Gradients(inputs[0].MatMul(inputs[1].T()).Sigmoid().Sum(), inputs)
			got := torch.Gradients(torch.Product(inputs[0], inputs[1]).Sigmoid().Sum(), inputs)
			assert.Less(t, distance(want[0], got[0]), 1e-5)
			assert.Less(t, distance(want[1], got[1]), 1e-5)
		})
	})
}

func TestEachStartsOneWorkerForEachDevice(t *testing.T) {
	runtime, err := torch.NewRuntime(torch.Config{Device: "cpu:0,cpu:1,cpu:2"})
	require.NoError(t, err)
	var weights torch.PerDevice[torch.Device]
	var together sync.WaitGroup
	together.Add(3)
	seen := make([]torch.Device, 3)
	require.NoError(t, runtime.Each(context.Background(), 3, func(i int) error {
		together.Done()
		together.Wait()
		seen[i] = weights.Get(torch.CurrentDevice)
		return nil
	}))
	assert.ElementsMatch(t, []torch.Device{"cpu:0", "cpu:1", "cpu:2"}, seen)
}

func TestAMissingGPUNamesTheFix(t *testing.T) {
	_, err := torch.NewRuntime(torch.Config{Device: "cuda:99"})
	require.ErrorContains(t, err, "scripts/build --cuda")
}
