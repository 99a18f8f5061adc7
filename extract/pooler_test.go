package extract_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"soundbite/encoder"
	"soundbite/encoder/glu"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
)

// plainPool is pooling as the manual defines it.
func plainPool(frames matrix.Dense, pool extract.Pool, samples int) matrix.Dense {
	if pool.Kind == extract.Frames {
		return frames
	}
	n := 1
	if pool.Kind == extract.Chunks {
		n = min(frames.Rows, int(math.Ceil(float64(samples)/second/pool.Chunk.Seconds())))
	}
	var rows []matrix.Dense
	for i := range n {
		chunk := frames.Slice(i*frames.Rows/n, (i+1)*frames.Rows/n)
		var means, deviations []float32
		for column := range chunk.Cols {
			values := make([]float64, chunk.Rows)
			for row := range values {
				values[row] = float64(chunk.Row(row)[column])
			}
			mean, deviation := stat.PopMeanStdDev(values, nil)
			if chunk.Rows == 1 {
				deviation = 0
			}
			means, deviations = append(means, float32(mean)), append(deviations, float32(deviation))
		}
		if pool.Kind == extract.MeanStd {
			means = append(means, deviations...)
		}
		rows = append(rows, matrix.Vector(means))
	}
	return matrix.Stack(rows...)
}

func TestPoolingIsPlainArithmeticWhereverPiecesAreCut(t *testing.T) {
	var signals [][]float32
	for i, length := range []int{hop, 2*hop + 1, second, 5 * second, 5*second + 1, 12 * second} {
		signals = append(signals, testenv.Noise(uint64(i), length))
	}
	leaves := leavesOf(t, feature.Planner{}, &fake{}, "x,y,framecbp(x,y,7),framecbp(y,x,16),framecbp(y,y,8)",
		"mean", "meanstd", "frames", "chunks", "chunks:250ms", "chunks:15625us")
	for clip, rows := range newBench(t).rows(saved(t, signals...), leaves) {
		for i, leaf := range leaves {
			frames := fakeFrames(signals[clip], leaf.Taps[0].Name)
			if leaf.Fusion != nil {
				var err error
				frames, err = leaf.Fusion.Fuse(frames, fakeFrames(signals[clip], leaf.Taps[1].Name))
				require.NoError(t, err)
			}
			want := plainPool(frames, leaf.Pool, len(signals[clip]))
			require.Equal(t, []int{want.Rows, want.Cols}, []int{rows[i].Rows, rows[i].Cols}, "clip %d, %s, %v", clip, leaf.Name, leaf.Pool)
			assert.Less(t, testenv.RelativeError(want.Data, rows[i].Data), 1e-5, "clip %d, %s, %v", clip, leaf.Name, leaf.Pool)
		}
	}
}

func TestADeviationKeepsItsDigitsFarFromZero(t *testing.T) {
	signal := testenv.Noise(1, 30*second)
	leaves := leavesOf(t, feature.Planner{}, &fake{}, "x", "meanstd")
	want := plainPool(fakeFrames(signal, "x"), leaves[0].Pool, len(signal))
	assert.InEpsilon(t, want.Data[3], newBench(t).rows(saved(t, signal), leaves)[0][0].Data[3], 1e-5)
}

func TestWideRowsComeInSeveralTransfers(t *testing.T) {
	signal := testenv.Noise(1, second)
	leaves := leavesOf(t, feature.Planner{}, &fake{}, "framecbp(x,y,131072)", "meanstd")
	frames, err := leaves[0].Fusion.Fuse(fakeFrames(signal, "x"), fakeFrames(signal, "y"))
	require.NoError(t, err)
	require.Greater(t, len(frames.Data), extract.MaxWaiting)
	got := newBench(t).rows(saved(t, signal), leaves)[0][0]
	assert.Less(t, testenv.RelativeError(plainPool(frames, leaves[0].Pool, second).Data, got.Data), 1e-5)
}

func TestPaddingIsKeptOnlyForTheLeavesThatWantIt(t *testing.T) {
	leaves := leavesOf(t, feature.Planner{KeepPadding: true}, &fake{}, "x,asr(ll)", "frames")
	require.Equal(t, encoder.Scores, leaves[1].Name)
	rows := newBench(t).rows(saved(t, noises(1)...), leaves)[0]
	assert.Equal(t, []int{101, 100}, []int{rows[0].Rows, rows[1].Rows})
}

func TestAnEncoderThatMiscountsIsCaught(t *testing.T) {
	for _, surplus := range []int{-1, 1} {
		b := newBench(t)
		err := b.try(t.Context(), saved(t, noises(1)...), leavesOf(t, feature.Planner{}, &fake{surplus: surplus}, "x", "frames"))
		assert.ErrorContains(t, err, "frames that it promised of 0.wav at x")
		assert.Empty(t, b.entries("*"))
	}
}

func TestAGPUPoolsManyClipsInAsFewKernelsAsTwo(t *testing.T) {
	count, b := tensors.PretendGPU(t, 4096), newBench(t)
	network, err := glu.Open(testenv.Repo("testdata", "wav2letter", "torch7", "toy-gpu61.bin"))
	require.NoError(t, err)
	defer network.Close()
	leaves := leavesOf(t, feature.Planner{}, network, "conv2,glu2", "meanstd", "chunks:250ms")
	work := func(clips int) tensors.Work {
		require.NoError(t, b.job(saved(t, noises(clips)...)).FillAsOneBatch(t.Context(), t.TempDir(), leaves, lists.UpTo(clips)))
		return count()
	}
	work(1) // loads the weights
	two := work(2)
	assert.Equal(t, tensors.Work{Kernels: two.Kernels, BlockingReads: 1, FFTPlans: 1}, work(12))
}
