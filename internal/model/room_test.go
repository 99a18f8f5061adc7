package model

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/torch"
)

func TestFoldsThatRunOutOfMemoryAreTriedAgainWithFewerBesideThem(t *testing.T) {
	for room, want := range map[int64]int64{0: 0, 1: 40, 3: 40} {
		var running, done atomic.Int64
		err := eachWithRoom(t.Context(), 6, 40, func(int) error {
			defer running.Add(-1)
			if running.Add(1) > room {
				return torch.ErrOutOfMemory
			}
			runtime.Gosched()
			done.Add(1)
			return nil
		})
		assert.Equal(t, room == 0, err != nil)
		assert.Equal(t, want, done.Load())
	}
}
