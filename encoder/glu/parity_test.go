package glu

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

// torch7Module returns a module's output as [frames, channels].
func torch7Module(t *testing.T, number int) matrix.Dense {
	output := reference(t, fmt.Sprintf("torch7/modules/%02d.npy", number))
	if number == 1 || number >= 60 {
		return output
	}
	return transposed(output)
}

func TestEveryModuleMatchesTorch7FromAudio(t *testing.T) {
	runtime := tensors.Runtime(t)
	for _, toy := range torch7Toys {
		m := open(t, fixture(toy))
		got := encode(t, runtime, m, encoder.Batch{Clips: [][]float32{speech(t)}, Taps: allTaps(m), KeepPadding: true})
		for number := 1; number <= 61; number++ {
			tolerance := 1e-4
			if number > 25 {
				tolerance = 1e-3 // the toy amplifies the front end's rounding
			}
			tap := m.Info().Aliases[fmt.Sprint("layer", number)]
			assertClose(t, torch7Module(t, number), got[0][tap], tolerance, "%s, module %d", toy, number)
		}
	}
}

func TestEveryModuleMatchesTorch7FromItsInput(t *testing.T) {
	runtime, input := tensors.Runtime(t), reference(t, "torch7/net_input.npy")
	for _, toy := range torch7Toys {
		m := open(t, fixture(toy))
		got, emit := collector(t, 1)
		require.NoError(t, runtime.Run(func() error {
			clip := part{span{-1, input.Rows - 2*m.padding + 1}, m.padding - 1}
			front := func([]segment) activations { return activations{torch.FromMatrix(input), []part{clip}} }
			m.encode([]int{clip.end - 1}, front, encoder.Batch{Taps: allTaps(m), KeepPadding: true}, emit)
			return nil
		}))
		for number := 1; number <= 61; number++ {
			tap := m.Info().Aliases[fmt.Sprint("layer", number)]
			assertClose(t, torch7Module(t, number), got[0][tap], 1e-4, "%s, module %d", toy, number)
		}
	}
}

func TestFlashlightMatchesItsReferences(t *testing.T) {
	runtime := tensors.Runtime(t)
	m := open(t, fixture(flashlightToy))
	batch := encoder.Batch{Clips: [][]float32{speech(t)}, Taps: allTaps(m)}
	assertClose(t, reference(t, "flashlight/net_input.npy"), encode(t, runtime, m, batch)[0]["input"], 1e-4)
	batch.KeepPadding = true
	got := encode(t, runtime, m, batch)[0]
	for module, tolerance := range map[int]float64{7: 1e-4, 10: 1e-4, 13: 1e-4, 16: 1e-4, 22: 1e-4, 55: 1e-3} {
		want := transposed(reference(t, fmt.Sprintf("flashlight/numpy_out_%02d.npy", module)))
		assertClose(t, want, got[m.Info().Aliases[fmt.Sprint("layer", module+3)]], tolerance, "module %d", module)
	}
}

func TestFrontEndsMatchTheOriginals(t *testing.T) {
	clips := map[string][]float32{"mfsc_raw": speech(t), "quiet_mfsc_raw": reference(t, "quiet_samples.npy").Data}
	for folder, toy := range map[string]string{"torch7": gpuToy, "flashlight": flashlightToy} {
		m := open(t, fixture(toy))
		for name, clip := range clips {
			want := reference(t, folder+"/"+name+".npy")
			tensors.Run(t, func() { assertClose(t, want, m.front.analyser().logMel(clip).Matrix(), 1e-5, "%s %s", folder, name) })
		}
	}
}

func TestBothFormatsGiveTheSameAlphabet(t *testing.T) {
	alphabet := open(t, fixture(gpuToy)).Info().Alphabet
	require.NotNil(t, alphabet)
	assert.Equal(t, []string{"|", "'", "a"}, alphabet.Tokens[:3])
	assert.Equal(t, []string{"z", "1", "2"}, alphabet.Tokens[27:])
	assert.Equal(t, -1, alphabet.Blank)
	assert.Equal(t, alphabet, open(t, fixture(flashlightToy)).Info().Alphabet)
}
