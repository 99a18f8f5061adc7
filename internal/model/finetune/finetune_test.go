package finetune

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"codeberg.org/sbinet/npyio/npz"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/encoder/glu"
	check "soundbite/encoder/transformer/transformertest"
	"soundbite/encoder/wav2vec2"
	"soundbite/encoder/whisper"
	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

func openToy(t *testing.T, name string) (e encoder.Encoder) {
	var err error
	switch name {
	case "convnet":
		e, err = glu.Open(testenv.Repo("testdata/wav2letter/torch7/toy-cpu55-plain.bin"))
	case "whisper", "stored", "halved":
		e, err = whisper.Open(testenv.Repo("encoder/whisper/testdata/small"), map[string]whisper.Form{"whisper": whisper.Padded, "halved": whisper.Halved}[name], "")
	default:
		e, err = wav2vec2.Open(testenv.Repo("encoder/wav2vec2/testdata", name))
	}
	require.NoError(t, err)
	tensors.Runtime(t) // which counts tensors after the Close
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	return e
}

var toys = []string{"base", "xls-r", "wavlm", "whisper", "convnet"}

// pooledLeaves are the mean and spread of two taps.
func pooledLeaves(e encoder.Encoder, window time.Duration) []*extract.Leaf {
	source, names := &extract.Source{Encoder: e, Info: e.Info()}, []string{"block1", "block2"}
	if source.Info.Family == "glu" {
		names = []string{"conv2", "conv3"}
	}
	return lists.Map(names, func(name string) *extract.Leaf {
		tap, _ := source.Tap(name)
		return &extract.Leaf{
			Name: name, Key: name, Source: source, Taps: []encoder.Tap{tap}, Pool: extract.Pool{Kind: extract.MeanStd}, Width: 2 * tap.Width, ClipLength: window,
		}
	})
}

func runtimeAt(t *testing.T, precision torch.Precision) *torch.Runtime {
	runtime, err := torch.NewRuntime(torch.Config{Precision: precision, Threads: 1})
	require.NoError(t, err)
	return runtime
}

func extracted(t *testing.T, leaves []*extract.Leaf, clips ...[]float32) []map[*extract.Leaf]matrix.Dense {
	rows, err := extract.Samples(t.Context(), runtimeAt(t, torch.Full), leaves, clips)
	require.NoError(t, err)
	return rows
}

func mustTop(t *testing.T, leaves []*extract.Leaf, options Options) *Top {
	top, err := NewTop(leaves, options)
	require.NoError(t, err)
	return top
}

// gradients are those of the loss in scripts/reference/finetune.py. It also returns the parameters.
func gradients(t *testing.T, e encoder.Encoder, rank int, precision torch.Precision) (found, values Weights) {
	speech, err := audio.Read(t.Context(), audio.Segment{Path: testenv.Repo("testdata/wav2letter/speech.wav")}, encoder.SampleRate)
	require.NoError(t, err)
	if e.Info().Family != "glu" {
		speech = check.Speech(t)
	}
	top := mustTop(t, pooledLeaves(e, 0), Options{Rank: rank})
	input := extracted(t, []*extract.Leaf{top.Input}, speech)[0][top.Input]
	found = Weights{}
	require.NoError(t, runtimeAt(t, precision).Run(func() error {
		n := top.newTrainee(rand.New(rand.NewPCG(1, 1)))
		var loss torch.Tensor
		torch.WithGrad(func() {
			outputs := top.forward(n, []clip{top.clipOf(n, input)})
			pooled := torch.Cat(1, outputs[top.Leaves[0]].Rows, outputs[top.Leaves[1]].Rows)
			loss = pooled.Mul(torch.From(lists.Map(lists.UpTo(pooled.Size(1)), func(i int) float32 { return float32(math.Cos(float64(i))) }))).Sum()
		})
		for i, gradient := range torch.Gradients(loss, n.parameters) {
			found[n.names[i]] = torch.Values[float32](gradient)
		}
		values = n.values()
		return nil
	}))
	return found, values
}

func reference(t *testing.T, name string) Weights {
	file, err := npz.Open("testdata/" + name + ".npz")
	require.NoError(t, err)
	defer file.Close()
	w := Weights{}
	for _, key := range file.Keys() {
		var values []float32
		require.NoError(t, file.Read(key, &values))
		if !strings.Contains(key, "k_proj.bias") { // which changes nothing, and is not loaded
			w[strings.TrimSuffix(key, ".npy")] = values
		}
	}
	return w
}

func TestGradientsMatchPyTorchs(t *testing.T) {
	for _, name := range toys {
		for precision, tolerance := range map[torch.Precision]float64{torch.Full: 1e-3, torch.BF16: 0.15} {
			t.Run(name+" "+string(precision), func(t *testing.T) {
				want := reference(t, name)
				got, _ := gradients(t, openToy(t, name), 0, precision)
				require.Equal(t, want.names(), got.names())
				for key := range want {
					assert.Less(t, testenv.RelativeError(want[key], got[key]), tolerance, key)
				}
			})
		}
	}
}

// By the chain rule, the gradient of up is that of the whole weight times downᵀ.
func TestLoRAsGradientsFollowFromPyTorchs(t *testing.T) {
	for _, name := range []string{"wavlm", "convnet"} {
		const rank = 2
		got, values := gradients(t, openToy(t, name), rank, torch.Full)
		checked := 0
		for key, whole := range reference(t, name) {
			if down := values[key+downSuffix]; down != nil {
				checked++
				tensors.Run(t, func() {
					want := torch.From(whole).Reshape(-1, len(down)/rank).MatMul(torch.From(down).Reshape(rank, -1).T())
					assert.Less(t, testenv.RelativeError(torch.Values[float32](want), got[key+upSuffix]), 1e-3, key)
				})
			}
		}
		assert.Len(t, got, 2*checked)
		assert.GreaterOrEqual(t, checked, 2)
	}
}

func TestTheTopGivesWhatTheTunedEncoderWill(t *testing.T) {
	for _, name := range []string{"xls-r", "wavlm", "stored", "halved", "convnet"} {
		for _, rank := range []int{0, 2} {
			e := openToy(t, name)
			_, weights := gradients(t, e, rank, torch.Full)
			for key, values := range weights {
				for i, noise := range testenv.Noise(uint64(len(key)), len(values)) {
					values[i] += 0.1 * noise
				}
			}
			tuned, err := weights.In(e)
			require.NoError(t, err)
			assert.NotEqual(t, e.Info().Checksum, tuned.Info().Checksum)
			for _, window := range []time.Duration{0, 400 * time.Millisecond} {
				top, leaves := mustTop(t, pooledLeaves(e, window), Options{}), pooledLeaves(tuned, window)
				frozen := extracted(t, []*extract.Leaf{top.Input, top.Leaves[1]}, check.Speech(t))[0]
				want := extracted(t, leaves, check.Speech(t))[0][leaves[1]].Data
				assert.Greater(t, testenv.RelativeError(want, frozen[top.Leaves[1]].Data), 1e-3, name)
				require.NoError(t, runtimeAt(t, torch.Full).Run(func() error {
					assert.Less(t, testenv.RelativeError(want, top.Apply(tuned, frozen[top.Input])[top.Leaves[1]].Data), 1e-4, name)
					return nil
				}))
			}
			require.NoError(t, tuned.Close())
		}
	}
}

func TestDamagedTuningsAreRefused(t *testing.T) {
	e, stored := openToy(t, "convnet"), &Tuning{Location: "toy", Checksum: "sum", Weights: Weights{"conv1.bias": {1, 2}, "conv0.bias": {3}}}
	var file bytes.Buffer
	writer := zip.NewWriter(&file)
	require.NoError(t, stored.Write(func(name string, content any) error {
		w, _ := writer.CreateHeader(&zip.FileHeader{Name: name})
		return binary.Write(w, binary.LittleEndian, content)
	}))
	require.NoError(t, writer.Close())
	read := func(data []byte) (*Tuning, error) {
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, err
		}
		return Read(archive)
	}
	got, err := read(file.Bytes())
	require.NoError(t, err)
	assert.Equal(t, stored.Weights, got.Weights)
	testenv.Mutate(t, file.Bytes(), 200, func(data []byte) { _, _ = read(data) })

	_, err = got.Weights.In(e)
	require.ErrorContains(t, err, "1 of the fine-tuned weights")
	misshapen, err := Weights{"conv1.bias": {1, 2}}.In(e)
	require.NoError(t, err)
	defer misshapen.Close()
	_, err = extract.Samples(t.Context(), runtimeAt(t, torch.Full), pooledLeaves(misshapen, 0), [][]float32{check.Speech(t)})
	assert.Error(t, err)
}
