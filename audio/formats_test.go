package audio_test

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/plumbing/filename"
	"soundbite/internal/testenv"
)

func noisyWAV(t *testing.T) string {
	return save(t, "noise.wav", floatWAV(rate, slices.Concat(scaled(testenv.Noise(1, 2*rate), 0.2), sweep(200, 4, rate))))
}

func TestACutFileIsNotTakenForAWholeOne(t *testing.T) {
	source := noisyWAV(t)
	for _, form := range []string{
		"wav", "wav -rf64 always", "aiff", "au", "caf", "w64", "flac", "flac -f flac", "ogg", "opus", "mp3", "mp3 -q:a 4",
		"m4a", "m4a -movflags faststart", "aac", "webm", "wma", "wv",
	} {
		t.Run(form, func(t *testing.T) {
			extension, options, _ := strings.Cut(form, " ")
			path := encode(t, source, "a."+extension, options)
			assert.InDelta(t, 6*rate, len(read(t, path, 0, 0)), 0.15*rate)
			data := load(t, path)
			for _, percent := range []int{55, 97} {
				assert.Regexp(t, "cut short|damaged", refusal(t, save(t, "cut."+extension, data[:len(data)*percent/100])))
			}
		})
	}
}

func TestAHoleIsNotPassedOver(t *testing.T) {
	source := noisyWAV(t)
	for _, name := range []string{"a.flac", "a.ogg", "a.opus", "a.mp3"} {
		t.Run(name, func(t *testing.T) {
			whole := load(t, encode(t, source, name, "-metadata_header_padding 0"))
			for _, at := range []int{4000, len(whole) / 2, len(whole) - 1100} {
				data := slices.Clone(whole)
				clear(data[at:][:1000])
				assert.Contains(t, refusal(t, save(t, name, data)), "damaged", at)
			}
		})
	}
}

func TestPipedVariableRateMP3IsReadWhole(t *testing.T) {
	assert.InDelta(t, 6*rate, len(read(t, encode(t, noisyWAV(t), "a.mp3", "-q:a 4 -f mp3"), 0, 0)), 0.15*rate)
}

func TestChainedOggIsReadWhole(t *testing.T) {
	source := noisyWAV(t)
	chain := slices.Concat(load(t, encode(t, source, "a.ogg", "")), load(t, encode(t, source, "b.ogg", "")))
	assert.InDelta(t, 12*rate, len(read(t, save(t, "chain.ogg", chain), 0, 0)), 0.15*rate)
}

func TestAnOggWhoseTimestampsDriftIsWhole(t *testing.T) {
	assert.Len(t, read(t, testenv.Data(t, "effects", "audio", "rain_heavy_02.ogg"), 0, 0), 10*rate)
}

func TestALongFileIsFollowedAsItIsReadAndItsLengthForetold(t *testing.T) {
	segment := audio.Segment{Path: testenv.Repo("examples", "day.m4a")}
	var followed []float32
	require.NoError(t, audio.Follow(t.Context(), segment, rate, func(block []float32) error {
		followed = append(followed, block...)
		return nil
	}))
	assert.True(t, slices.Equal(read(t, segment.Path, 0, 0), followed))
	assert.InDelta(t, 360, audio.Estimate(segment), 0.1)
}

func TestWAVSizes(t *testing.T) {
	want := sweep(200, 1, rate)
	declaring := func(size uint32, trailer string) string {
		data := floatWAV(rate, want)
		binary.LittleEndian.PutUint32(data[40:], size)
		return save(t, "a.wav", append(data, trailer...))
	}
	for _, path := range []string{declaring(0xFFFFFFFF, ""), declaring(0x7FFFF000, ""), declaring(4*rate, string(make([]byte, 99_999))),
		declaring(4*rate, "LIST\x04\x00\x00\x00INFO")} {
		assert.Equal(t, want, read(t, path, 0, 0))
	}
	assert.Contains(t, refusal(t, declaring(0, "")), "declares 0 bytes of audio, but 64000 more follow")
	assert.Contains(t, refusal(t, declaring(4*rate, string(floatWAV(rate, want)))), "joined")
	assert.Contains(t, refusal(t, declaring(4000, "")), "60000 more follow")
}

func TestDamagedFilesDoNotCrash(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 0.002, rate)))
	testenv.Mutate(t, load(t, source), 60, func(data []byte) {
		if _, err := audio.Read(t.Context(), audio.Segment{Path: save(t, "damaged.wav", data)}, rate); err != nil {
			assert.ErrorContains(t, err, "damaged.wav: ")
		}
	})
}

// byFFmpeg returns the mean of a file's channels, and their rate.
func byFFmpeg(t *testing.T, path string) ([]float32, int) {
	au := ffmpeg(t, path, "-c:a pcm_f32be -f au", "pipe:1")
	start, rate, channels := binary.BigEndian.Uint32(au[4:]), binary.BigEndian.Uint32(au[16:]), int(binary.BigEndian.Uint32(au[20:]))
	frames := make([]float32, len(au[start:])/4)
	_, err := binary.Decode(au[start:], binary.BigEndian, frames)
	require.NoError(t, err)
	mean := make([]float32, len(frames)/channels)
	for i, sample := range frames {
		mean[i/channels] += sample / float32(channels)
	}
	return mean, int(rate)
}

func TestRealFiles(t *testing.T) {
	refusals := map[string]string{
		"24bit-4byte-48kHz-stereo.wav": "decoders read in different ways", "inconsistent.wav": "decoders read in different ways",
		"early-eof.wav": "cut short", "no-data.wav": "cut short", "incomplete-chunk.wav": "cut short",
		"ieeefloat-44100Hz-mono.wav": "wrong scale",
		"36bit.wav":                  "knows its encoding", "45bit.wav": "knows its encoding", "53bit.wav": "knows its encoding",
	}
	paths, err := filepath.Glob(testenv.Data(t, "formats", "*", "*"))
	require.NoError(t, err)
	chewing, err := filepath.Glob(testenv.Data(t, "chewing", "audio", "*"))
	require.NoError(t, err)
	paths = slices.DeleteFunc(append(paths, chewing...), func(path string) bool { return !filename.IsAudio(path) })
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			for ending, cause := range refusals {
				if strings.HasSuffix(name, ending) {
					assert.Contains(t, refusal(t, path), cause)
					return
				}
			}
			// ffmpeg cannot read big-endian WAV, so it gets the little-endian twin.
			want, rate := byFFmpeg(t, filepath.Join(filepath.Dir(path), strings.Replace(name, "-be", "-le", 1)))
			tolerance := 1e-5
			got, err := audio.Read(t.Context(), audio.Segment{Path: path}, rate)
			require.NoError(t, err)
			switch {
			case name == "waveformatex-16bit-44100Hz-stereo.wav": // Its channels cancel.
				want = scaled([]float32{-3, -7, -13, -19}, 0x1p-15)
			case strings.HasSuffix(name, ".opus"): // ffmpeg decodes at 48 kHz, libsndfile at the original rate.
				assert.InDelta(t, len(want), len(got), 6)
				want, got, tolerance = want[:len(want)-500], got[:len(want)-500], 0.2
			}
			assert.Less(t, testenv.RelativeError(want, got), tolerance)
		})
	}
}
