package audio_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/testenv"
	"soundbite/matrix"
)

func TestADamagedStreamGoesOn(t *testing.T) {
	const seconds, damaged = 8, 564
	source := save(t, "a.wav", floatWAV(rate, sweep(200, seconds, rate)))
	noise := matrix.Vector(testenv.Noise(1, damaged/4)).Bytes()
	for _, form := range []string{"mpegts", "mp3", "adts", "opus", "ogg", "flac", "webm", "wav -c:a pcm_f32le"} {
		whole := load(t, encode(t, source, "a", "-f "+form))
		for name, filler := range map[string][]byte{"zeros": make([]byte, damaged), "noise": noise[1:], "missing": nil} {
			if strings.HasPrefix(form, "wav") && name != "noise" {
				continue // Plain samples cannot show these.
			}
			t.Run(form+" "+name, func(t *testing.T) {
				t.Parallel()
				at := len(whole)/2 + 1000
				data := slices.Concat(whole[:at], filler, whole[at+max(len(filler), damaged-len(filler)):])
				var samples []float32
				var notes []string
				note := func(sentence string) { notes = append(notes, sentence) }
				require.NoError(t, audio.StreamFrom(t.Context(), bytes.NewReader(data), audio.Raw{}, rate, into(&samples), note))
				assert.InDelta(t, seconds, float64(len(samples))/rate, 0.4, "these bytes and their neighbours last that long in an MP3")
				assert.Regexp(t, "^#.*#$", loudSeconds(samples))
				require.NotEmpty(t, notes)
				assert.Contains(t, notes[0], "damaged")
			})
		}
		note := func(sentence string) { t.Errorf("%s is whole, but %s", form, sentence) }
		require.NoError(t, audio.StreamFrom(t.Context(), bytes.NewReader(whole), audio.Raw{}, rate, into(new([]float32)), note))
	}
}

func TestSamplesAtTheWrongScaleAreRefused(t *testing.T) {
	for _, gain := range []float32{128, 1 << 15, 1 << 31} {
		samples := scaled(sweep(200, 1, rate), gain)
		path := save(t, "a.wav", floatWAV(rate, samples))
		assert.Contains(t, refusal(t, path), "wrong scale")
		assert.Contains(t, refusal(t, encode(t, path, "a.mkv", "-c:a pcm_f32le")), "wrong scale")
		_, err := decode(t, load(t, path), 10)
		require.ErrorContains(t, err, "wrong scale")
		_, err = streamed(t, load(t, path), audio.Raw{})
		require.ErrorContains(t, err, "wrong scale")
		_, err = audio.Resample(samples, rate, rate)
		require.ErrorContains(t, err, "wrong scale")
	}
}

func declaring(size int, wav []byte) []byte {
	wav = slices.Clone(wav)
	binary.LittleEndian.PutUint32(wav[40:], uint32(size))
	return wav
}

func TestAWAVOnAPipeIsHeardWhole(t *testing.T) {
	want := sweep(200, 1, rate)
	wav, tags, pause := floatWAV(rate, want), []byte("LIST\x04\x00\x00\x00INFO"), make([]float32, rate)
	source := save(t, "a.wav", wav)
	for name, c := range map[string]struct {
		data []byte
		want []float32
	}{
		"joined":               {slices.Concat(wav, wav, tags, wav), slices.Concat(want, want, want)},
		"understated":          {declaring(4000, wav), want},
		"understated at pause": {declaring(4*rate, floatWAV(rate, slices.Concat(want, pause, want))), slices.Concat(want, pause, want)},
		"header counted":       {declaring(4*rate+44, wav), want},
		"tagged":               {slices.Concat(wav, tags), want},
		"padded":               {slices.Concat(wav, make([]byte, 9999)), want},
		"RF64":                 {load(t, encode(t, source, "a.wav", "-c:a pcm_f32le -rf64 always")), want},
		"RF64 without sizes":   {load(t, encode(t, source, "a.wav", "-c:a pcm_f32le -rf64 always -f wav")), want},
	} {
		got, err := streamed(t, c.data, audio.Raw{})
		require.NoError(t, err, name)
		assert.True(t, slices.Equal(c.want, got), "%s gives %d samples", name, len(got))
	}
	assert.Equal(t, want, read(t, save(t, "a.wav", declaring(4*rate+44, wav)), 0, 0))
}

func TestJoinedFilesAreNeverCutToTheFirst(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 1, rate)))
	for _, form := range []string{"wav -c:a pcm_u8", "wav -c:a adpcm_ms", "wav -rf64 always", "aiff", "au", "caf", "w64", "flac"} {
		extension, options, _ := strings.Cut(form, " ")
		joined := bytes.Repeat(load(t, encode(t, source, "a."+extension, options)), 2)
		piped, pipeErr := streamed(t, joined, audio.Raw{})
		stored, fileErr := audio.Read(t.Context(), audio.Segment{Path: save(t, "a."+extension, joined)}, rate)
		for _, err := range []error{pipeErr, fileErr} {
			if err != nil {
				assert.ErrorContains(t, err, "joined", form)
			}
		}
		assert.True(t, pipeErr != nil || loudSeconds(piped) == "##", "%s, piped", form)
		assert.True(t, fileErr != nil || loudSeconds(stored) == "##", form)
	}
}
