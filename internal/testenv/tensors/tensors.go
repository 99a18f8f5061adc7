// Package tensors runs tests' tensor work, on a GPU if there is one.
package tensors

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/torch"
)

// Runtime returns the default runtime, and fails the test if it leaks tensors.
func Runtime(t testing.TB) *torch.Runtime {
	t.Helper()
	runtime, err := torch.NewRuntime(torch.Config{})
	require.NoError(t, err)
	before := torch.Live()
	t.Cleanup(func() { assert.Equal(t, before, torch.Live(), "tensors leaked") })
	return runtime
}

// Run does work on a worker. That is another goroutine, so use assert there and not require.
func Run(t testing.TB, work func()) {
	t.Helper()
	require.NoError(t, Runtime(t).Run(func() error {
		work()
		return nil
	}))
}
