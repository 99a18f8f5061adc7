package transform

import (
	"context"
	"errors"
	"maps"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/expr"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/matrix"
	"soundbite/torch"
)

func noiseClips(count, rows, cols int) []matrix.Dense {
	clips := make([]matrix.Dense, count)
	for i := range clips {
		clips[i] = testenv.NoiseMatrix(uint64(i), rows, cols)
	}
	return clips
}

func parseText(text string) (Transform, error) {
	list, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	return Parse(list[0])
}

func parse(t testing.TB, text string) Transform {
	t.Helper()
	transform, err := parseText(text)
	require.NoError(t, err)
	return transform
}

// alternating gives the clips the classes 0, 1, 0...
func alternating(clips []matrix.Dense) Training {
	targets := make([]float64, len(clips))
	for i := range targets {
		targets[i] = float64(i % 2)
	}
	return Training{Clips: InMemory(clips), Targets: targets, Classes: 2, Seed: 1}
}

func fit(t testing.TB, transform Transform, training Training) State {
	t.Helper()
	state, err := transform.Fit(t.Context(), tensors.Runtime(t), training)
	require.NoError(t, err)
	return state
}

func apply(t testing.TB, transform Transform, state State, clips ...matrix.Dense) []matrix.Dense {
	t.Helper()
	results, err := transform.Apply(t.Context(), tensors.Runtime(t), state, InMemory(clips))
	require.NoError(t, err)
	return results
}

// eachTransform runs a conformance test on every transform.
func eachTransform(t *testing.T, test func(t *testing.T, transform Transform)) {
	for _, text := range []string{"boaw(x,20)", "fisher(x,3,dims=4)", "select(x,3)", "power(x)", "l2(x)"} {
		t.Run(text, func(t *testing.T) { test(t, parse(t, text)) })
	}
	t.Run("voices", func(t *testing.T) { test(t, Voices{}) })
}

func TestParseNamesTheFault(t *testing.T) {
	for text, fault := range map[string]string{
		"pca(x)":           "not a transform",
		"boaw":             "first argument must be a feature",
		"boaw(words=5)":    "first argument must be a feature",
		"boaw(x,size=5)":   `no setting "size" (it has words)`,
		"boaw(x,1e9)":      "words must be a number from 1 to",
		"fisher(x,dims=0)": "dims must be a number",
		"select(x,2.5)":    "whole number",
		"select(x,y,5)":    "too many arguments",
		"power(x,nan)":     "exponent must be a number",
		"l2(x,2)":          "too many arguments",
	} {
		_, err := parseText(text)
		assert.ErrorContains(t, err, fault, text)
	}
}

func TestResultsIgnoreThreadsAndOtherClips(t *testing.T) {
	eachTransform(t, func(t *testing.T, transform Transform) {
		clips := noiseClips(6, 300, 7)
		state := fit(t, transform, alternating(clips))
		results := apply(t, transform, state, clips...)
		assert.Equal(t, transform.Learns(), state != nil)
		assert.Equal(t, transform.OnFrames(), results[0].Rows == 1)
		assert.Equal(t, results[4:5], apply(t, transform, state, clips[4]))

		runtime, err := torch.NewRuntime(torch.Config{Threads: 5})
		require.NoError(t, err)
		state, err = transform.Fit(t.Context(), runtime, alternating(clips))
		require.NoError(t, err)
		again, err := transform.Apply(t.Context(), runtime, state, InMemory(clips))
		require.NoError(t, err)
		assert.Equal(t, results, again)
		assert.Equal(t, noiseClips(6, 300, 7), clips, "the input changed")
	})
}

func TestScantOrSilentTrainingGivesFiniteResults(t *testing.T) {
	eachTransform(t, func(t *testing.T, transform Transform) {
		for _, clips := range [][]matrix.Dense{noiseClips(1, 1, 5), noiseClips(2, 1, 1), {matrix.New(50, 5), matrix.New(9, 5)}} {
			state := fit(t, transform, alternating(clips))
			for _, result := range apply(t, transform, state, clips[0], testenv.NoiseMatrix(9, 4, clips[0].Cols)) {
				assert.True(t, result.Finite())
			}
		}
	})
}

func TestFaultsOfClipsAreReported(t *testing.T) {
	eachTransform(t, func(t *testing.T, transform Transform) {
		runtime, training := tensors.Runtime(t), alternating(noiseClips(4, 30, 5))
		state := fit(t, transform, training)
		applyTo := func(ctx context.Context, clips Clips) error {
			_, err := transform.Apply(ctx, runtime, state, clips)
			return err
		}
		lost := errors.New("lost")
		unreadable := Clips{4, func(int) (matrix.Dense, error) { return matrix.Dense{}, lost }}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, applyTo(t.Context(), unreadable), lost)
		assert.ErrorIs(t, applyTo(cancelled, training.Clips), context.Canceled)
		assert.ErrorContains(t, applyTo(t.Context(), InMemory(noiseClips(1, 0, 5))), "no features")
		if !transform.Learns() {
			return
		}
		assert.ErrorContains(t, applyTo(t.Context(), InMemory(noiseClips(1, 30, 6))), "has 6 features, but the transform needs 5")
		_, err := transform.Fit(t.Context(), runtime, Training{Clips: unreadable})
		assert.ErrorIs(t, err, lost)
		_, err = transform.Fit(t.Context(), runtime, Training{})
		assert.ErrorContains(t, err, "no training clips")
	})
}

func damagedCopies(m matrix.Dense) []matrix.Dense {
	notFinite := matrix.Stack(m)
	notFinite.Data[0] = float32(math.NaN())
	return []matrix.Dense{
		{}, notFinite, matrix.New(m.Rows+1, m.Cols+1),
		{Rows: m.Rows, Cols: m.Cols, Data: m.Data[1:]},
		{Rows: -m.Rows, Cols: -m.Cols, Data: m.Data},
		{Rows: 1 << 32, Cols: 1 << 32},
	}
}

func TestDamagedStatesAreRefused(t *testing.T) {
	impossible := map[string]float32{"groups": 8, "columns": 5, "width": 5.5, "variances": 0, "weights": -1}
	eachTransform(t, func(t *testing.T, transform Transform) {
		training := alternating(noiseClips(4, 30, 5))
		state := fit(t, transform, training)
		for name, entry := range state {
			copies := damagedCopies(entry)
			if value, bounded := impossible[name]; bounded {
				copies = append(copies, matrix.Stack(entry))
				copies[len(copies)-1].Data[0] = value
			}
			for _, damaged := range copies {
				broken := maps.Clone(state)
				broken[name] = damaged
				_, err := transform.Apply(t.Context(), tensors.Runtime(t), broken, training.Clips)
				assert.ErrorContains(t, err, "missing or damaged", name)
				assert.Nil(t, transform.Columns(broken, []string{"a", "b", "c", "d", "e"}))
			}
		}
	})
}

func TestPowerAndL2(t *testing.T) {
	clip := matrix.Dense{Rows: 2, Cols: 3, Data: []float32{-9, 0, 16, 0, 0, 0}}
	roots := apply(t, parse(t, "power(x)"), nil, clip)
	assert.Equal(t, []float32{-3, 0, 4, 0, 0, 0}, roots[0].Data)
	assert.Equal(t, []float32{-0.6, 0, 0.8, 0, 0, 0}, apply(t, parse(t, "l2(x)"), nil, roots...)[0].Data)
	assert.InDelta(t, 2, apply(t, parse(t, "power(x,0.25)"), nil, clip)[0].Data[2], 1e-6)
}

func BenchmarkOnFrames(b *testing.B) {
	clips := noiseClips(100, 280, 65)
	for _, text := range []string{"boaw(lld)", "fisher(lld)"} {
		b.Run(text, func(b *testing.B) {
			transform := parse(b, text)
			for b.Loop() {
				apply(b, transform, fit(b, transform, alternating(clips)), clips...)
			}
		})
	}
}
