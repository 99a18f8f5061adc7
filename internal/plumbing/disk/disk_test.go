package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	path, failure := filepath.Join(t.TempDir(), "new", "file"), errors.New("failure")
	require.NoError(t, WriteBytes(path, []byte("old")))
	assert.ErrorIs(t, Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<16))
		return errors.Join(err, failure)
	}), failure)

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestALockIsOpenForWritingAsNFSDemands(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	lock := NewLock(path)
	require.NoError(t, lock.Lock())
	defer lock.Close()
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	i := slices.IndexFunc(descriptors, func(link string) bool {
		target, _ := os.Readlink(link)
		return target == path
	})
	require.GreaterOrEqual(t, i, 0)
	link, err := os.Lstat(descriptors[i])
	require.NoError(t, err)
	assert.NotZero(t, link.Mode()&0o200)
}
