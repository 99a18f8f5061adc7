package audio_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/testenv"
	"soundbite/matrix"
)

func TestPaddedAndJoinedMP3s(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 2, rate)))
	path := encode(t, source, "a.mp3", "")
	want, plain, zeros := read(t, path, 0, 0), load(t, path), make([]byte, 5000)
	assert.Equal(t, want, read(t, save(t, "a.mp3", slices.Concat(plain, zeros)), 0, 0))

	tagged := load(t, encode(t, source, "b.mp3", "-ar 44100 -ac 2 -write_id3v1 1 -metadata title=b"))
	bare := load(t, encode(t, source, "c.mp3", "-id3v2_version 0 -write_xing 0"))
	for name, data := range map[string][]byte{
		"alike": slices.Concat(plain, plain), "unlike": slices.Concat(tagged, plain), "padded": slices.Concat(bare, zeros, plain, zeros),
	} {
		assert.InDelta(t, 4*rate, len(read(t, save(t, "a.mp3", data), 0, 0)), 0.25*rate, name)
	}
	for name, data := range map[string][]byte{
		"never filled": slices.Concat(plain[:len(plain)/2], zeros), "second is cut": slices.Concat(plain, plain[:len(plain)/2]),
		"hole": slices.Concat(bare[:1000], zeros[:1000], bare[2000:]),
	} {
		assert.Regexp(t, "cut short|damaged", refusal(t, save(t, "a.mp3", data)), name)
	}
}

func TestAMRKeepsItsPauses(t *testing.T) {
	const noData, frame = "\x7c", rate / 50
	for magic, kind := range map[string]struct {
		speech, comfortNoise byte
		size                 int
	}{"#!AMR\n": {0x3c, 0x44, 31}, "#!AMR-WB\n": {0x14, 0x4c, 32}} {
		speech := bytes.Repeat(append([]byte{kind.speech}, matrix.Vector(testenv.Noise(1, 8)).Bytes()[:kind.size]...), 10)
		pause := append([]byte{kind.comfortNoise, 5: 0}, bytes.Repeat([]byte(noData), 19)...)
		data := slices.Concat([]byte(magic), pause, speech, pause, speech, pause)
		path := save(t, "a.amr", data)
		got := read(t, path, 0, 0)
		require.Len(t, got, 80*frame)
		assert.Less(t, slices.Max(got[35*frame:48*frame]), float32(1e-3))
		assert.Greater(t, slices.Max(got[50*frame:60*frame]), float32(1e-2))
		assert.Equal(t, got, read(t, encode(t, path, "a.3gp", "-c copy -v fatal"), 0, 0))
		assert.Len(t, read(t, save(t, "joined.amr", slices.Concat(data, data)), 0, 0), 2*len(got))
		piped, err := streamed(t, data, audio.Raw{})
		require.NoError(t, err)
		assert.Equal(t, got, piped)
		assert.Contains(t, refusal(t, save(t, "cut.amr", data[:len(magic)+len(pause)+9])), "cut short")
	}
}
