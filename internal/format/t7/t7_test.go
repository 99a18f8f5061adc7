package t7

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
)

func sample[T any](t *testing.T, name string) T {
	t.Helper()
	data, err := os.ReadFile(testenv.Data(t, "t7-samples", name))
	require.NoError(t, err)
	values, err := Decode(data)
	require.NoError(t, err, name)
	require.Len(t, values, 1, name)
	value, ok := values[0].(T)
	require.True(t, ok, "%s holds a %T", name, values[0])
	return value
}

func TestTorchsOwnFilesRead(t *testing.T) {
	paths, err := filepath.Glob(testenv.Data(t, "t7-samples", "*.t7"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		sample[any](t, filepath.Base(path))
	}

	assert.Equal(t, 123.0, Get[float64](sample[*Table](t, "hello=123.t7"), "hello"))
	assert.Equal(t, []any{123.0, 456.0}, sample[*Table](t, "tds_vec.t7").List())
	assert.Equal(t, map[any]any{1.0: 2.0, 2.0: 3.0, 10.0: 11.0}, sample[*Table](t, "tds_hash.t7").Entries)
	assert.Len(t, sample[*Function](t, "function_upvals.t7").Upvalues.List(), 1)

	cycle := sample[*Object](t, "recursive_class.t7")
	assert.Same(t, cycle, Get[*Object](cycle.Fields, "a"))

	tensor := sample[*Tensor](t, "doubletensor.t7")
	data, err := tensor.Bytes("Double")
	require.NoError(t, err)
	elements := make([]float64, 6)
	require.NoError(t, binary.Read(bytes.NewReader(data), binary.LittleEndian, elements))
	assert.Equal(t, []int{2, 3}, tensor.Shape)
	assert.Equal(t, []float64{1, 2, 3, 4, 5, 6.9}, elements)
}

func example() *Table {
	storage := &Storage{Element: "Short", Data: []byte{1, 0, 2, 0, 3, 0}}
	table := &Table{Entries: map[any]any{
		"text": "a\x00b", "yes": true, "no": false, 1.0: math.Inf(-1),
		"tensor": &Tensor{Shape: []int{2}, Strides: []int{1}, Offset: 1, Storage: storage}, "storage": storage,
	}}
	table.Entries["object"] = &Object{Class: "nn.Loop", Fields: table}
	return table
}

func encoded(t testing.TB, values ...any) []byte {
	var file bytes.Buffer
	require.NoError(t, Encode(&file, values...))
	return file.Bytes()
}

func TestValuesSurviveWritingWithTheirSharing(t *testing.T) {
	table := example()
	values, err := Decode(encoded(t, table, nil, table))
	require.NoError(t, err)
	assert.Equal(t, []any{table, nil, table}, values)
	assert.Same(t, values[0], values[2])
}

func TestBytesStaysInsideTheStorage(t *testing.T) {
	storage := &Storage{Element: "Byte", Data: []byte{0, 1, 2, 3, 4, 5}}
	data, err := (&Tensor{[]int{2, 1, 2}, []int{2, 9, 1}, 1, storage}).Bytes("Byte")
	require.NoError(t, err)
	assert.Equal(t, []byte{1, 2, 3, 4}, data)

	for name, tensor := range map[string]*Tensor{
		"missing":    nil,
		"empty":      {},
		"long":       {[]int{6}, []int{1}, 1, storage},
		"before":     {[]int{1}, []int{1}, -1, storage},
		"overflows":  {[]int{1 << 62, 4}, []int{4, 1}, 0, storage},
		"transposed": {[]int{2, 3}, []int{1, 2}, 0, storage},
		"other type": {[]int{1}, []int{1}, 0, &Storage{Element: "Short", Data: []byte{0, 0}}},
	} {
		_, err := tensor.Bytes("Byte")
		assert.Error(t, err, name)
	}
}

func TestLimitsAreRefused(t *testing.T) {
	raw := func(values ...any) []byte {
		var file bytes.Buffer
		e := newEncoder(&file)
		e.put(values...)
		require.NoError(t, e.Flush())
		return file.Bytes()
	}
	for want, data := range map[string][]byte{
		"levels of nesting": slices.Repeat(raw(tagUnnumberedFunction, 0), maxDepth+1),
		"values":            slices.Repeat(raw(tagNil), maxValues+1),
		"entries":           raw(tagTable, 1, math.MaxInt32),
		"bytes of text":     raw(tagString, -1),
		"dimensions":        raw(tagObject, 1, "V 1", "torch.CudaTensor", 1<<30),
		"the file ends":     raw(tagObject, 1, "V 1", "torch.DoubleStorage", int64(1<<61)),
		"not a Torch7 type": []byte("RIFF"),
	} {
		_, err := Decode(data)
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	whole := encoded(t, example())
	for length := range whole {
		_, err := Decode(whole[:length])
		assert.Error(t, err, length)
	}
}

func decodeAndUse(data []byte) {
	if values, err := Decode(data); err == nil {
		table, _ := values[0].(*Table)
		table.List()
		_, _ = Get[*Tensor](table, "tensor").Bytes("Short")
	}
}

func TestDamageCausesNoPanic(t *testing.T) {
	testenv.Mutate(t, encoded(t, example()), 20000, decodeAndUse)
}

func FuzzDecode(f *testing.F) {
	f.Add(encoded(f, example()))
	f.Fuzz(func(_ *testing.T, data []byte) { decodeAndUse(data) })
}
