// Package testenv holds what the tests of several packages share.
package testenv

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"soundbite/internal/format/wav"
	"soundbite/matrix"
)

// Data returns a path under $SOUNDBITE_TESTDATA, and skips the test if that is unset.
func Data(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("SOUNDBITE_TESTDATA")
	if root == "" {
		t.Skip("SOUNDBITE_TESTDATA does not name the folder of real corpora")
	}
	return filepath.Join(root, filepath.Join(parts...))
}

// Repo returns a path under the repository's root.
func Repo(parts ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "..", "..", "..", filepath.Join(parts...))
}

// RelativeError returns |got - want| / |want| in the L2 norm, or +Inf if the lengths differ.
func RelativeError[T float32 | float64](want, got []T) float64 {
	if len(want) != len(got) {
		return math.Inf(1)
	}
	var distance, norm float64
	for i, value := range want {
		distance = math.Hypot(distance, float64(got[i]-value))
		norm = math.Hypot(norm, float64(value))
	}
	if distance == 0 {
		return 0
	}
	return distance / norm
}

// Noise returns n seeded draws from the standard normal distribution.
func Noise(seed uint64, n int) []float32 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

// NoiseMatrix is Noise in rows.
func NoiseMatrix(seed uint64, rows, cols int) matrix.Dense {
	return matrix.Dense{Rows: rows, Cols: cols, Data: Noise(seed, rows*cols)}
}

// Mutate calls parse on seeded, damaged copies of a valid input, and fails the test if it panics.
func Mutate(t testing.TB, valid []byte, rounds int, parse func(data []byte)) {
	t.Helper()
	round := 0
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("mutation %d caused a panic: %v", round, cause)
		}
	}()
	random := rand.New(rand.NewPCG(1, uint64(len(valid))))
	for ; round < rounds; round++ {
		data := slices.Clone(valid)
		for edits := 1 + random.IntN(4); edits > 0 && len(data) > 0; edits-- {
			at := random.IntN(len(data))
			switch random.IntN(8) {
			case 0:
				data = data[:at]
			case 1:
				data = slices.Delete(data, at, at+1)
			case 2:
				copy(data[at:], []byte{0xff, 0xff, 0xff, 0x7f})
			case 3, 4:
				data[at] = data[random.IntN(len(data))]
			default:
				data[at] = byte(random.Uint32())
			}
		}
		parse(data)
	}
}

// WriteWAV writes mono float32 samples at 16 kHz, and returns the path.
func WriteWAV(t testing.TB, path string, samples []float32) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, wav.Encode(samples, 16000), 0o600))
	return path
}
