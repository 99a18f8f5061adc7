package testenv

import (
	"encoding/binary"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// WriteWAV writes mono float32 samples at 16 kHz, and returns the path.
func WriteWAV(t testing.TB, path string, samples []float32) string {
	t.Helper()
	const rate, float = 16000, 3
	size := uint32(4 * len(samples))
	var data []byte
	for _, field := range []any{
		[]byte("RIFF"), 36 + size, []byte("WAVEfmt "), uint32(16), []uint16{float, 1}, []uint32{rate, 4 * rate}, []uint16{4, 32},
		[]byte("data"), size, samples,
	} {
		var err error
		data, err = binary.Append(data, binary.LittleEndian, field)
		require.NoError(t, err)
	}
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}
