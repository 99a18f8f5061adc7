package extract_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/ground/spill"
	"soundbite/internal/model/feature"
	"soundbite/internal/testenv"
	"soundbite/torch"
)

func TestALongClipIsNotHeldInMemory(t *testing.T) {
	b, e := newBench(t), &fake{}
	clips, leaves := saved(t, testenv.Noise(1, spill.Threshold/4+second)), leavesOf(t, feature.Planner{}, e, "x", "chunks")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := b.rows(clips, leaves)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(spill.Threshold/2))

	samples, err := b.job(clips).Clips[0].Samples(t.Context())
	require.NoError(t, err)
	want, err := extract.Samples(t.Context(), b.runtime, leaves, [][]float32{samples})
	require.NoError(t, err)
	assert.Equal(t, want[0][leaves[0]], got[0][0])
}

func TestACachedEntryIsReadOnce(t *testing.T) {
	b := newBench(t)
	clips, leaves := saved(t, noises(1)...), leavesOf(t, feature.Planner{}, &fake{}, "x", "mean")
	want, job := b.rows(clips, leaves), b.job(clips)
	require.NoError(t, job.Fill(t.Context(), b.cache.Dir, leaves, job.Order))
	require.NoError(t, os.Remove(b.entries("*")[0]))
	got, err := job.Load(b.cache.Dir, leaves[0], job.Clips[0].Key)
	require.NoError(t, err)
	assert.Equal(t, want[0][0], got)
}

func TestAClipThatDoesNotFitGoesInSmallerPasses(t *testing.T) {
	tight := &fake{before: func(batch encoder.Batch) error {
		if batch.Halvings < 3 {
			return torch.ErrOutOfMemory
		}
		return nil
	}}
	clips := saved(t, noises(1)...)
	assert.Equal(t, newBench(t).rows(clips, everyPath(t, &fake{})), newBench(t).rows(clips, everyPath(t, tight)))
}
