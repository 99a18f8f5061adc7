package finetune

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

// job draws the leaves of a batch's clips together, so that no clip's loss can be found alone.
func (k task) job(t *testing.T) Job {
	return Job{
		Load: func(row int) (matrix.Dense, error) { return k.examples.Load(k.top.Input, row) },
		Loss: func(batch Batch) torch.Tensor {
			x := torch.Cat(1, batch.Outputs[k.top.Leaves[0]].Rows, batch.Outputs[k.top.Leaves[1]].Rows)
			return x.Sub(x.Mean(0)).Square().Sum()
		},
		Train: k.examples.Train, Stop: k.examples.Watch,
		Checkpoint: k.top.Checkpoint(t.TempDir()), Report: func(float64) {},
	}
}

func (k task) train(t *testing.T, job Job) (result Result, err error) {
	err = runtimeAt(t, torch.Full).Run(func() (err error) {
		result, err = k.top.Train(t.Context(), job)
		return err
	})
	return result, err
}

func TestAJobWithStopRowsKeepsItsBestEpoch(t *testing.T) {
	k := newTask(t, "base", 2, "finetune(lr=0.001,epochs=8)")
	job := k.job(t)
	result, err := k.train(t, job)
	require.NoError(t, err)
	assert.Positive(t, result.Epoch)
	assert.Equal(t, slices.Min(result.StopLosses), result.StopLosses[result.Epoch])

	opposed := k.job(t)
	opposed.Loss = func(batch Batch) torch.Tensor {
		if slices.Contains(job.Stop, batch.Rows[0]) {
			return job.Loss(batch).Mul(-1)
		}
		return job.Loss(batch)
	}
	result, err = k.train(t, opposed)
	require.NoError(t, err)
	assert.True(t, result.Frozen())
	assert.Empty(t, result.Weights)
	assert.Len(t, result.Losses, patience)
}

// cramped is a network that runs out of memory for more than so many sequences.
type cramped struct {
	network
	most int
}

func (n cramped) Forward(depth int, x torch.Tensor, lengths []int) torch.Tensor {
	if len(lengths) > n.most {
		torch.Abort(torch.ErrOutOfMemory)
	}
	return n.network.Forward(depth, x, lengths)
}

func TestAStepThatDoesNotFitIsSplit(t *testing.T) {
	k := newTask(t, "base", 2, "finetune(lr=0.001,lora=2)")
	withRoomFor := func(clips int) (loss float64, weights Weights, err error) {
		err = runtimeAt(t, torch.Full).Run(func() error {
			r := k.top.newTraining(k.job(t))
			r.trainee.network = cramped{r.trainee.network, clips}
			loss, weights = r.epoch(t.Context(), 2), r.trainee.values()
			return nil
		})
		return loss, weights, err
	}
	wantLoss, want, err := withRoomFor(100)
	require.NoError(t, err)
	for _, clips := range []int{1, 3} {
		gotLoss, got, err := withRoomFor(clips)
		require.NoError(t, err)
		assert.InEpsilon(t, wantLoss, gotLoss, 1e-4)
		for name := range want {
			assert.Less(t, testenv.RelativeError(want[name], got[name]), 1e-2, name)
		}
	}

	_, _, err = withRoomFor(0)
	require.ErrorIs(t, err, torch.ErrOutOfMemory)
	assert.ErrorContains(t, err, "--device cpu")
}

func TestPartsAreBoundedBeforeAnythingFails(t *testing.T) {
	var parts [][2]int
	tensors.Run(t, func() {
		frames := []int{maxFrames / 2, maxFrames / 2, 1, 2 * maxFrames, 1}
		newRoom().inParts(frames, func(first, end int) { parts = append(parts, [2]int{first, end}) })
	})
	assert.Equal(t, [][2]int{{0, 2}, {2, 3}, {3, 4}, {4, 5}}, parts)
}

// longInput returns the frames of so many clips as those of one.
func (k task) longInput(t *testing.T, clips int) matrix.Dense {
	return matrix.Stack(lists.Map(lists.UpTo(clips), func(i int) matrix.Dense {
		input, err := k.examples.Load(k.top.Input, i%len(k.examples.Keys))
		require.NoError(t, err)
		return input
	})...)
}

func TestALongClipIsAppliedInParts(t *testing.T) {
	k := newTask(t, "stored", 2, "finetune")
	input := k.longInput(t, 500)
	require.Greater(t, input.Rows, maxFrames)
	tuned, err := Weights{}.In(k.top.Source.Encoder)
	require.NoError(t, err)
	defer tuned.Close()
	var want map[*extract.Leaf]Output
	require.NoError(t, runtimeAt(t, torch.Full).Run(func() error {
		want = k.top.forward(tuned.network, []clip{k.top.clipOf(tuned.network, input)})
		for leaf, got := range k.top.Apply(tuned, input) {
			assert.Less(t, testenv.RelativeError(want[leaf].Rows.Matrix().Data, got.Data), 1e-4)
		}
		return nil
	}))
	assert.Len(t, want, 2)
}

func TestFittingGoesOnInAFullGPU(t *testing.T) {
	count := tensors.PretendGPU(t, 1024)
	k := newTask(t, "base", 2, "finetune(lr=0.001,epochs=2,batch=256)")
	k.examples.Train = slices.Repeat(k.examples.Train, 8)
	count()
	want, err := k.fit(t.Context(), t)
	require.NoError(t, err)
	whole := count()

	count = tensors.PretendGPU(t, 1)
	k.examples.Cache = t.TempDir()
	got, err := k.fit(t.Context(), t)
	require.NoError(t, err)
	assert.Greater(t, count().Kernels, whole.Kernels, "the steps were split")
	assert.False(t, got.Frozen(), got.String())
	assert.InEpsilonSlice(t, want.Losses, got.Losses, 1e-4)
}
