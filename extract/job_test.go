package extract_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/testenv"
	"soundbite/torch"
)

// everyPath has leaves that are pooled, written as they come, and paired.
func everyPath(t *testing.T, e encoder.Encoder) []*extract.Leaf {
	return leavesOf(t, feature.Planner{}, e, "x,framecbp(x,y,8)", "meanstd", "frames")
}

func TestOnePassServesEveryLeafAndTheCacheTheNext(t *testing.T) {
	b, e, clips := newBench(t), &fake{}, saved(t, noises(20)...)
	first := b.rows(clips, everyPath(t, e))
	assert.Equal(t, []string{"x", "y"}, e.batches[0].Taps)
	assert.Equal(t, 20, e.encoded())
	assert.Equal(t, first, b.rows(clips, everyPath(t, e)))
	assert.Zero(t, e.encoded())
}

func TestADamagedEntryCostsOneBatch(t *testing.T) {
	b, e, clips := newBench(t), &fake{}, saved(t, noises(20)...)
	first := b.rows(clips, everyPath(t, e))
	undisturbed := e.batches
	e.batches = nil
	require.NoError(t, os.Truncate(b.entries("*")[0], 20))
	assert.Equal(t, first, b.rows(clips, everyPath(t, e)))
	require.Len(t, e.batches, 1)
	assert.Contains(t, undisturbed, e.batches[0], "the batch is as it was, since batch-mates change rounding")
}

func TestAGrownCorpusCostsItsNewClips(t *testing.T) {
	b, network := newBench(t).on(torch.Config{Device: "cpu", Threads: 2}), &fake{}
	clips, leaves := saved(t, noises(80)...), leavesOf(t, feature.Planner{}, network, "x", "mean")
	b.fill(clips[:60], leaves)
	network.encoded()
	b.fill(clips, leaves)
	assert.Equal(t, 20, network.encoded())
}

func TestBatchesAreTheSameOnAnyMachineAndInAnyOrder(t *testing.T) {
	clips := saved(t, noises(20)...)
	batchesOn := func(config torch.Config) []encoder.Batch {
		e := &fake{}
		newBench(t).on(config).rows(clips, everyPath(t, e))
		return e.batches
	}
	want := batchesOn(torch.Config{Device: "cpu", Threads: 1})
	assert.Len(t, want[0].Clips, 4)
	assert.Len(t, want[len(want)-1].Clips, 1, "batches shrink towards the end")
	slices.Reverse(clips)
	assert.ElementsMatch(t, want, batchesOn(torch.Config{Device: "cpu", Threads: 7}))
}

// meeting is an encoder that waits until it is at work on two devices.
type meeting struct {
	fake
	arrived [2]chan struct{}
}

func (m *meeting) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	own := slices.Index([]torch.Device{"cpu:0", "cpu:1"}, torch.CurrentDevice())
	select {
	case <-m.arrived[own]:
	default:
		close(m.arrived[own])
	}
	<-m.arrived[1-own]
	m.fake.Encode(batch, emit)
}

func TestEachListedDeviceHasAWorker(t *testing.T) {
	clips, e := saved(t, noises(20)...), &meeting{arrived: [2]chan struct{}{make(chan struct{}), make(chan struct{})}}
	got := newBench(t).on(torch.Config{Device: "cpu:0,cpu:1", Threads: 2}).rows(clips, everyPath(t, e))
	assert.Equal(t, 20, e.encoded())
	assert.Equal(t, newBench(t).on(torch.Config{Device: "cpu"}).rows(clips, everyPath(t, &fake{})), got)
}

func TestBatchesHalveUntilTheyFit(t *testing.T) {
	clips, failures := saved(t, noises(40)...), 0
	tight := &fake{before: func(batch encoder.Batch) error {
		if len(batch.Clips) == 1 {
			return nil
		}
		failures++
		return torch.ErrOutOfMemory
	}}
	b := newBench(t).on(torch.Config{Device: "cpu", Threads: 1})
	got := b.rows(clips, everyPath(t, tight))
	assert.Equal(t, newBench(t).on(torch.Config{Device: "cpu"}).rows(clips, everyPath(t, &fake{})), got)
	assert.Less(t, failures, 10, "a size that failed is not tried again")
	assert.Empty(t, b.entries("*.partial"))

	full := &fake{before: func(encoder.Batch) error { return torch.ErrOutOfMemory }}
	assert.ErrorContains(t, newBench(t).try(t.Context(), clips, everyPath(t, full)), ".wav alone does not fit on ")
}

func TestFinishedWorkSurvivesAFailureOrAnInterruption(t *testing.T) {
	clips, broken := saved(t, noises(40)...), errors.New("broken")
	want := newBench(t).on(twoThreads).rows(clips, everyPath(t, &fake{}))
	for _, cause := range []error{broken, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		b, e := newBench(t).on(twoThreads), &fake{}
		e.before = func(encoder.Batch) error {
			if len(e.batches) >= 3 && errors.Is(cause, broken) {
				return broken
			} else if len(e.batches) >= 3 {
				cancel()
			}
			return nil
		}
		assert.ErrorIs(t, b.try(ctx, clips, everyPath(t, e)), cause)
		cancel()
		assert.Empty(t, b.entries("*.partial"))
		e = &fake{}
		assert.Equal(t, want, b.rows(clips, everyPath(t, e)))
		assert.Less(t, e.encoded(), len(clips))
	}
}

func TestBadClipsLeaveTheOthersAlone(t *testing.T) {
	signals := noises(8)
	const marked = 20
	signals[1], signals[2][50] = nil, marked
	b, e, clips := newBench(t), &fake{}, saved(t, signals...)
	e.before = func(batch encoder.Batch) error {
		for _, samples := range batch.Clips {
			if samples[50] == marked {
				samples[50] = 3e38 // a file with such a sample would be refused
			}
		}
		return nil
	}
	require.NoError(t, os.Remove(clips[3].Path))
	require.NoError(t, os.WriteFile(clips[4].Path, []byte("RIFF"), 0o600))
	leaves := leavesOf(t, feature.Planner{}, e, "y", "meanstd")
	rows, faults := b.fill(clips, leaves)
	for clip, want := range map[int]string{1: "1.wav", 2: "2.wav gives values that are not finite at y", 3: "3.wav: no such file", 4: "4.wav"} {
		assert.ErrorContains(t, faults[clip], want)
	}
	assert.Len(t, b.entries("*"), 4)
	assert.Equal(t, newBench(t).rows(clips[5:], leaves), rows[5:])

	e.encoded()
	_, faults = b.fill(slices.Delete(clips, 2, 3), leaves)
	assert.Error(t, faults[1])
	assert.Zero(t, e.encoded(), "a clip that cannot be read does not make its batch run again")
}

func TestSegmentsAreClipsOfTheirOwn(t *testing.T) {
	signal := testenv.Noise(1, 3*second)
	clips := slices.Repeat(saved(t, signal), 3)
	clips[0].End, clips[1].Start, clips[1].End, clips[2].Start = 1, 1, 2, 2
	leaves := everyPath(t, &fake{})
	assert.Equal(t, newBench(t).rows(saved(t, slices.Collect(slices.Chunk(signal, second))...), leaves), newBench(t).rows(clips, leaves))
}

func TestSharesOfAJobAddUp(t *testing.T) {
	b, e := newBench(t).on(twoThreads), &fake{}
	job, leaves := b.job(saved(t, noises(20)...)), everyPath(t, e)
	for i, share := range [][]int{job.Order[:10], job.Order[10:]} {
		require.NoError(t, job.Fill(t.Context(), b.cache.Dir, leaves, share))
		assert.Len(t, b.entries("*"), (i+1)*10*len(leaves))
		assert.Less(t, e.encoded(), 15)
		filled, err := job.Filled(t.Context(), b.cache.Dir, leaves)
		require.NoError(t, err)
		assert.Equal(t, i == 1, filled)
	}
}

func TestAFileIsKnownByItsContent(t *testing.T) {
	b, e, signals := newBench(t), &fake{}, noises(1)
	clips := saved(t, signals...)
	first := b.rows(clips, everyPath(t, e))
	e.encoded()
	moved := saved(t, signals...)
	assert.Equal(t, first, b.rows([]corpus.Clip{{File: "renamed", Segment: moved[0].Segment}}, everyPath(t, e)))
	assert.Zero(t, e.encoded())

	info, err := os.Stat(clips[0].Path)
	require.NoError(t, err)
	testenv.WriteWAV(t, clips[0].Path, testenv.Noise(9, len(signals[0])))
	require.NoError(t, os.Chtimes(clips[0].Path, info.ModTime(), info.ModTime()))
	assert.NotEqual(t, first, b.rows(clips, everyPath(t, e)))
}

func TestAReplacedFileIsNotCachedUnderTheOldKey(t *testing.T) {
	b, clips := newBench(t), saved(t, noises(2)...)
	job := b.job(clips)
	require.NoError(t, os.Rename(saved(t, testenv.Noise(9, second))[0].Path, clips[0].Path))
	require.NoError(t, job.Fill(t.Context(), b.cache.Dir, everyPath(t, &fake{}), job.Order))
	require.ErrorContains(t, job.Faults[0], "changed during the run")
	assert.Empty(t, b.entries(job.Clips[0].Key))
	assert.NotEmpty(t, b.entries(job.Clips[1].Key))
}
