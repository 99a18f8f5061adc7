// Package transformertest holds the checks that every transformer encoder must pass.
package transformertest

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npz"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/encoder"
	"soundbite/internal/part/hub"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

// Tolerance is the relative error allowed in float32.
const Tolerance = 1e-4

// Speech returns the clip of scripts/reference/transformer_encoders.py.
func Speech(t testing.TB) []float32 {
	samples, err := audio.Read(t.Context(), audio.Segment{Path: testenv.Repo("testdata", "wav2letter", "speech.wav")}, encoder.SampleRate)
	require.NoError(t, err)
	return samples[:21_001]
}

// Download returns the folder of a real model. It skips the test with -short, or if the hub is out of reach.
func Download(t testing.TB, name string) string {
	if testing.Short() {
		t.Skip("needs " + name)
	}
	dir, err := hub.Snapshot(t.Context(), name, nil)
	if errors.Is(err, hub.ErrUnreachable) {
		t.Skip("needs " + name + ", which is not cached, and the hub is out of reach")
	}
	require.NoError(t, err)
	return dir
}

// Edited copies a model's folder, and replaces text in one of its files.
func Edited(t testing.TB, dir, file, old, replacement string) string {
	edited := t.TempDir()
	require.NoError(t, os.CopyFS(edited, os.DirFS(dir)))
	content, err := os.ReadFile(filepath.Join(dir, file))
	require.NoError(t, err)
	require.Contains(t, string(content), old)
	require.NoError(t, os.WriteFile(filepath.Join(edited, file), []byte(strings.Replace(string(content), old, replacement, 1)), 0o600))
	return edited
}

// tapNames lists an encoder's taps.
func tapNames(e encoder.Encoder) (names []string) {
	for _, tap := range e.Info().Taps {
		names = append(names, tap.Name)
	}
	return names
}

// Encode opens an encoder and returns each clip's frames by tap, at all taps unless the batch names
// some. It checks that pieces come in order and add up to Frames, and that no tensor leaks.
func Encode(t testing.TB, open Opener, precision torch.Precision, batch encoder.Batch) []map[string]matrix.Dense {
	t.Helper()
	tensors.Runtime(t)
	e, err := open()
	require.NoError(t, err)
	defer func() { assert.NoError(t, e.Close()) }()
	return encodeOn(t, e, torch.Config{Precision: precision, Threads: 1}, batch)
}

func encodeOn(t testing.TB, e encoder.Encoder, config torch.Config, batch encoder.Batch) []map[string]matrix.Dense {
	t.Helper()
	runtime, err := torch.NewRuntime(config)
	require.NoError(t, err)
	if batch.Taps == nil {
		batch.Taps = tapNames(e)
	}
	clips := make([]map[string]matrix.Dense, len(batch.Clips))
	for i := range clips {
		clips[i] = map[string]matrix.Dense{}
	}
	require.NoError(t, runtime.Run(func() error {
		e.Encode(batch, func(piece encoder.Piece) {
			frames := clips[piece.Clip]
			assert.Equal(t, frames[piece.Tap].Rows, piece.First)
			assert.Equal(t, torch.Float32, piece.Frames.DType())
			frames[piece.Tap] = matrix.Stack(frames[piece.Tap], piece.Frames.Matrix())
		})
		return nil
	}))
	for i, frames := range clips {
		require.Len(t, frames, len(batch.Taps))
		for tap, m := range frames {
			assert.Equal(t, e.Frames(tap, len(batch.Clips[i]), batch.KeepPadding), m.Rows, tap)
			assert.Equal(t, e.Info().Taps[slices.Index(tapNames(e), tap)].Width, m.Cols, tap)
		}
	}
	return clips
}

// Opener opens the encoder under test.
type Opener func() (encoder.Encoder, error)

// Alone returns one clip's frames at the given taps, or at all.
func Alone(t testing.TB, open Opener, clip []float32, taps ...string) map[string]matrix.Dense {
	t.Helper()
	return Encode(t, open, torch.Full, encoder.Batch{Clips: [][]float32{clip}, Taps: taps})[0]
}

// AssertMatches compares every tap with an npz file, which may hold only evenly spaced columns.
func AssertMatches(t testing.TB, reference string, taps map[string]matrix.Dense) {
	t.Helper()
	file, err := npz.Open(reference)
	require.NoError(t, err)
	defer file.Close()
	require.Len(t, taps, len(file.Keys()))
	for tap, frames := range taps {
		var want, got []float32
		require.NoError(t, file.Read(tap+".npy", &want))
		for group := range slices.Chunk(frames.Data, max(1, len(frames.Data)/len(want))) {
			got = append(got, group[0])
		}
		assert.Less(t, testenv.RelativeError(want, got), Tolerance, tap)
	}
}

// AssertClose compares the taps in got with those in want.
func AssertClose(t testing.TB, want, got map[string]matrix.Dense, tolerance float64) {
	t.Helper()
	for tap, frames := range got {
		assert.Less(t, testenv.RelativeError(want[tap].Data, frames.Data), tolerance, tap)
	}
}
