package transformertest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/internal/testenv"
	"soundbite/internal/testenv/tensors"
	"soundbite/torch"
)

// Conform checks what encoder.Encoder promises.
func Conform(t *testing.T, open Opener) {
	for name, check := range map[string]func(*testing.T, Opener){
		"batch-mates change nothing":     checkBatchMates,
		"other taps change nothing":      checkTapsAlone,
		"int8 is the same in any batch":  CheckInt8Alone,
		"odd clips give finite frames":   checkOddClips,
		"rounding stays near float32":    checkPrecisions,
		"workers share the same weights": checkWorkers,
	} {
		t.Run(name, func(t *testing.T) { check(t, open) })
	}
}

func scaled(samples []float32, gain float32) []float32 {
	result := make([]float32, len(samples))
	for i, sample := range samples {
		result[i] = gain * sample
	}
	return result
}

func checkBatchMates(t *testing.T, open Opener) {
	quiet, loud := scaled(Speech(t)[:11_200], 1e-3), testenv.Noise(1, 9*encoder.SampleRate)
	together := Encode(t, open, torch.Full, encoder.Batch{Clips: [][]float32{quiet, loud, quiet}})
	alone := Alone(t, open, quiet)
	AssertClose(t, alone, together[0], Tolerance)
	AssertClose(t, Alone(t, open, loud), together[1], Tolerance)
	AssertClose(t, alone, together[2], Tolerance)
}

func checkTapsAlone(t *testing.T, open Opener) {
	speech := Speech(t)
	all := Alone(t, open, speech)
	for tap := range all {
		AssertClose(t, all, Alone(t, open, speech, tap), Tolerance)
	}
}

func checkOddClips(t *testing.T, open Opener) {
	e, err := open()
	require.NoError(t, err)
	require.NoError(t, e.Close())
	shortest := e.Info().MinSamples
	clips := [][]float32{make([]float32, 8000), slices.Repeat([]float32{0.7}, 8000), scaled(Speech(t), 32768)}
	for _, length := range []int{shortest, shortest + 1, 639, 640, 641, 15_999, 16_000, 16_001} {
		clips = append(clips, testenv.Noise(2, max(length, shortest)))
	}
	for i, taps := range Encode(t, open, torch.Full, encoder.Batch{Clips: clips}) {
		for tap, frames := range taps {
			assert.True(t, frames.Rows > 0 && frames.Finite(), "clip %d, %s", i, tap)
		}
	}
}

func checkPrecisions(t *testing.T, open Opener) {
	speech := Speech(t)
	for _, precision := range []torch.Precision{torch.BF16, torch.Int8} {
		alone := Encode(t, open, precision, encoder.Batch{Clips: [][]float32{speech}})[0]
		AssertClose(t, Alone(t, open, speech), alone, 0.1)
	}
}

// CheckInt8Alone demands the same bits of a clip alone on several cores as among others on one. Nothing less will
// do: where a last bit changes the rounding to a byte, the following layers magnify the change.
func CheckInt8Alone(t *testing.T, open Opener) {
	e, err := open()
	require.NoError(t, err)
	defer e.Close()
	clips := [][]float32{testenv.Noise(1, 9000), Speech(t), Speech(t)[:3000], testenv.Noise(2, 50_001)}
	config := torch.Config{Device: "cpu", Precision: torch.Int8, Threads: 1}
	together := encodeOn(t, e, config, encoder.Batch{Clips: clips})
	config.Threads = 16 // with fewer, oneDNN does not cut its sums
	for i := range clips {
		for tap, alone := range encodeOn(t, e, config, encoder.Batch{Clips: clips[i : i+1]})[0] {
			assert.Zero(t, testenv.RelativeError(together[i][tap].Data, alone.Data), "clip %d, %s", i, tap)
		}
	}
}

func checkWorkers(t *testing.T, open Opener) {
	runtime, speech := tensors.Runtime(t), Speech(t)
	e, err := open()
	require.NoError(t, err)
	defer e.Close()
	taps := tapNames(e)
	deepest := taps[len(taps)-1]
	want := Alone(t, open, speech)[deepest].Data
	require.NoError(t, runtime.Each(t.Context(), 4, func(int) error {
		var got []float32
		e.Encode(encoder.Batch{Clips: [][]float32{speech}, Taps: []string{deepest}}, func(piece encoder.Piece) {
			got = append(got, torch.Values[float32](piece.Frames)...)
		})
		assert.Less(t, testenv.RelativeError(want, got), Tolerance)
		return nil
	}))
}
