package outdir_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/outdir"
)

func TestARecordKeepsWhatWasWritten(t *testing.T) {
	file := outdir.File{Path: filepath.Join(t.TempDir(), "new", "rows.csv"), Ours: regexp.MustCompile("^row")}
	stored := func() string {
		data, err := os.ReadFile(file.Path)
		require.NoError(t, err)
		return string(data)
	}
	failure := errors.New("the microphone is gone")

	require.ErrorIs(t, file.Record(func(w io.Writer) error {
		_, err := io.WriteString(w, "row 1\n")
		require.NoError(t, err)
		assert.Equal(t, "row 1\n", stored(), "a program that is killed now has kept it")
		return failure
	}), failure)
	assert.Equal(t, "row 1\n", stored())

	require.ErrorIs(t, file.Record(func(io.Writer) error { return failure }), failure)
	assert.Equal(t, "row 1\n", stored(), "a stream that never starts replaces nothing")

	require.NoError(t, os.WriteFile(file.Path, []byte("my notes"), 0o600))
	require.ErrorContains(t, file.Record(func(io.Writer) error { return nil }), "--overwrite")
}
