package cereal

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

func TestFlashlightsOwnFileReads(t *testing.T) {
	data, err := os.ReadFile(testenv.Repo("testdata", "wav2letter", "flashlight", "toy-conv-glu.bin"))
	require.NoError(t, err)
	model, err := Decode(data)
	require.NoError(t, err)

	assert.Equal(t, "|", model.Flags["surround"])
	require.Len(t, model.Network.Children, 57)
	first := model.Network.Children[1]
	assert.Equal(t, WeightNorm, first.Class)
	assert.Equal(t, [4]int{13, 1, 40, 10}, first.Params[0].Dims)
	assert.Equal(t, model.Network.Params[:3], first.Params)
	conv := first.Children[0]
	conv.Params = nil
	assert.Equal(t, Module{
		Class: Conv2D, In: 40, Out: 10, Groups: 1,
		Kernel: [2]int{13, 1}, Stride: [2]int{1, 1}, Padding: [2]int{170, 0}, Dilation: [2]int{1, 1},
	}, conv)
	assert.Equal(t, Reorder, model.Network.Children[56].Class)
	assert.Len(t, model.Criterion.Params[0].Data, 30*30*4)
}

// file writes a model with no flags, followed by fields: an int is 4 bytes, and a string has its length.
func file(fields ...any) []byte {
	data := bytes.NewBufferString(signature)
	for _, field := range append([]any{int64(0)}, fields...) {
		switch value := field.(type) {
		case int:
			field = uint32(value)
		case string:
			field = append(binary.LittleEndian.AppendUint64(nil, uint64(len(value))), value...)
		}
		_ = binary.Write(data, binary.LittleEndian, field)
	}
	return data.Bytes()
}

// small holds a Linear and a Conv2D of version 0 that share an array, and no criterion.
var small = file(
	fresh|1, Sequential, fresh|1, 0, 0, 0, int64(1),
	0, fresh|2, 0, 0, [4]int64{1, 1, 1, 1}, 0, "\x00\x00\x80\x3f", fresh|3, 0, true, true,
	int64(2),
	fresh|2, Linear, fresh|4, 0, 0, int64(1), 2, 3, true, 5, 6, true,
	fresh|3, Conv2D, fresh|5, 0, int64(1), 2, 3, true, 6, 7, 3, 1, 1, 1, 0, 0, true, 1,
	int64(0), 0,
)

func TestLinearAndOldConvolutionRead(t *testing.T) {
	model, err := Decode(small)
	require.NoError(t, err)
	params, ones := []Array{{[4]int{1, 1, 1, 1}, []byte{0, 0, 0x80, 0x3f}}}, [2]int{1, 1}
	assert.Equal(t, []Module{
		{Class: Linear, Params: params, In: 5, Out: 6},
		{Class: Conv2D, Params: params, In: 6, Out: 7, Kernel: [2]int{3, 1}, Stride: ones, Dilation: ones, Groups: 1},
	}, model.Network.Children)
}

func TestFaultsAreNamed(t *testing.T) {
	outermost := []any{fresh | 1, Sequential, fresh | 1, 0, 0, 0}
	nest := []any{int64(0), true, int64(1), 1, fresh | 1}
	for want, data := range map[string][]byte{
		"version 0.1":       []byte("RIFF"),
		`no "fl::LSTM"`:     file(fresh|1, "fl::LSTM", fresh|1, 0),
		"refers to nothing": file(fresh|1, Sequential, 7),
		"more items":        file(append(outermost, int64(1<<40))...),
		"bytes of text":     file(fresh|1, int64(-1)),
		"levels of nesting": file(append(outermost, slices.Repeat(nest, maxDepth)...)...),
		"only float32":      file(append(outermost, int64(1), 0, fresh|2, 0, 0, [4]int64{}, 2)...),
	} {
		_, err := Decode(data)
		assert.ErrorContains(t, err, want)
	}
	for length := range small {
		_, err := Decode(small[:length])
		assert.Error(t, err, "cut to %d bytes", length)
	}
}

func TestDamageCausesNoPanic(t *testing.T) {
	testenv.Mutate(t, small, 20000, func(data []byte) { _, _ = Decode(data) })
}

func FuzzDecode(f *testing.F) {
	f.Add(small)
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = Decode(data) })
}
