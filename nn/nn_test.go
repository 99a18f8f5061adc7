package nn

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

func noise(seed uint64, shape ...int) torch.Tensor {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return torch.From(testenv.Noise(seed, count), shape...)
}

func distance(want, got torch.Tensor) float64 {
	return testenv.RelativeError(torch.Values[float32](want), torch.Values[float32](got))
}

// run does tensor work at a precision, with a source of frozen weights, which are noise.
func run(t *testing.T, precision torch.Precision, work func(frozen func(seed uint64, shape ...int) Parameter)) {
	tensors.Runtime(t)
	runtime, err := torch.NewRuntime(torch.Config{Precision: precision, Threads: 1})
	require.NoError(t, err)
	var store torch.Store
	defer store.Free()
	require.NoError(t, runtime.Run(func() error {
		work(func(seed uint64, shape ...int) Parameter {
			return Frozen("", &store, func() torch.Tensor { return noise(seed, shape...) })
		})
		return nil
	}))
}

func TestFrozenLinearMatchesMatMulAtEachPrecision(t *testing.T) {
	for precision, tolerance := range map[torch.Precision]float64{torch.Full: 1e-5, torch.BF16: 1e-2, torch.Int8: 3e-2, torch.Auto: 3e-2} {
		run(t, precision, func(frozen func(uint64, ...int) Parameter) {
			x, layer := noise(1, 9, 141), Linear{Weight: frozen(2, 70, 141), Bias: frozen(3, 70)}
			want := x.MatMul(layer.Weight.Tensor().T()).Add(layer.Bias.Tensor())
			assert.Less(t, distance(want, layer.Forward(x)), tolerance, precision)
			layer.Activation = GELU
			assert.Less(t, distance(want.GELU(), layer.Forward(x)), tolerance, precision)
		})
	}
}

func TestInt8NeitherSaturatesNorShiftsTheMean(t *testing.T) {
	run(t, torch.Int8, func(frozen func(uint64, ...int) Parameter) {
		if !torch.UsesOneDNN() {
			t.Skip("int8 is for the CPU")
		}
		var store torch.Store
		defer store.Free()
		ones := Linear{Weight: Frozen("", &store, func() torch.Tensor { return torch.Zeros(70, 256).Add(1) })}
		assert.InDelta(t, 255, ones.Forward(torch.Zeros(30, 255).Add(1).Pad(1, 0)).Mean().Item(), 0.01)

		layer := Linear{Weight: frozen(1, 70, 256)}
		x := torch.Cat(0, noise(2, 400, 256).Add(noise(3, 256)), noise(4, 400, 256).Add(noise(5, 256)))
		means := func(y torch.Tensor) torch.Tensor { return y.Reshape(2, 400, -1).Mean(1) }
		assert.Less(t, distance(means(x.MatMul(layer.Weight.Tensor().T())), means(layer.Forward(x, 400, 400))), 1e-3)
	})
}

func TestLoRAHasTheGradientsOfItsFormula(t *testing.T) {
	for precision, tolerance := range map[torch.Precision]float64{torch.Full: 1e-5, torch.BF16: 3e-2} {
		run(t, precision, func(frozen func(uint64, ...int) Parameter) {
			torch.WithGrad(func() {
				x, down, up := noise(1, 9, 40).RequireGrad(), noise(2, 4, 40).RequireGrad(), noise(3, 24, 4).RequireGrad()
				base, inputs := frozen(4, 24, 40), []torch.Tensor{x, down, up}
				layer := Linear{Weight: base.WithFactors(up, down), Activation: GELU}
				want := torch.Gradients(x.MatMul(base.Tensor().Add(up.MatMul(down)).T()).GELU().Square().Sum(), inputs)
				for i, got := range torch.Gradients(layer.Forward(x).Square().Sum(), inputs) {
					assert.Less(t, testenv.RelativeError(torch.Values[float32](want[i]), torch.Values[float32](got)), tolerance, precision)
				}
			})
		})
	}
}

func TestLinearHasTheGradientsOfItsFormula(t *testing.T) {
	for precision, tolerance := range map[torch.Precision]float64{torch.Full: 1e-5, torch.Auto: 3e-2} {
		run(t, precision, func(func(uint64, ...int) Parameter) {
			torch.WithGrad(func() {
				x, weight, bias := noise(1, 9, 40).RequireGrad(), noise(2, 24, 40).RequireGrad(), noise(3, 24).RequireGrad()
				layer, inputs := Linear{Weight: Variable("", weight), Bias: Variable("", bias), Activation: GELU}, []torch.Tensor{x, weight, bias}
				want := torch.Gradients(x.MatMul(weight.T()).Add(bias).GELU().Square().Sum(), inputs)
				for i, got := range torch.Gradients(layer.Forward(x).Square().Sum(), inputs) {
					assert.Less(t, distance(want[i], got), tolerance, precision)
				}
			})
		})
	}
}

func TestConv1dMatchesLibtorchOnEachSequence(t *testing.T) {
	run(t, torch.Full, func(frozen func(uint64, ...int) Parameter) {
		for _, c := range []Conv1d{
			{Kernel: 3, Stride: 2, Groups: 1},
			{Kernel: 3, Stride: 1, Groups: 1, Before: 1, After: 1},
			{Kernel: 8, Stride: 1, Groups: 2, Before: 4, After: 3},
			{Kernel: 5, Stride: 1, Groups: 2, Before: 2, After: 2},
		} {
			c.Weight, c.Bias = frozen(1, 4, 6/c.Groups, c.Kernel), frozen(2, 4)
			reference := func(x torch.Tensor) torch.Tensor {
				return torch.Call("aten::conv1d", x.T().Pad(c.Before, c.After), c.Weight.Tensor(), c.Bias.Tensor(), []int{c.Stride}, []int{0}, []int{1}, c.Groups).T()
			}
			a, b := noise(3, 21, 6), noise(4, 4, 6)
			assert.Less(t, distance(reference(a), c.Forward(a)), 1e-5)
			assert.Less(t, distance(torch.Cat(0, reference(a), reference(b)), c.Forward(torch.Cat(0, a, b), 21, 4)), 1e-5)
		}
	})
}

// The GPU's way is libtorch's own attention, so this also checks the CPU's against a reference.
func TestAttentionIsTheSameInEveryForm(t *testing.T) {
	const frames, heads, size = 247, 3, 8
	run(t, torch.Full, func(func(uint64, ...int) Parameter) {
		q, k, v := noise(1, frames, heads, size), noise(2, frames, heads, size), noise(3, frames, heads, size)
		lengths := []int{5, 201, 1, 40}
		for _, c := range []Context{
			{Lengths: lengths},
			{Lengths: lengths, Gates: noise(4, frames, heads), Distances: noise(5, heads, 2*201-1)},
			{Lengths: lengths, Keys: noise(6, 4, heads, 7, size), Values: noise(7, 4, heads, 7, size), Bias: noise(8, 4, heads, 7).ClampMin(0).Log()},
		} {
			want := attendPadded(q, k, v, c)
			assert.Less(t, distance(want, attend(q, k, v, c)), 1e-5)
			assert.Less(t, distance(want, attendEach(q, k, v, c)), 1e-5)
		}
	})
}

func TestACopyTakesNewWeightsAndLeavesTheOriginal(t *testing.T) {
	run(t, torch.Full, func(frozen func(uint64, ...int) Parameter) {
		original := Attention{Query: Linear{Weight: frozen(1, 2, 2), Bias: frozen(2, 2)}, Key: Linear{Weight: frozen(3, 2, 2)}}
		tuned := original
		require.Len(t, Parameters(&tuned), 3)
		for _, p := range Parameters(&tuned) {
			*p = Variable(p.Name, p.Tensor().Mul(2))
		}
		x := noise(4, 3, 2)
		assert.Less(t, distance(original.Query.Forward(x).Mul(2), tuned.Query.Forward(x)), 1e-6)
	})
}
