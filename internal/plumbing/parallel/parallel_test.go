package parallel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachRunsEveryJobOnceWithinTheLimit(t *testing.T) {
	var running atomic.Int64
	runs := make([]int, 1000)
	require.NoError(t, Each(t.Context(), 3, len(runs), func(i int) error {
		assert.LessOrEqual(t, running.Add(1), int64(3))
		defer running.Add(-1)
		runs[i]++
		return nil
	}))
	assert.Equal(t, slices.Repeat([]int{1}, len(runs)), runs)
}

func TestEachStopsAtTheFirstError(t *testing.T) {
	failure, started := errors.New("failure"), 0
	assert.ErrorIs(t, Each(t.Context(), 1, 10, func(int) error {
		started++
		return failure
	}), failure)
	assert.Equal(t, 1, started)
}

func TestVisitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var visited []string
	assert.ErrorIs(t, Visit(ctx, 1, []string{"a", "b"}, func(item string) {
		visited = append(visited, item)
		cancel()
	}), context.Canceled)
	assert.Equal(t, []string{"a"}, visited)
}
