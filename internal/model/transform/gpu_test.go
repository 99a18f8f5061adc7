package transform

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/expr"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
)

// The clips fill two blocks, so one of them straddles the boundary.
func TestAGPUTakesManyClipsAtOnce(t *testing.T) {
	count, runtime := tensors.PretendGPU(t, 500), tensors.Runtime(t)
	var clips []matrix.Dense
	for i := range 100 {
		clips = append(clips, testenv.NoiseMatrix(uint64(i), 150+i, 6))
	}
	for _, text := range []string{"boaw(x,20)", "fisher(x,4)"} {
		calls, err := expr.Parse(text)
		require.NoError(t, err)
		transform, err := Parse(calls[0])
		require.NoError(t, err)
		state, err := transform.Fit(t.Context(), runtime, Training{Clips: InMemory(clips)})
		require.NoError(t, err)
		count()
		got, err := transform.Apply(t.Context(), runtime, state, InMemory(clips))
		require.NoError(t, err)
		work := count()
		assert.LessOrEqual(t, work.BlockingReads, 2, text)
		assert.Less(t, work.Kernels, 2*len(clips), text)
		want, err := transform.Apply(t.Context(), runtime.OnCPU(), state, InMemory(clips))
		require.NoError(t, err)
		assert.Less(t, testenv.RelativeError(matrix.Stack(want...).Data, matrix.Stack(got...).Data), 1e-3, text)
	}
}
