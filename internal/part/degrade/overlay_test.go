package degrade

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/testenv"
	"soundbite/matrix"
)

func TestADetectorsWindowsAreWholeAndFinite(t *testing.T) {
	noise := Backgrounds{testenv.Noise(1, 100), make([]float32, rate)}
	for seed := range uint64(80) {
		random, length := seeded(seed), []int{rate / 10, rate}[seed/4%2]
		clip := [][]float32{tone(200, 2*rate), tone(200, 400), tone(200, 2), make([]float32, rate)}[seed%4]
		varied, err := Varied(random, clip, length)
		require.NoError(t, err)
		window := Elsewhere(random, Under(random, Tapped(random, noise.Distractor(random, length)), Regrained(random, varied)), noise)
		require.Len(t, window, length)
		require.True(t, matrix.Vector(window).Finite(), "seed %d", seed)
	}
}

func TestRegrainingKeepsTheRhythm(t *testing.T) {
	const burst = rate / 4
	silence := make([]float32, rate)
	sound := slices.Concat(silence, testenv.Noise(1, burst), silence, silence)
	for seed := range uint64(20) {
		got := Regrained(seeded(seed), sound)
		assert.Less(t, Level(got[:rate]), -190.0)
		assert.Greater(t, Level(got[rate:][:burst]), Level(got[2*rate:])+20)
	}
}
