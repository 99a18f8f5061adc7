package audio_test

import (
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"soundbite/audio"
	"soundbite/internal/testenv"
)

func TestOneSignalInEveryEncoding(t *testing.T) {
	want := sweep(200, 1, rate)
	mono, stereo := save(t, "mono.wav", floatWAV(rate, want)), save(t, "stereo.wav", floatWAV(rate, want, want))
	for _, form := range []struct {
		name, options string
		tolerance     float64
	}{
		{"u8.wav", "-c:a pcm_u8", 2e-2}, {"s16.wav", "-c:a pcm_s16le", 1e-4}, {"s24.wav", "-c:a pcm_s24le", 1e-6},
		{"s32.wav", "-c:a pcm_s32le", 1e-7}, {"f32.wav", "-c:a pcm_f32le", 0}, {"f64.wav", "-c:a pcm_f64le", 0},
		{"a.flac", "", 1e-6}, {"a.aiff", "", 1e-4}, {"a.mkv", "-c:a pcm_f32le", 0},
		{"piped.wav", "-f wav", 1e-4}, {"piped.flac", "-f flac", 1e-6}, {"piped.aiff", "-f aiff", 1e-4},
		{"piped.au", "-f au", 1e-4}, {"piped.w64", "-f w64", 1e-4},
	} {
		for _, source := range []string{mono, stereo} {
			t.Run(form.name, func(t *testing.T) {
				assert.LessOrEqual(t, testenv.RelativeError(want, read(t, encode(t, source, form.name, form.options), 0, 0)), form.tolerance)
			})
		}
	}
}

func TestSamplesBeyondFullScaleAreKept(t *testing.T) {
	loud := scaled(sweep(200, 0.1, rate), 5)
	assert.Equal(t, loud, read(t, save(t, "a.wav", floatWAV(rate, loud)), 0, 0))
}

func TestChannelsAreAveragedUnlessTheyCancel(t *testing.T) {
	left := sweep(200, 0.5, rate)
	for gain, want := range map[float32]float32{0: 0.5, -0.5: 0.25, -0.9: 1, -1: 1, -1.1: -1.1} {
		direct := save(t, "a.wav", floatWAV(rate, left, scaled(left, gain)))
		for _, path := range []string{direct, encode(t, direct, "a.mkv", "-c:a pcm_f32le")} {
			assert.Less(t, testenv.RelativeError(scaled(left, want), read(t, path, 0, 0)), 1e-6, "%s with gain %g", path, gain)
		}
	}
}

func TestAnOffsetDoesNotHideOppositePhase(t *testing.T) {
	left, right := scaled(sweep(200, 0.5, rate), 0.05), scaled(sweep(200, 0.5, rate), -0.049)
	for i := range left {
		left[i], right[i] = left[i]+0.003, right[i]+0.003
	}
	assert.Equal(t, left, read(t, save(t, "a.wav", floatWAV(rate, left, right)), 0, 0))
}

func TestEachChannelCanBeRead(t *testing.T) {
	sides := [][]float32{sweep(200, 1, rate), sweep(900, 1, rate)}
	direct := save(t, "a.wav", floatWAV(rate, sides...))
	for _, path := range []string{direct, encode(t, direct, "a.mkv", "-c:a pcm_f32le")} {
		for index, want := range sides {
			got, err := audio.Read(t.Context(), audio.Segment{Path: path, Start: 0.5, Channel: audio.ChannelAt(index)}, rate)
			require.NoError(t, err)
			assert.Equal(t, want[rate/2:], got)
		}
		_, err := audio.Read(t.Context(), audio.Segment{Path: path, Channel: audio.ChannelAt(2)}, rate)
		assert.ErrorContains(t, err, "no channel 2")
	}
}

func TestKeys(t *testing.T) {
	assert.Equal(t, "d-0-1.5", audio.Segment{End: 1.5}.Key("d"), "seeds depend on this")
	assert.Equal(t, "d-0-1.5-channel0", audio.Segment{End: 1.5, Channel: audio.ChannelAt(0)}.Key("d"))
}

// swapping runs swap whenever the decoder asks whether it should stop, which is in mid-file.
type swapping struct {
	context.Context
	swap func()
}

func (s swapping) Err() error {
	s.swap()
	return s.Context.Err()
}

func TestOnlyTheContentOfADigestIsRead(t *testing.T) {
	want := sweep(200, 3, rate)
	for _, name := range []string{"a.wav", "a.mkv"} {
		path := encode(t, save(t, "a.wav", floatWAV(rate, want)), name, "-c:a pcm_f32le")
		original, other := load(t, path), load(t, encode(t, save(t, "b.wav", floatWAV(rate, scaled(want, 2))), name, "-c:a pcm_f32le"))
		overwrite := func(data []byte) {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			require.NoError(t, err)
			defer file.Close()
			_, err = file.Write(data)
			require.NoError(t, err)
			time.Sleep(10 * time.Millisecond) // a tick of the file system's clock
		}
		digest, err := audio.Digest(path)
		require.NoError(t, err)
		segment := audio.Segment{Path: path, End: 2.5, Digest: digest}

		overwrite(other)
		_, err = audio.Read(t.Context(), segment, rate)
		require.ErrorContains(t, err, "changed", "replaced before reading")

		overwrite(original)
		turns := [][]byte{other, original}
		_, err = audio.Read(swapping{t.Context(), func() {
			if len(turns) > 0 {
				overwrite(turns[0])
				turns = turns[1:]
			}
		}}, segment, rate)
		require.ErrorContains(t, err, "changed", "swapped and swapped back while reading")

		got, err := audio.Read(t.Context(), segment, rate)
		require.NoError(t, err, "put back")
		assert.Equal(t, want[:len(got)], got)
	}
}

func TestResamplingKeepsSpeechAndDoesNotAlias(t *testing.T) {
	const edge = 500
	for _, from := range []int{8000, 44100, 48000} {
		got := read(t, save(t, "a.wav", floatWAV(from, sweep(200, 2, from))), 0, 0)
		require.Len(t, got, 2*rate)
		assert.Less(t, testenv.RelativeError(sweep(200, 2, rate)[edge:2*rate-edge], got[edge:2*rate-edge]), 1e-3, from)
	}
	high := read(t, save(t, "a.wav", floatWAV(44100, sweep(10_000, 1, 44100))), 0, 0)
	assert.Less(t, slices.Max(high[edge:rate-edge]), float32(1e-5))
}

func TestSegmentsAreCutFromTheWhole(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 8, rate)))
	for name, tolerance := range map[string]float64{"a.wav": 0, "a.flac": 0, "a.ogg": 1e-6, "a.opus": 0.02, "a.mp3": 0, "a.m4a": 0} {
		path := encode(t, source, name, "")
		whole := read(t, path, 0, 0)
		var readers errgroup.Group
		for _, start := range []float64{6.75, 0, 3.5, 0.125, 5} {
			readers.Go(func() error {
				got, err := audio.Read(t.Context(), audio.Segment{Path: path, Start: start, End: start + 1}, rate)
				assert.LessOrEqual(t, testenv.RelativeError(whole[int(start*rate):][:rate], got), tolerance, "%s from %g s", name, start)
				return err
			})
		}
		require.NoError(t, readers.Wait())
		assert.Len(t, read(t, path, 7, 0), len(whole)-7*rate, name)
		seconds, err := audio.Duration(t.Context(), path)
		require.NoError(t, err)
		assert.InDelta(t, float64(len(whole))/rate, seconds, 1e-3, name)
	}
}

func TestSegmentsOutsideTheFile(t *testing.T) {
	path := save(t, "a.wav", floatWAV(rate, sweep(200, 1, rate)))
	assert.Len(t, read(t, path, 0.5, 1.49), rate/2, "an end that Kaldi takes is no fault")
	for _, times := range [][2]float64{{0, 2}, {1, 0}, {0.5, 0.2}, {-1, 0}, {math.NaN(), 0}, {0, math.Inf(1)}} {
		_, err := audio.Read(t.Context(), audio.Segment{Path: path, Start: times[0], End: times[1]}, rate)
		assert.ErrorContains(t, err, "segment", times)
	}
}

func TestFFmpegDecodesAFileOnceUntilItChanges(t *testing.T) {
	signal := sweep(200, 1, rate)
	mkv := func(gain float32) string {
		return encode(t, save(t, "a.wav", floatWAV(rate, scaled(signal, gain))), "a.mkv", "-c:a pcm_f32le")
	}
	path, louder := mkv(1), load(t, mkv(2))
	read(t, path, 0, 0.5)
	t.Run("without ffmpeg", func(t *testing.T) {
		t.Setenv("SOUNDBITE_NATIVE", t.TempDir())
		assert.Equal(t, signal, read(t, path, 0, 0))
		assert.Equal(t, signal[rate/2:], read(t, path, 0.5, 1))
	})
	require.NoError(t, os.WriteFile(path, louder, 0o600))
	assert.Equal(t, scaled(signal[rate/2:], 2), read(t, path, 0.5, 1))
}

func TestOddNames(t *testing.T) {
	want := sweep(200, 0.1, rate)
	direct := save(t, "a.wav", floatWAV(rate, want))
	files := [][]byte{load(t, direct), load(t, encode(t, direct, "a.mkv", "-c:a pcm_f32le"))}
	t.Chdir(t.TempDir())
	for _, name := range []string{"-", "-i a.wav", `it's "$x" 100%d.mp3`, "take:1", "白菜\n.m4a", "caf\xe9.flac"} {
		for _, data := range files {
			require.NoError(t, os.WriteFile(name, data, 0o600))
			assert.Equal(t, want, read(t, name, 0, 0), name)
		}
	}
}

func TestWhatIsNotAudio(t *testing.T) {
	folder := t.TempDir()
	fifo := filepath.Join(folder, "fifo.wav")
	require.NoError(t, unix.Mkfifo(fifo, 0o600))
	playlist := filepath.Join(save(t, "a.wav", floatWAV(rate, sweep(200, 0.1, rate))), "..", "list.mp3")
	require.NoError(t, os.WriteFile(playlist, []byte("ffconcat version 1.0\nfile a.wav\n"), 0o600))
	for path, cause := range map[string]string{
		folder:                                "not a regular file",
		fifo:                                  "not a regular file",
		playlist:                              "not audio",
		save(t, "a.wav", nil):                 "empty",
		save(t, "a.wav", []byte("some text")): "not audio",
		save(t, "a.wav", floatWAV(rate, []float32{0, float32(math.NaN())})): "NaN or infinite",
		save(t, "a.wav", floatWAV(1, []float32{0, 1})):                      "sample rate of 1 Hz",
	} {
		assert.Contains(t, refusal(t, path), cause)
	}
	_, err := audio.Read(t.Context(), audio.Segment{Path: filepath.Join(folder, "absent.wav")}, rate)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestCancellingIsNotRemembered(t *testing.T) {
	path := encode(t, save(t, "a.wav", floatWAV(rate, sweep(200, 1, rate))), "a.mp3", "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := audio.Read(ctx, audio.Segment{Path: path, End: 0.5}, rate)
	require.ErrorIs(t, err, context.Canceled)
	assert.Len(t, read(t, path, 0, 0.5), rate/2)
}

func TestDigestFollowsContent(t *testing.T) {
	digest := func(name, content string) string {
		sum, err := audio.Digest(save(t, name, []byte(content)))
		require.NoError(t, err)
		return sum
	}
	assert.Equal(t, digest("a", "one"), digest("b", "one"))
	assert.NotEqual(t, digest("a", "one"), digest("a", "two"))
}

func BenchmarkMinuteOfStereoAt48kHz(b *testing.B) {
	path := save(b, "a.wav", floatWAV(48000, sweep(200, 60, 48000), sweep(300, 60, 48000)))
	for b.Loop() {
		read(b, path, 0, 0)
	}
}
