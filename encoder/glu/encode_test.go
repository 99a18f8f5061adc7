package glu

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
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

// conv1d is libtorch's own convolution, from and to [frames, channels].
func conv1d(l layer, x torch.Tensor) torch.Tensor {
	weight, bias := l.load()
	return torch.Call("aten::conv1d", x.T(), weight, bias).T()
}

// plainly runs the whole padded clip through conv1d, as the original does.
func plainly(m *model, clip []float32) frames {
	x := m.front.analyser().features(clip).Pad(0, 0, m.padding-1, m.padding-1)
	found, names := frames{}, allTaps(m)
	for _, name := range names {
		switch at := m.places[name]; {
		case at.gated:
			x = x.GLU(1)
		case at.stage > 0:
			x = conv1d(m.layers[at.stage-1], x)
		}
		found[name] = x.Matrix()
	}
	return found
}

func TestAnyGeometryLengthAndTapsMatchThePlainNetwork(t *testing.T) {
	runtime := tensors.Runtime(t)
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []int{1, 2, 47, 300, segmentFrames, segmentFrames + 1, 2*cpuPassFrames + 7}
	for round := range uint64(4 * len(lengths)) {
		n, in := network{front: frontEnd{lua, 6, 1}}, 6
		for range 2 + random.IntN(3) {
			out := 2 * (1 + random.IntN(4))
			n.layers, in = append(n.layers, randomLayer(random.Uint64(), in, out, 1+random.IntN(56))), out/2
		}
		n.padding = n.field(len(n.layers))/2 + 1 + random.IntN(3)
		m := newModel(n)
		batch := encoder.Batch{
			Clips:       [][]float32{noise(round, 1+random.IntN(90), 0.1), noise(round, lengths[round/4], 0.1)},
			Taps:        slices.DeleteFunc(allTaps(m), func(string) bool { return random.IntN(2) == 0 }),
			KeepPadding: round&1 == 0, Bulk: round&2 == 0,
		}
		for i, got := range encode(t, runtime, m, batch) {
			var want frames
			require.NoError(t, runtime.Run(func() error { want = plainly(m, batch.Clips[i]); return nil }))
			for _, tap := range batch.Taps {
				if first := n.padding - (n.field(m.places[tap].stage)-1)/2; !batch.KeepPadding {
					want[tap] = want[tap].Slice(first, first+frameCount(len(batch.Clips[i])))
				}
				assertClose(t, want[tap], got[tap], 1e-4, "round %d, clip %d, %s", round, i, tap)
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

func TestBothMixersMatchConv1dAtBothPrecisions(t *testing.T) {
	const blocks = 67 // with so many outputs, more than one slab
	for precision, tolerance := range map[torch.Precision]float64{torch.Full: 1e-5, torch.BF16: 2e-2} {
		runtime, err := torch.NewRuntime(torch.Config{Precision: precision})
		require.NoError(t, err)
		for _, mixer := range []func(*torch.Store, torch.Tensor) mixer{newLooped, newBatched} {
			require.NoError(t, runtime.Run(func() error {
				var store torch.Store
				defer store.Free()
				l := randomLayer(1, 5, 1816, 29)
				conv := newSpectral(&store, l, mixer)
				reads, yields := conv.block()
				held := part{span: span{0, blocks*yields + l.kernel - 1}}
				x := torch.From(testenv.Noise(2, held.end*l.in), held.end, l.in)
				rows := torch.From(held.appendRows(nil, held.span)).Unfold(0, reads, yields)
				assertClose(t, conv1d(l, x).Matrix(), conv.apply(x, rows).Narrow(0, 0, blocks*yields).Matrix(), tolerance, precision)
				return nil
			}))
		}
	}
}

func TestBatchMatesChangeNothing(t *testing.T) {
	runtime := tensors.Runtime(t)
	m := open(t, fixture(gpuToy))
	quiet, loud := noise(1, 70, 0.001), noise(2, 900, 0.9)
	for _, bulk := range []bool{false, true} {
		run := func(clips ...[]float32) []frames {
			return encode(t, runtime, m, encoder.Batch{Clips: clips, Taps: allTaps(m), Bulk: bulk})
		}
		alone, first, second := run(quiet)[0], run(quiet, loud)[0], run(loud, quiet)[1]
		for tap, want := range alone {
			assertClose(t, want, first[tap], 1e-4, tap)
			assertClose(t, want, second[tap], 1e-4, tap)
		}
	}
}

func TestWorkersShareOnePreparationOfOnlyTheLayersNeeded(t *testing.T) {
	tensors.Runtime(t)
	runtime, err := torch.NewRuntime(torch.Config{Device: "cpu", Threads: 4})
	require.NoError(t, err)
	m := open(t, fixture(gpuToy))
	batch := encoder.Batch{Clips: [][]float32{speech(t)}, Taps: []string{"conv3", "conv8"}, Bulk: true}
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
	prepared := 0
	for range m.prepared.Range {
		prepared++
	}
	assert.Equal(t, 8, prepared)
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
	hour, tiny := make([]float32, 3600*encoder.SampleRate), make([]float32, frameLength)
	clips := append(slices.Repeat([][]float32{tiny}, 5000), hour)
	require.NoError(t, tensors.Runtime(t).OnCPU().Run(func() error {
		for _, segments := range m.schedule(clips, len(m.layers)) {
			held := 0
			for _, s := range segments {
				held += m.computed(s, 10, len(m.layers), true).length()
			}
			assert.Less(t, held, cpuPassFrames*11/10)
		}
		return nil
	}))
}
