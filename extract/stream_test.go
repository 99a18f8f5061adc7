package extract_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/part/featurefile"
	"soundbite/matrix"
)

func (b bench) stream(clips []corpus.Clip, leaves []*extract.Leaf, half bool) ([]*extract.Array, error) {
	job := b.job(clips)
	lengths, err := job.Measure(b.Context(), leaves)
	require.NoError(b, err)
	return job.Stream(b.Context(), filepath.Join(b.cache.Dir, "frames"), leaves, lengths, half)
}

func assertStreamed(b bench, clips []corpus.Clip, e *fake, half bool, want [][]float32) {
	b.Helper()
	arrays, err := b.stream(clips, leavesOf(b.T, feature.Planner{}, e, "x,y", "frames"), half)
	require.NoError(b, err)
	for _, array := range arrays {
		var frames []matrix.Dense
		for clip, signal := range want {
			frames = append(frames, fakeFrames(signal, array.Leaf.Name))
			assert.Equal(b, frames[clip].Rows, array.Rows[clip])
		}
		all := matrix.Stack(frames...)
		file, err := featurefile.AppendNpyValues(featurefile.NpyHeader(all.Rows, all.Cols, half), all.Data, half)
		require.NoError(b, err)
		got, err := os.ReadFile(array.Path)
		require.NoError(b, err)
		assert.Equal(b, file, got)
	}
}

func TestFramesAreStreamedInTheManifestsOrder(t *testing.T) {
	b, signals := newBench(t), noises(9)
	clips := append(saved(t, make([]float32, hop-1)), saved(t, signals...)...)
	assertStreamed(b, clips, &fake{}, false, signals)
	assertStreamed(b, clips, &fake{}, true, signals)
	signals[0], signals[1] = noises(2)[1], noises(2)[0]
	assertStreamed(b, saved(t, signals...), &fake{}, true, signals) // files of the same size are not taken for these
}

func TestStreamingResumes(t *testing.T) {
	b, e, signals := newBench(t).on(twoThreads), &fake{}, noises(40)
	clips := saved(t, signals...)
	e.before = func(encoder.Batch) error {
		if len(e.batches) == 5 {
			return errors.New("broken")
		}
		return nil
	}
	arrays, err := b.stream(clips, leavesOf(t, feature.Planner{}, e, "x,y", "frames"), false)
	require.ErrorContains(t, err, "broken")
	e = &fake{}
	assertStreamed(b, clips, e, false, signals)
	assert.Less(t, e.encoded(), len(clips))

	require.NoError(t, os.Truncate(arrays[0].Path, 1000))
	assertStreamed(b, clips, e, false, signals)
	assert.Equal(t, len(clips), e.encoded(), "a cut file is begun again")
}

func TestStreamingRefusals(t *testing.T) {
	b, e, signals := newBench(t), &fake{}, noises(1)
	leaves := leavesOf(t, feature.Planner{}, e, "y", "frames")
	leaves[0].Width = 1 << 52
	_, err := b.stream(saved(t, signals...), leaves, false)
	assert.ErrorContains(t, err, "the frames take 1.6 EiB")
	assert.Zero(t, e.encoded())
	assert.NoDirExists(t, filepath.Join(b.cache.Dir, "frames"))

	signals[0][50] = 1
	e.before = func(batch encoder.Batch) error {
		batch.Clips[0][50] *= 1e5 // a file with such a sample would be refused
		return nil
	}
	_, err = b.stream(saved(t, signals...), leavesOf(t, feature.Planner{}, e, "y", "frames"), true)
	assert.ErrorContains(t, err, "y: the value 100000 does not fit in float16")
}
