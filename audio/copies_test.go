package audio_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/testenv"
)

func describe(t *testing.T, path string) (audio.Traits, audio.Fingerprint) {
	traits, fingerprint, err := audio.Describe(t.Context(), audio.Segment{Path: path})
	require.NoError(t, err)
	return traits, fingerprint
}

func findCopies(t *testing.T, paths ...string) []audio.Match {
	prints := make([]audio.Fingerprint, len(paths))
	for i, path := range paths {
		_, fingerprint := describe(t, path)
		stored, err := fingerprint.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, prints[i].UnmarshalBinary(stored))
	}
	return audio.FindCopies(prints)
}

func TestTraits(t *testing.T) {
	tone := sweep(200, 1, 8000)
	path := save(t, "a.wav", floatWAV(8000, slices.Concat(scaled(tone, 0.01), tone)))
	traits, _ := describe(t, path)
	assert.InDeltaSlice(t, []float64{2, 1, 0.5, 0}, []float64{traits.Seconds, traits.LeadingSilence, traits.Peak, traits.Clipped}, 0.04)
	assert.InDeltaSlice(t, []float64{-12, -49}, []float64{traits.Level, traits.NoiseFloor}, 0.2)
	assert.Equal(t, 8000, traits.Rate)
	for _, form := range [][3]string{{"pcm", "a.wav"}, {"alaw", "a.wav", "-c:a pcm_alaw"}, {"flac", "a.flac"}, {"opus", "a.opus"}, {"aac", "a.m4a"}} {
		traits, _ = describe(t, encode(t, path, form[1], form[2]))
		assert.Equal(t, form[0], traits.Codec)
	}
	for _, from := range []int{8000, rate} {
		traits, _ = describe(t, save(t, "a.wav", floatWAV(from, testenv.Noise(1, from))))
		assert.InDelta(t, from/2, traits.Bandwidth, 500)
	}
	traits, _ = describe(t, save(t, "a.wav", floatWAV(8000, slices.Concat(tone, slices.Repeat([]float32{1}, 8000)))))
	assert.InDelta(t, 0.5, traits.Clipped, 1e-3)
}

func TestTraitsCountWhatCuttingPausesWouldTake(t *testing.T) {
	tone, pause := sweep(200, 1, rate), make([]float32, 2*rate)
	traits, _ := describe(t, save(t, "a.wav", floatWAV(rate, slices.Concat(tone, pause, tone, pause))))
	assert.Equal(t, 2, traits.Pauses)
	assert.InDelta(t, 3.8, traits.PauseSeconds, 0.1)
	assert.InDelta(t, 3.8/6, traits.PauseShare(), 0.02)
}

func TestBackgroundIsOfTheQuietPartsAndNotOfPadding(t *testing.T) {
	hiss := scaled(testenv.Noise(1, 2*rate), 0.01)
	alone, _ := describe(t, save(t, "a.wav", floatWAV(rate, hiss)))
	require.Len(t, alone.Background, audio.BackgroundBands)
	assert.InDelta(t, alone.Level, alone.Background[30], 1.5)
	among, _ := describe(t, save(t, "a.wav", floatWAV(rate, slices.Concat(make([]float32, 4*rate), hiss, sweep(200, 2, rate)))))
	assert.InDeltaSlice(t, alone.Background[10:], among.Background[10:], 3)
}

func TestCopiesAreFoundInAnyForm(t *testing.T) {
	original := testenv.Repo("testdata", "wav2letter", "speech.wav")
	for _, form := range []string{
		"flac", "wav -af volume=0.05", "wav -ar 44100 -ac 2 -af adelay=703:all=1,apad=pad_dur=1", "wav -ss 0.107", "mp3 -f mp3 -b:a 24k",
		"wav -ar 8000 -af highpass=300 -c:a pcm_mulaw", "m4a -b:a 24k", "opus -b:a 12k",
	} {
		extension, options, _ := strings.Cut(form, " ")
		matches := findCopies(t, original, encode(t, original, "a."+extension, options))
		require.Len(t, matches, 1, form)
		assert.Greater(t, matches[0].Share, 0.9, form)
	}
}

func TestSilenceIsNoCopy(t *testing.T) {
	silence := save(t, "a.wav", floatWAV(rate, make([]float32, rate)))
	offset := encode(t, silence, "a.wav", "-ar 8000 -c:a pcm_alaw")
	assert.Empty(t, findCopies(t, silence, silence, offset, offset))
}

func TestSpeakersOverOneBackgroundAreNoCopies(t *testing.T) {
	clips, err := filepath.Glob(testenv.Repo("examples", "eating", "audio", "voice[1-4]_Apple_1.flac"))
	require.NoError(t, err)
	require.Len(t, clips, 4)
	for i, clip := range clips {
		speech := read(t, clip, 0, 0)
		mixed := scaled(testenv.Noise(1, len(speech)+3*rate), slices.Max(speech)/20)
		for at, sample := range speech {
			mixed[3*rate+at] += sample
		}
		clips[i] = save(t, "a.wav", floatWAV(rate, mixed))
	}
	assert.Empty(t, findCopies(t, clips...))
}

func TestUnrelatedGlidesAreNoCopies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var clips []string
	for seed := range uint64(20) {
		pitch, slope := 120+100*random.Float64(), 60*random.Float64()-30
		glide := scaled(testenv.Noise(seed, 2*rate), 0.001)
		for i := range glide {
			seconds := float64(i) / rate
			for harmonic := 1.0; harmonic <= 10; harmonic++ {
				glide[i] += float32(0.2 / harmonic * math.Sin(2*math.Pi*harmonic*(pitch+slope*seconds/2)*seconds))
			}
		}
		clips = append(clips, save(t, "a.wav", floatWAV(rate, glide)))
	}
	assert.Empty(t, findCopies(t, clips...))
}

func TestVoicesOfOneSynthesiserAreNoCopies(t *testing.T) {
	clips, err := filepath.Glob(testenv.Repo("examples", "eating", "audio", "*"))
	require.NoError(t, err)
	require.Len(t, clips, 126)
	assert.Empty(t, findCopies(t, clips...))
}

func TestTakesAndVowelsAreNoCopies(t *testing.T) {
	takes, err := filepath.Glob(testenv.Data(t, "emodb", "*", "??a01*"))
	require.NoError(t, err)
	vowels, err := filepath.Glob(testenv.Data(t, "als", "HC", "*"))
	require.NoError(t, err)
	require.Greater(t, min(len(takes), len(vowels)), 40)
	assert.Empty(t, findCopies(t, slices.Concat(takes, vowels)...))
}
