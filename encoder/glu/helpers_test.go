package glu

import (
	"os"
	"testing"

	"codeberg.org/sbinet/npyio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/testenv"
	"soundbite/matrix"
	"soundbite/torch"
)

const (
	gpuToy        = "torch7/toy-gpu61.bin"
	flashlightToy = "flashlight/toy-conv-glu.bin"
)

var torch7Toys = []string{gpuToy, "torch7/toy-cpu55-wnorm.bin", "torch7/toy-cpu55-plain.bin"}

func fixture(name string) string { return testenv.Repo("testdata", "wav2letter", name) }

func open(t testing.TB, path string) *Network {
	t.Helper()
	opened, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, opened.Close()) })
	return opened.(*Network)
}

func speech(t testing.TB) []float32 {
	t.Helper()
	samples, err := audio.Read(t.Context(), audio.Segment{Path: fixture("speech.wav")}, encoder.SampleRate)
	require.NoError(t, err)
	return samples
}

// reference reads an array, with all dimensions but the first as its columns.
func reference(t testing.TB, name string) matrix.Dense {
	t.Helper()
	file, err := os.Open(fixture(name))
	require.NoError(t, err)
	defer file.Close()
	reader, err := npyio.NewReader(file)
	require.NoError(t, err)
	m := matrix.Dense{Rows: reader.Header.Descr.Shape[0]}
	require.NoError(t, reader.Read(&m.Data))
	m.Cols = len(m.Data) / m.Rows
	if reader.Header.Descr.Fortran {
		m.Rows, m.Cols = m.Cols, m.Rows
		return transposed(m)
	}
	return m
}

func transposed(m matrix.Dense) matrix.Dense {
	flipped := matrix.New(m.Cols, m.Rows)
	for i, value := range m.Data {
		flipped.Row(i % m.Cols)[i/m.Cols] = value
	}
	return flipped
}

func allTaps(m *Network) (names []string) {
	for _, tap := range m.Info().Taps {
		names = append(names, tap.Name)
	}
	return names
}

// frames holds one clip's frames at each tap.
type frames map[string]matrix.Dense

// collector returns an emit function that checks the order of the pieces, and joins them.
func collector(t testing.TB, clips int) ([]frames, func(encoder.Piece)) {
	found := make([]frames, clips)
	for i := range found {
		found[i] = frames{}
	}
	return found, func(piece encoder.Piece) {
		before := found[piece.Clip][piece.Tap]
		assert.Equal(t, before.Rows, piece.First)
		found[piece.Clip][piece.Tap] = matrix.Stack(before, piece.Frames.Matrix())
	}
}

func encode(t testing.TB, runtime *torch.Runtime, m *Network, batch encoder.Batch) []frames {
	t.Helper()
	found, emit := collector(t, len(batch.Clips))
	require.NoError(t, runtime.Run(func() error {
		m.Encode(batch, emit)
		return nil
	}))
	for i, clip := range batch.Clips {
		for _, tap := range batch.Taps {
			require.Equal(t, m.Frames(tap, len(clip), batch.KeepPadding), found[i][tap].Rows, tap)
		}
	}
	return found
}

func assertClose(t testing.TB, want, got matrix.Dense, tolerance float64, what ...any) {
	t.Helper()
	assert.Equal(t, [2]int{want.Rows, want.Cols}, [2]int{got.Rows, got.Cols}, what...)
	assert.Less(t, testenv.RelativeError(want.Data, got.Data), tolerance, what...)
}
