package extract

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/encoder/signal"
	"soundbite/internal/testenv"
	"soundbite/matrix"
	"soundbite/torch"
)

func TestALongClipGivesTheFramesOfItsWindows(t *testing.T) {
	runtime, err := torch.NewRuntime(torch.Config{Device: "cpu", Threads: 1})
	require.NoError(t, err)
	// The descriptors depend on their neighbours and on the ends of the audio, as a network's frames do.
	source := &Source{Encoder: signal.Source{}, Info: signal.Source{}.Info()}
	tap, _ := source.Tap(signal.Descriptors)
	frames := func(length time.Duration, clips ...[]float32) (all []matrix.Dense) {
		leaf := &Leaf{Source: source, Taps: []encoder.Tap{tap}, Pool: Pool{Kind: Frames}, Width: tap.Width, ClipLength: length}
		rows, err := Samples(t.Context(), runtime, []*Leaf{leaf}, clips)
		require.NoError(t, err)
		for _, clip := range rows {
			all = append(all, clip[leaf])
		}
		return all
	}
	const window = encoder.SampleRate / 5
	short, long := testenv.Noise(1, window*12/5), testenv.Noise(2, (extraWindows+5)*window)
	windowed := frames(time.Second/5, short, long)
	assert.Equal(t, frames(0, short)[0], windowed[0])
	assert.Equal(t, matrix.Stack(frames(0, slices.Collect(slices.Chunk(long, window))...)...), windowed[1])
}
