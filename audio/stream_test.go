package audio_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/testenv"
)

func into(samples *[]float32) func([]float32) error {
	return func(block []float32) error {
		*samples = append(*samples, block...)
		return nil
	}
}

func streamed(t *testing.T, data []byte, raw audio.Raw) (samples []float32, err error) {
	err = audio.StreamFrom(t.Context(), iotest.HalfReader(bytes.NewReader(data)), raw, rate, into(&samples), nil)
	return samples, err
}

func stereo(t *testing.T, seconds float64) string {
	return save(t, "a.wav", floatWAV(48000, sweep(200, seconds, 48000), sweep(700, seconds, 48000)))
}

func TestEveryWayInGivesTheSameSamples(t *testing.T) {
	source := stereo(t, 1.5)
	for _, form := range []string{
		"wav", "wav -f wav", "wav -c:a pcm_s24le", "wav -c:a pcm_mulaw -ar 8000", "wav -c:a pcm_u8", "flac", "ogg", "opus", "opus -ar 16000",
		"mp3", "m4a", "m4a -movflags frag_keyframe+empty_moov", "webm",
	} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			extension, options, _ := strings.Cut(form, " ")
			path := encode(t, source, "a."+extension, options)
			want := read(t, path, 0, 0)
			var blocks []float32
			require.NoError(t, audio.Stream(t.Context(), audio.Segment{Path: path}, rate, into(&blocks)))
			assert.True(t, slices.Equal(want, blocks))
			uploaded, err := decode(t, load(t, path), 2)
			require.NoError(t, err)
			assert.True(t, slices.Equal(want, uploaded))
			piped, err := streamed(t, load(t, path), audio.Raw{})
			require.NoError(t, err)
			require.Equal(t, len(want), len(piped))
			assert.Less(t, testenv.RelativeError(want, piped), 1e-5)
		})
	}
}

func TestRawSamplesAndSamplesInMemory(t *testing.T) {
	samples := sweep(200, 1, 44100)
	data := floatWAV(44100, samples)
	want := read(t, save(t, "a.wav", data), 0, 0)
	got, err := streamed(t, data[44:], audio.Raw{Encoding: "f32le", Rate: 44100, Channels: 1})
	require.NoError(t, err)
	assert.Equal(t, want, got)
	got, err = audio.Resample(samples, 44100, rate)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	got, err = audio.Resample(nil, 44100, rate)
	require.NoError(t, err)
	assert.Empty(t, got)

	_, err = streamed(t, data, audio.Raw{Encoding: "s16", Rate: 44100, Channels: 1})
	require.ErrorContains(t, err, "s16le")
	_, err = audio.Resample(samples, 0, rate)
	assert.ErrorContains(t, err, "cannot resample")
}

func TestStreamsOfOppositePhaseAreHeard(t *testing.T) {
	want := sweep(200, 2, rate)
	data := floatWAV(rate, want, scaled(want, -1))
	got, err := streamed(t, data, audio.Raw{})
	require.NoError(t, err)
	assert.Equal(t, want, got)
	got = nil
	require.NoError(t, audio.Stream(t.Context(), audio.Segment{Path: save(t, "a.wav", data)}, rate, into(&got)))
	assert.Equal(t, want, got)
}

func TestSamplesComeBeforeTheStreamEnds(t *testing.T) {
	source := stereo(t, 3)
	for _, format := range []string{"wav", "mp3", "opus", "adts"} {
		data := load(t, encode(t, source, "a", "-f "+format))
		r, w := io.Pipe()
		go func() { _, _ = w.Write(data[:len(data)/2]) }() // and then nothing more
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		heard := 0
		err := audio.StreamFrom(ctx, r, audio.Raw{}, rate, func(block []float32) error {
			if heard += len(block); heard > rate*3/4 {
				cancel()
			}
			return nil
		}, nil)
		cancel()
		require.ErrorIs(t, err, context.Canceled, format)
	}
}

func TestStreamsThatFail(t *testing.T) {
	source := stereo(t, 2)
	wav, opus := load(t, source), load(t, encode(t, source, "a.opus", ""))
	for data, cause := range map[string]string{
		"": "empty", "some text": "not audio", string(wav[:len(wav)/2]): "cut short", string(opus[:len(opus)-9]): "cut short",
	} {
		_, err := streamed(t, []byte(data), audio.Raw{})
		require.ErrorContains(t, err, cause)
	}
	chain, err := streamed(t, slices.Concat(opus, opus), audio.Raw{})
	require.NoError(t, err)
	assert.InDelta(t, 4*rate, len(chain), 2)

	failure := errors.New("the microphone is gone")
	for _, data := range [][]byte{wav, load(t, encode(t, source, "a.mp3", ""))} {
		broken := io.MultiReader(bytes.NewReader(data[:len(data)/2]), iotest.ErrReader(failure))
		require.ErrorIs(t, audio.StreamFrom(t.Context(), broken, audio.Raw{}, rate, into(&chain), nil), failure)
		require.ErrorIs(t, audio.StreamFrom(t.Context(), bytes.NewReader(data), audio.Raw{}, rate, func([]float32) error { return failure }, nil), failure)
	}
}

func TestUploadsHaveALimit(t *testing.T) {
	source := stereo(t, 2)
	for _, path := range []string{source, encode(t, source, "a.mp3", ""), encode(t, source, "a.flac", "-f flac")} {
		_, err := decode(t, load(t, path), 1.5)
		require.ErrorIs(t, err, audio.ErrTooLong, path)
	}
	t.Setenv("SOUNDBITE_NATIVE", t.TempDir()) // so that there is no ffmpeg
	samples, err := decode(t, load(t, source), 2)
	require.NoError(t, err)
	assert.Len(t, samples, 2*rate)
}

func TestBytesCannotMakeFFmpegOpenAnything(t *testing.T) {
	other := encode(t, stereo(t, 1), "other.ts", "")
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeFile(w, r, other)
	}))
	defer server.Close()
	for _, target := range []string{other, server.URL + "/other.ts"} {
		for _, list := range []string{"ffconcat version 1.0\nfile '%s'\n", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s\n#EXT-X-ENDLIST\n"} {
			data := fmt.Appendf(nil, list, target)
			_, err := decode(t, data, 10)
			require.ErrorContains(t, err, "not audio")
			_, err = streamed(t, data, audio.Raw{})
			require.ErrorContains(t, err, "not audio")
		}
	}
	assert.Zero(t, requests.Load())
}

// decode reads some bytes as an upload is read.
func decode(t *testing.T, data []byte, limit float64) (samples []float32, err error) {
	file, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	defer file.Close()
	_, err = file.Write(data)
	require.NoError(t, err)
	err = audio.Decode(t.Context(), file, rate, limit, func(block []float32) error {
		samples = append(samples, block...)
		return nil
	})
	return samples, err
}
