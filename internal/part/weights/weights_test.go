package weights

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/cursor"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

// formats maps each file of scripts/reference/weights.py to its name in a model's folder.
var formats = map[string]string{
	"plain.safetensors": "model.safetensors",
	"archive.bin":       "pytorch_model.bin", "protocol4.bin": "pytorch_model.bin", "series.bin": "pytorch_model.bin",
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(data)
}

// folder makes one from alternating names and contents.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		require.NoError(t, disk.WriteBytes(filepath.Join(dir, files[i]), []byte(files[i+1])))
	}
	return dir
}

func open(t *testing.T, files ...string) *Checkpoint {
	checkpoint, err := Open(folder(t, files...))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, checkpoint.Close()) })
	return checkpoint
}

func safetensors(header string, bytes int) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + strings.Repeat("\x00", bytes)
}

func TestEveryFormatGivesTheSameValuesAndChecksum(t *testing.T) {
	checksums := map[string]bool{}
	for source, name := range formats {
		checkpoint := open(t, name, sample(t, source))
		root := checkpoint.Root()
		tensors.Run(t, func() {
			for _, name := range []string{"single", "half_", "brain", "double_"} {
				assert.Equal(t, []float32{1, -2, 0.5, 4, 0.25, -6}, torch.Values[float32](root.Take(name, 2, 3).Load()), source)
			}
			assert.Equal(t, []float32{4, 0.25, -6}, torch.Values[float32](root.Take("row", 3).Load()), source)
			checksums[checkpoint.Checksum()] = true
			assert.Equal(t, []float32{1, 4, -2, 0.25, 0.5, -6}, torch.Values[float32](root.Take("transposed", 3, 2).Load()), source)
		})
		assert.NoError(t, checkpoint.Err())
	}
	assert.Len(t, checksums, 1)
}

func TestTheFirstFaultyTensorIsReported(t *testing.T) {
	for message, take := range map[string]func(Module){
		"lacks the tensor layers.3.weight":                             func(m Module) { m.Sub("layers", 3).Take("weight") },
		"tensor single has shape [2 3], but config.json calls for [6]": func(m Module) { m.Take("single", 6) },
		"tensor counter is not of a floating-point type":               func(m Module) { m.Take("counter") },
	} {
		checkpoint := open(t, "model.safetensors", sample(t, "plain.safetensors"))
		take(checkpoint.Root())
		checkpoint.Root().Take("another")
		assert.ErrorContains(t, checkpoint.Err(), message)
	}
}

func TestShardsAreJoined(t *testing.T) {
	root := open(t,
		"model.safetensors.index.json", `{"weight_map": {"single": "a.safetensors", "more": "b.safetensors"}}`,
		"a.safetensors", sample(t, "plain.safetensors"),
		"b.safetensors", safetensors(`{"more": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}`, 4),
	).Root()
	assert.True(t, root.Has("single") && root.Has("more"))
}

func TestFaultyFilesAreRefused(t *testing.T) {
	const safe, bin, index = "model.safetensors", "pytorch_model.bin", "model.safetensors.index.json"
	for _, fault := range []struct{ name, content, message string }{
		{"notes.txt", "", "holds no weights"},
		{safe, "", "is empty"},
		{safe, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{safe, "<html>Not found</html>", "the limit is"},
		{safe, safetensors(`{"x": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}}`, 7), "cut short"},
		{safe, safetensors(`{"x": {"dtype": "F32", "shape": [1], "data_offsets": [0, 8]}}`, 8), "do not make the shape"},
		{safe, safetensors(`{"x": {"dtype": "F32", "shape": [4294967296, 4294967296], "data_offsets": [0, 0]}}`, 0), "past the limit"},
		{bin, sample(t, "custom.bin"), "not a plain dictionary of tensors"},
		{bin, sample(t, "archive.bin")[:1000], "cut short"},
		{bin, sample(t, "series.bin")[:len(sample(t, "series.bin"))-4], "short of what it declares"},
		{bin, "\x80\x02X\xff\xff\xff\x7f", "the limit is"},
		{bin, strings.Repeat("(", maxInstructions+9), "past the limit"},
		{index, `{"weight_map": {"x": "../a.safetensors"}}`, "not a plain name"},
		{index, `{"weight_map": {"x": "a.safetensors"}}`, "a.safetensors"},
		{index, `{}`, "lists 0 files"},
	} {
		dir := folder(t, fault.name, fault.content)
		_, err := Open(dir)
		assert.ErrorContains(t, err, fault.message)
		assert.ErrorContains(t, err, dir)
	}
}

func TestModelType(t *testing.T) {
	kind, err := ModelType(folder(t, ConfigFile, `{"model_type": "wavlm"}`))
	require.NoError(t, err)
	assert.Equal(t, "wavlm", kind)
	_, err = ModelType(folder(t, ConfigFile, `{}`))
	assert.ErrorContains(t, err, "no model_type")
}

func holding(name string) string {
	return safetensors(`{"`+name+`": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}`, 4)
}

func TestWrappersAreLeftOutOfNames(t *testing.T) {
	for _, name := range []string{"module.conv_module.bias", "_orig_mod.module.conv_module.bias", "conv_module._orig_mod.bias"} {
		assert.True(t, open(t, "model.safetensors", holding(name)).Root().Has("conv_module.bias"), name)
	}
}

func TestWhatTrainingLeavesIsNamed(t *testing.T) {
	for message, files := range map[string][]string{
		`give one: .*/checkpoint-1000, .*/checkpoint-500\)`: {"checkpoint-500/config.json", "{}", "checkpoint-1000/config.json", "{}"},
		`give one: .*/snapshots/abc\)`:                      {"snapshots/abc/config.json", "{}"},
		"PEFT adapter.*merge_and_unload":                    {AdapterFile, "{}", "adapter_model.safetensors", ""},
	} {
		_, err := ModelType(folder(t, files...))
		assert.Regexp(t, message, err)
		_, err = Open(folder(t, append(files, ConfigFile, "{}")...))
		assert.Regexp(t, message, err)
	}
	unmerged := open(t, "model.safetensors", holding("base_model.model.q_proj.lora_A.default.weight"))
	unmerged.Root().Take("q_proj.weight", 1)
	assert.ErrorIs(t, unmerged.Err(), ErrAdapter)
}

func TestPreprocessorIsChosenAsInTransformers(t *testing.T) {
	for rate, files := range map[int][]string{
		1: nil,
		2: {"preprocessor_config.json", `{"rate": 2}`, "processor_config.json", `{}`},
		3: {"processor_config.json", `{"feature_extractor": {"rate": 3}}`},
		4: {"preprocessor_config.json", `{"rate": 2}`, "processor_config.json", `{"feature_extractor": {"rate": 4}}`},
		5: {"preprocessor_config.json", `{"rate": 2}`, "processor_config.json", `{"audio_processor": {"rate": 5}}`},
	} {
		settings := struct{ Rate int }{1}
		require.NoError(t, ReadPreprocessor(folder(t, files...), &settings))
		assert.Equal(t, rate, settings.Rate)
	}
}

// parseAll checks that whatever a parser accepts lies within its data.
func parseAll(t testing.TB, data []byte) {
	_, _ = readViews(cursor.New(data))
	for _, parse := range []func([]byte) (map[string]Tensor, error){parseSafetensors, parsePyTorch} {
		parsed, _ := parse(data)
		for _, tensor := range parsed {
			last := 0
			for i, stride := range tensor.strides {
				last += (tensor.shape[i] - 1) * stride
			}
			assert.True(t, tensor.data == nil || (last+1)*tensor.dtype.Size() == len(tensor.data))
		}
	}
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	for source := range formats {
		testenv.Mutate(t, []byte(sample(t, source)), 3000, func(data []byte) { parseAll(t, data) })
	}
}

func FuzzParsers(f *testing.F) {
	for source := range formats {
		f.Add([]byte(sample(f, source)))
	}
	f.Fuzz(func(t *testing.T, data []byte) { parseAll(t, data) })
}
