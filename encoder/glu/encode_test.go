package glu

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/nn"
	"soundbite/torch"
)

func noise(seed uint64, frames int, level float32) []float32 {
	samples := testenv.Noise(seed, (frames-1)*frameStep+frameLength)
	for i := range samples {
		samples[i] *= level
	}
	return samples
}

func randomLayer(seed uint64, in, out, kernel int) layer {
	values := func(count int) []byte {
		seed += 1000
		data, _ := binary.Append(nil, binary.LittleEndian, testenv.Noise(seed, count))
		return data
	}
	return layer{in: in, out: out, kernel: kernel, weight: values(in * out * kernel), gain: values(out), bias: values(out)}
}

// plainly runs a whole padded clip through libtorch's own operators, as the original does.
func plainly(m *Network, clip []float32) []torch.Tensor {
	taps := []torch.Tensor{m.front.features([][]float32{clip}, nil).values.Narrow(0, 0, frameCount(len(clip))+2).Pad(0, 0, m.padding-1, m.padding-1)}
	for _, conv := range m.Convolutions {
		y := torch.Call("aten::conv1d", taps[len(taps)-1].T(), conv.Weight.Tensor(), conv.Bias.Tensor()).T()
		taps = append(taps, y, y.GLU(1))
	}
	return taps[:len(taps)-1]
}

func TestAnyGeometryLengthAndTapsMatchThePlainNetwork(t *testing.T) {
	runtime := tensors.Runtime(t)
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []int{1, 2, 47, 300, segmentFrames, segmentFrames + 1, 2*cpuPassFrames + 7}
	for round := range uint64(2 * len(lengths)) {
		n, in := checkpoint{front: frontEnd{lua, 6, 1}}, 6
		for range 2 + random.IntN(3) {
			out := 2 * (1 + random.IntN(4))
			n.layers, in = append(n.layers, randomLayer(random.Uint64(), in, out, 1+random.IntN(56))), out/2
		}
		n.padding = n.field(len(n.layers))/2 + 1 + random.IntN(3)
		m := newNetwork(n)
		batch := encoder.Batch{
			Clips:       [][]float32{noise(round, 1+random.IntN(90), 0.1), noise(round, lengths[round/2], 0.1)},
			Taps:        slices.DeleteFunc(allTaps(m), func(string) bool { return random.IntN(2) == 0 }),
			KeepPadding: round&1 == 0,
			Halvings:    int(round % 3),
		}
		for i, got := range encode(t, runtime, m, batch) {
			var plain []matrix.Dense
			require.NoError(t, runtime.Run(func() error { plain = lists.Map(plainly(m, batch.Clips[i]), torch.Tensor.Matrix); return nil }))
			for _, tap := range batch.Taps {
				want := plain[m.info.Depth(tap)]
				if first := m.Margin(m.info.Depth(tap)); !batch.KeepPadding {
					want = want.Slice(first, first+frameCount(len(batch.Clips[i])))
				}
				assertClose(t, want, got[tap], 1e-4, "round %d, clip %d, %s", round, i, tap)
			}
		}
		require.NoError(t, m.Close())
	}
}

func TestAveragingBeforeTheDeepestConvolutionKeepsItsMeans(t *testing.T) {
	const run = 70
	runtime, m := tensors.Runtime(t), open(t, fixture("torch7/toy-gpu61.bin"))
	runMeans := func(frames matrix.Dense) matrix.Dense {
		means := matrix.New(encoder.CeilDiv(frames.Rows, run), frames.Cols)
		for i, value := range frames.Data {
			means.Row(i / frames.Cols / run)[i%frames.Cols] += value / run
		}
		return means
	}
	for round, tap := range []string{"conv1", "conv1", "conv8", "conv8", "glu3", "scores"} {
		batch := encoder.Batch{Clips: [][]float32{noise(1, 1, 0.1), noise(2, segmentFrames+9, 0.1)}, Taps: []string{"input", tap}, KeepPadding: round%2 == 1}
		want := encode(t, runtime, m, batch)
		batch.Averaged = map[string]func(int, int) int{tap: func(_, frame int) int { return (frame/run + 1) * run }}
		got := encode(t, runtime, m, batch)
		for i := range got {
			assertClose(t, runMeans(want[i][tap]), runMeans(got[i][tap]), 1e-5, "round %d, clip %d", round, i)
		}
		assert.Equal(t, tap != "glu3", slices.Equal(got[1][tap].Row(0), got[1][tap].Row(1)), "a gate is not linear, and a convolution is")
	}
}

func TestTopLayersTrainFromAFrozenTap(t *testing.T) {
	runtime, frozen := tensors.Runtime(t), open(t, fixture(gpuToy))
	clips := [][]float32{noise(1, 90, 0.1), noise(2, 7, 0.1)}
	cached := encode(t, runtime, frozen, encoder.Batch{Clips: clips, Taps: []string{"glu15"}, KeepPadding: true})
	require.NoError(t, runtime.Run(func() error {
		m, top := frozen.Copy(), []torch.Tensor{}
		for _, p := range nn.Parameters(m)[2*15:] {
			*p = nn.Variable(p.Name, p.Tensor().Clone().RequireGrad())
			top = append(top, p.Tensor())
		}
		assert.True(t, frozen.Convolutions[15].Weight.IsFrozen())
		assert.Equal(t, "conv16.weight", m.Convolutions[15].Weight.Name)
		torch.WithGrad(func() {
			x, lengths := torch.FromMatrix(matrix.Stack(cached[0]["glu15"], cached[1]["glu15"])), []int{cached[0]["glu15"].Rows, cached[1]["glu15"].Rows}
			last := m.info.Depth(encoder.Scores)
			for depth := m.info.Depth("conv16"); depth <= last; depth++ {
				x, lengths = m.Forward(depth, x, lengths), m.Lengths(depth, lengths)
			}
			want := torch.Gradients(torch.Cat(0, plainly(m, clips[0])[last], plainly(m, clips[1])[last]).Square().Sum(), top)
			for i, got := range torch.Gradients(x.Square().Sum(), top) {
				assert.Less(t, testenv.RelativeError(torch.Values[float32](want[i]), torch.Values[float32](got)), 1e-3, i)
			}
		})
		return nil
	}))
}

func TestBatchMatesChangeNothing(t *testing.T) {
	runtime, m := tensors.Runtime(t), open(t, fixture(gpuToy))
	quiet, overflowing := noise(1, 70, 0.001), append(noise(2, 900, 1e30), make([]float32, frameStep-1)...)
	run := func(clips ...[]float32) []frames {
		return encode(t, runtime, m, encoder.Batch{Clips: clips, Taps: allTaps(m)})
	}
	alone, first, second := run(quiet)[0], run(quiet, overflowing)[0], run(overflowing, quiet)[1]
	for tap, want := range alone {
		assertClose(t, want, first[tap], 1e-4, tap)
		assertClose(t, want, second[tap], 1e-4, tap)
	}
}

func TestAGPUsWorkDoesNotGrowWithTheClipsOfABatch(t *testing.T) {
	count, runtime, m := tensors.PretendGPU(t, 1024), tensors.Runtime(t), open(t, fixture(gpuToy))
	work := func(clips int) tensors.Work {
		batch := encoder.Batch{Taps: []string{"conv3", "conv4"}, Averaged: map[string]func(int, int) int{"conv4": func(int, int) int { return 1000 }}}
		for i := range clips {
			batch.Clips = append(batch.Clips, noise(1, 50+i, 0.1))
		}
		count()
		require.NoError(t, runtime.Run(func() error { m.Encode(batch, func(encoder.Piece) {}); return nil }))
		return count()
	}
	work(1) // loads the weights
	few := work(2)
	assert.Equal(t, tensors.Work{Kernels: few.Kernels, FFTPlans: 1}, work(40))
}

func TestWorkersShareTheWeights(t *testing.T) {
	tensors.Runtime(t)
	runtime, err := torch.NewRuntime(torch.Config{Device: "cpu", Threads: 4})
	require.NoError(t, err)
	m := open(t, fixture(gpuToy))
	batch := encoder.Batch{Clips: [][]float32{speech(t)}, Taps: []string{"conv3", "conv8"}}
	results := make([]frames, 8)
	require.NoError(t, runtime.Each(t.Context(), len(results), func(i int) error {
		found, emit := collector(t, 1)
		m.Encode(batch, emit)
		results[i] = found[0]
		return nil
	}))
	for _, result := range results {
		assert.Equal(t, results[0], result)
	}
}

func TestSilenceAndTheShortestClipAreFinite(t *testing.T) {
	runtime := tensors.Runtime(t)
	for _, toy := range []string{gpuToy, flashlightToy} {
		m := open(t, fixture(toy))
		assert.Equal(t, 400, m.Info().MinSamples)
		assert.Zero(t, m.Frames("conv3", 399, true))
		for _, m.front.floor = range []float64{1, 0} {
			batch := encoder.Batch{Clips: [][]float32{make([]float32, 16000), noise(1, 1, 0.1)}, Taps: allTaps(m)}
			for _, clip := range encode(t, runtime, m, batch) {
				for tap, values := range clip {
					assert.True(t, values.Finite(), "%s %s", toy, tap)
				}
			}
		}
	}
}

func TestPassesStayBoundedForLongAndForTinyClips(t *testing.T) {
	m := open(t, fixture(gpuToy))
	const hour = 360_000
	clips := append(slices.Repeat([]int{1}, 5000), hour)
	require.NoError(t, tensors.Runtime(t).OnCPU().Run(func() error {
		for _, segments := range m.schedule(clips, len(m.layers), 0) {
			held := 0
			for _, s := range segments {
				held += m.computed(s, 10, len(m.layers), true).length()
			}
			assert.Less(t, held, cpuPassFrames*11/10)
		}
		return nil
	}))
}
