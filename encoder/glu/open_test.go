package glu

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"soundbite/encoder"
	"soundbite/internal/format/cereal"
	"soundbite/internal/format/t7"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
)

func contents(t testing.TB, name string) []byte {
	data, err := os.ReadFile(fixture(name))
	require.NoError(t, err)
	return data
}

func saved(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "model.bin")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// editable is the GPU toy, taken apart.
type editable struct{ config, options, arch, modules *t7.Table }

func (c editable) module(number float64) *t7.Object { return t7.Get[*t7.Object](c.modules, number) }

func (c editable) inner(number float64) *t7.Table {
	return t7.Get[*t7.Object](t7.Get[*t7.Table](c.module(number).Fields, "modules"), 1.0).Fields
}

func edited(t testing.TB, edit func(editable)) []byte {
	values, err := t7.Decode(contents(t, gpuToy))
	require.NoError(t, err)
	config, arch := values[0].(*t7.Table), values[1].(*t7.Table)
	sequence := t7.Get[*t7.Object](arch, "network")
	edit(editable{config, t7.Get[*t7.Table](config, "opt"), arch, t7.Get[*t7.Table](sequence.Fields, "modules")})
	var file bytes.Buffer
	require.NoError(t, t7.Encode(&file, values...))
	return file.Bytes()
}

func TestTapsHaveThePapersNumbersInEveryFormat(t *testing.T) {
	for _, toy := range append(torch7Toys, flashlightToy) {
		info := open(t, fixture(toy)).Info()
		require.Len(t, info.Taps, 38)
		assert.Equal(t, encoder.Tap{Name: "conv3", Width: 14, Step: 10 * time.Millisecond, Window: 415 * time.Millisecond}, info.Taps[5])
		assert.Equal(t, encoder.Tap{Name: "scores", Width: 30, Step: 10 * time.Millisecond, Window: 3425 * time.Millisecond}, info.Taps[37])
		for alias, tap := range map[string]string{
			"layer3": "input", "layer10": "conv3", "layer12": "glu3", "layer25": "conv8", "layer61": "scores", "conv19": "scores", "layer62": "",
		} {
			assert.Equal(t, tap, info.Aliases[alias], alias)
		}
	}
}

func TestChecksumFollowsWeightsAndSettingsOnly(t *testing.T) {
	sum := func(edit func(editable)) string { return open(t, saved(t, edited(t, edit))).Info().Checksum }
	original := open(t, fixture(gpuToy)).Info().Checksum
	assert.Equal(t, original, sum(func(c editable) { c.config.Entries["hostname"] = "another" }))
	assert.NotEqual(t, original, sum(func(c editable) { c.options.Entries["melfloor"] = 0.0 }))
	assert.NotEqual(t, original, sum(func(c editable) { t7.Get[*t7.Tensor](c.module(52).Fields, "v").Storage.Data[999] ^= 1 }))
}

func TestFaultyCheckpointsAreRefusedByName(t *testing.T) {
	flashlight := contents(t, flashlightToy)
	for want, data := range map[string][]byte{
		"empty or not a file":      nil,
		"neither a Torch7 nor":     contents(t, "speech.wav"),
		"the file ends":            contents(t, gpuToy)[:600_000],
		"flashlight file cannot":   flashlight[:600_000],
		"--samplerate=48000":       bytes.Replace(flashlight, []byte("rate=16000"), []byte("rate=48000"), 1),
		"training options":         edited(t, func(c editable) { delete(c.config.Entries, "opt") }),
		"-mfsc at 16000 Hz":        edited(t, func(c editable) { c.options.Entries["samplerate"] = 8000.0 }),
		"-inormloc":                edited(t, func(c editable) { c.options.Entries["inormloc"] = true }),
		"no filterbank":            edited(t, func(c editable) { c.options.Entries["melfloor"] = -1.0 }),
		"padding of 50":            edited(t, func(c editable) { c.config.Entries["kw"] = 100.0 }),
		"module 10: g: the tensor": edited(t, func(c editable) { delete(c.module(10).Fields.Entries, "g") }),
		`no "nn.ReLU"`:             edited(t, func(c editable) { c.module(5).Class = "nn.ReLU" }),
		"must halve":               edited(t, func(c editable) { c.module(5).Class = "nn.Copy" }),
		"follows no convolution":   edited(t, func(c editable) { c.module(6).Class = "nn.GatedLinearUnit" }),
		"scales at inference":      edited(t, func(c editable) { c.module(6).Fields.Entries["v2"] = false }),
		"a stride":                 edited(t, func(c editable) { c.inner(4).Entries["dW"] = 2.0 }),
		"not 14 by 6 by 9":         edited(t, func(c editable) { c.inner(10).Entries["kW"] = 9.0 }),
		"are not all 1 to":         edited(t, func(c editable) { c.inner(10).Entries["kW"] = 1e12 }),
		"takes 6 channels":         edited(t, func(c editable) { c.modules.Entries[7.0] = c.module(10) }),
	} {
		path := saved(t, data)
		_, err := Open(path)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, path)
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, unix.Mkfifo(pipe, 0o600))
	for _, path := range []string{pipe, t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		_, err := Open(path)
		assert.ErrorContains(t, err, path)
	}
}

func TestFlashlightsLinearIsAConvolutionOfKernelOne(t *testing.T) {
	conv := randomLayer(1, 3, 4, 1)
	var weight []byte // with the outputs varying fastest
	for i := range conv.in * conv.out {
		weight = append(weight, conv.weight[(i%conv.out*conv.in+i/conv.out)*floatSize:][:floatSize]...)
	}
	var n checkpoint
	require.NoError(t, n.addFlashlight(cereal.Module{
		Class:    cereal.WeightNorm,
		Params:   []cereal.Array{{Data: weight}, {Data: conv.gain}, {Data: conv.bias}},
		Children: []cereal.Module{{Class: cereal.Linear, In: conv.in, Out: conv.out}},
	}))
	tensors.Run(t, func() {
		want := conv.loadWeight()
		got := n.layers[0].loadWeight()
		assertClose(t, want.Select(2, 0).Matrix(), got.Select(2, 0).Matrix(), 1e-6)
	})
}

// smallCheckpoint has two layers, so that most damage lands on its structure and not on weights.
func smallCheckpoint(t testing.TB) []byte {
	data := edited(t, func(c editable) {
		c.modules.Entries = map[any]any{1.0: c.module(4), 2.0: c.module(5), 3.0: c.module(7)}
		for _, number := range []float64{1, 3} {
			c.inner(number).Entries["kW"] = 1.0
			fields := c.module(number).Fields.Entries
			for key := range fields {
				if !slices.Contains([]any{"v", "g", "bias", "modules"}, key) {
					delete(fields, key)
				}
			}
			count := integer(c.inner(number), "nInputPlane") * integer(c.inner(number), "nOutputPlane")
			storage := &t7.Storage{Element: "Float", Data: make([]byte, count*floatSize)}
			fields["v"] = &t7.Tensor{Shape: []int{count}, Strides: []int{1}, Storage: storage}
		}
		delete(c.arch.Entries, "transitions")
	})
	_, err := readCheckpoint(data)
	require.NoError(t, err)
	return data
}

func readAndDescribe(data []byte) {
	if n, err := readCheckpoint(data); err == nil {
		newNetwork(n)
	}
}

func TestDamageCausesNoPanic(t *testing.T) {
	testenv.Mutate(t, smallCheckpoint(t), 5000, readAndDescribe)
	testenv.Mutate(t, contents(t, flashlightToy), 1000, readAndDescribe)
}

func FuzzReadNetwork(f *testing.F) {
	f.Add(smallCheckpoint(f))
	f.Add(contents(f, flashlightToy))
	f.Fuzz(func(_ *testing.T, data []byte) { readAndDescribe(data) })
}
