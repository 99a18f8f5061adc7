package finetune

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/expr"
	"soundbite/extract"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/matrix"
	"soundbite/torch"
)

// task is noise of two colours, as classes or as numbers.
type task struct {
	top      *Top
	examples Examples
}

func newTask(t *testing.T, toy string, classes int, call string) task {
	parsed, err := expr.Parse(call)
	require.NoError(t, err)
	options, err := Parse(parsed[0])
	require.NoError(t, err)
	top := mustTop(t, pooledLeaves(openToy(t, toy), 0), options)

	const count = 48
	clips := lists.Map(lists.UpTo(count), func(i int) []float32 {
		samples := testenv.Noise(uint64(i), 4000+50*i)
		for n := 1; n < len(samples); n++ {
			samples[n] += 0.9 * float32(i%2) * samples[n-1]
		}
		return samples
	})
	rows := extracted(t, append([]*extract.Leaf{top.Input}, top.Leaves...), clips...)
	return task{top, Examples{
		Load:    func(leaf *extract.Leaf, row int) (matrix.Dense, error) { return rows[row][leaf], nil },
		Keys:    lists.Map(lists.UpTo(count), func(i int) string { return fmt.Sprint(i) }),
		Targets: lists.Map(lists.UpTo(count), func(i int) float64 { return float64(i % 2) }),
		Classes: classes, Train: lists.UpTo(32), Watch: lists.UpTo(count)[32:],
		Seed: 1, Cache: t.TempDir(), Report: func(float64) {},
	}}
}

func (k task) fit(ctx context.Context, t *testing.T) (result Result, err error) {
	runtime := runtimeAt(t, torch.Full)
	err = runtime.Run(func() (err error) {
		result, err = k.top.Fit(ctx, runtime, k.examples)
		return err
	})
	return result, err
}

// separation is how far apart the two colours' watched clips lie, beside their spread within a colour.
func (k task) separation(t *testing.T, weights Weights) float64 {
	tuned, err := weights.In(k.top.Source.Encoder)
	require.NoError(t, err)
	defer tuned.Close()
	var ratio float64
	require.NoError(t, runtimeAt(t, torch.Full).Run(func() error {
		vectors, err := k.top.pooled(k.examples.Watch, k.examples.tunedLeaves(t.Context(), k.top, tuned))
		x := torch.FromMatrix(matrix.Stack(vectors...)).Reshape(len(vectors)/2, 2, -1)
		means := x.Mean(0)
		between := means.Select(0, 0).Sub(means.Select(0, 1)).Square().Sum().Item()
		ratio = between / x.Sub(means).Square().Mean(0, 1).Sum().Item()
		return err
	}))
	return ratio
}

func TestAPlantedEffectIsLearnt(t *testing.T) {
	for _, toy := range []string{"stored", "convnet"} {
		for _, classes := range []int{0, 2} {
			for _, call := range []string{"finetune(lr=0.003,epochs=20)", "finetune(lr=0.02,lora=2,epochs=20)"} {
				t.Run(fmt.Sprint(toy, classes, call), func(t *testing.T) {
					k := newTask(t, toy, classes, call)
					result, err := k.fit(t.Context(), t)
					require.NoError(t, err)
					require.False(t, result.Frozen(), result.String())
					assert.Less(t, result.Losses[len(result.Losses)-1], result.Losses[0]/2)
					assert.Greater(t, k.separation(t, result.Weights), 1.25*k.separation(t, nil))
				})
			}
		}
	}
}

func TestAUselessTrainingKeepsTheFrozenEncoder(t *testing.T) {
	for call, reason := range map[string]string{
		"finetune(epochs=1,lr=1e-8)":        "changed nothing",
		"finetune(epochs=1,lr=1e-8,lora=2)": "changed nothing",
		"finetune(epochs=1,lr=1)":           "diverged",
		"finetune(epochs=3,lr=1,lora=2)":    "diverged",
	} {
		for _, toy := range []string{"base", "stored", "convnet"} {
			t.Run(toy+" "+call, func(t *testing.T) {
				k := newTask(t, toy, 2, call)
				k.examples.Watch = nil // neither needs other speakers to show it
				result, err := k.fit(t.Context(), t)
				require.NoError(t, err)
				assert.True(t, result.Frozen())
				assert.Empty(t, result.Weights)
				assert.Regexp(t, "^the frozen encoder, as .*"+reason, result.String())
			})
		}
	}
}

// The watched clips' frames are swapped with those of the other colour, so only their frozen features are right.
func TestHarmToTheWatchedSpeakersKeepsTheFrozenEncoder(t *testing.T) {
	for _, classes := range []int{0, 2} {
		k := newTask(t, "stored", classes, "finetune(epochs=2,lr=0.001)")
		load := k.examples.Load
		k.examples.Load = func(leaf *extract.Leaf, row int) (matrix.Dense, error) {
			if leaf == k.top.Input && slices.Contains(k.examples.Watch, row) {
				row ^= 1
			}
			return load(leaf, row)
		}
		result, err := k.fit(t.Context(), t)
		require.NoError(t, err)
		assert.True(t, result.Frozen())
		assert.Contains(t, result.String(), "did harm")

		k.examples.Watch = nil
		result, err = k.fit(t.Context(), t)
		require.NoError(t, err)
		assert.Equal(t, "the tuned encoder", result.String())
	}
}

func TestOneLabelKeepsTheFrozenEncoder(t *testing.T) {
	k := newTask(t, "base", 2, "finetune")
	k.examples.Train = []int{0, 2, 4}
	result, err := k.fit(t.Context(), t)
	require.NoError(t, err)
	assert.True(t, result.Frozen())
	assert.Contains(t, result.String(), "the same label")
}

func TestAnInterruptedTrainingGoesOnAsIfUnbroken(t *testing.T) {
	k := newTask(t, "base", 2, "finetune(lr=0.001,batch=4,epochs=4,lora=2)")
	want, err := k.fit(t.Context(), t)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var reports []float64
	k.examples.Cache = t.TempDir()
	k.examples.Report = func(done float64) {
		reports = append(reports, done)
		if done > 0.3 {
			cancel()
		}
	}
	_, err = k.fit(ctx, t)
	require.ErrorIs(t, err, context.Canceled)
	reports = nil
	got, err := k.fit(t.Context(), t)
	require.NoError(t, err)
	assert.Greater(t, reports[0], 0.25)
	// A GPU adds some sums in no fixed order.
	assert.InEpsilonSlice(t, want.Losses, got.Losses, 1e-4)
	require.NotEmpty(t, want.Weights)
	for name := range want.Weights {
		assert.Less(t, testenv.RelativeError(want.Weights[name], got.Weights[name]), 1e-2, name)
	}

	k.examples.Load = nil // the cache has all that is needed
	again, err := k.fit(t.Context(), t)
	require.NoError(t, err)
	assert.Equal(t, got, again)
}

func TestHalfwayWeightsHaveMovedHalfAsFar(t *testing.T) {
	for _, call := range []string{"finetune(epochs=1,lr=0.01)", "finetune(epochs=1,lr=0.01,lora=2)"} {
		k := newTask(t, "base", 2, call)
		job := k.job(t)
		job.Stop = nil
		result, err := k.train(t, job)
		require.NoError(t, err)
		require.NoError(t, runtimeAt(t, torch.Full).Run(func() error {
			var changes []float64
			for _, weights := range []Weights{result.Weights, k.top.halfway(result.Weights)} {
				tuned, err := weights.In(k.top.Source.Encoder)
				if err != nil {
					return err
				}
				changes = append(changes, k.top.change(tuned))
				assert.NoError(t, tuned.Close())
			}
			assert.InEpsilon(t, changes[0]/2, changes[1], 1e-3, call)
			return nil
		}))
	}
}
