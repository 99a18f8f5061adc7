package transform

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"soundbite/acoustic"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

func zScores(state State, frame []float32) []float64 {
	scores := widen(frame)
	floats.Sub(scores, widen(state["mean"].Data))
	floats.Mul(scores, widen(state["scale"].Data))
	return scores
}

func TestBagMatchesASearchOfEveryWord(t *testing.T) {
	const size = 40
	clips := noiseClips(3, bagBlock+45, 65)
	for frame := 0; frame < clips[0].Rows; frame += 2 {
		clear(clips[0].Row(frame)[59:]) // unvoiced frames give equal words
	}
	transform := parse(t, "boaw(lld,words=40)")
	state := fit(t, transform, alternating(clips))

	var want []float64
	for _, columns := range acoustic.Groups() {
		counts, distances := make([]float64, size), make([]float64, size)
		for frame := range clips[0].Rows {
			x := lists.Pick(zScores(state, clips[0].Row(frame)), columns)
			for word := range distances {
				distances[word] = floats.Distance(x, lists.Pick(widen(state["words"].Row(word)), columns), 2)
			}
			counts[floats.MinIdx(distances)]++
		}
		for _, count := range counts {
			want = append(want, math.Log10(count+1))
		}
	}
	assert.InDeltaSlice(t, want, apply(t, transform, state, clips[0])[0].Data, 1e-6)
}

func TestOnlyDescriptorsHaveGroups(t *testing.T) {
	clips := noiseClips(2, 700, 65)
	width := func(text string, columns []string) int {
		transform := parse(t, text)
		return apply(t, transform, fit(t, transform, Training{Clips: InMemory(clips), Columns: columns}), clips[0])[0].Cols
	}
	assert.Equal(t, 8*1200, width("boaw(lld)", nil))
	assert.Equal(t, 8*1200, width("boaw(power(lld))", acoustic.DescriptorNames()))
	assert.Equal(t, 1200, width("boaw(block3)", nil))
}

func TestSampleIsBoundedEvenAndShuffled(t *testing.T) {
	const rows = 40
	loads := 0
	numbered := Clips{100_000, func(i int) (matrix.Dense, error) {
		loads++
		clip := matrix.New(rows, 1)
		for frame := range clip.Data {
			clip.Data[frame] = float32(i*rows + frame)
		}
		return clip, nil
	}}
	sample, err := numbered.sample(t.Context(), rand.New(rand.NewPCG(1, 0)))
	require.NoError(t, err)
	assert.LessOrEqual(t, loads, sampleClips+1)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(sample.Data))), sampleFrames)

	var within []float64
	sources := map[int]bool{}
	for _, number := range sample.Data[:1000] {
		within, sources[int(number)/rows] = append(within, float64(int(number)%rows)), true
	}
	assert.InDelta(t, (rows-1)/2.0, stat.Mean(within, nil), 1.5)
	assert.Greater(t, len(sources), 700)
}
