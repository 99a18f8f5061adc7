package audio_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
)

// loudSeconds has a # for each second that holds sound in its middle.
func loudSeconds(samples []float32) (marks string) {
	for second := range int(math.Round(float64(len(samples)) / rate)) {
		if slices.Max(samples[second*rate+rate/4:][:rate/4]) > 0.01 {
			marks += "#"
		} else {
			marks += "."
		}
	}
	return marks
}

func TestAVideoIsReadOnItsOwnClock(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 6, rate)))
	picture := encode(t, source, "a.mkv", "-f lavfi -i color=s=32x32:r=25:d=8 -map 1 -c:v mpeg2video -f matroska")
	for _, name := range []string{"a.mp4", "a.mkv", "a.ts"} {
		for options, want := range map[string]string{
			"-i " + source: "######",
			"-i " + source + " -af aselect='not(between(t,2,4))'": "##..##",
			"-itsoffset 2 -i " + source:                           "..######",
		} {
			path := encode(t, picture, name, options+" -c:v copy -c:a aac")
			assert.Equal(t, want, loudSeconds(read(t, path, 0, 0)), "%s %s", name, options)
			if name == "a.ts" && want[0] == '.' {
				continue // A stream is not searched that far for its audio track.
			}
			piped, err := streamed(t, load(t, path), audio.Raw{})
			require.NoError(t, err)
			assert.Equal(t, want, loudSeconds(piped), "%s %s, piped", name, options)
		}
	}
}

func TestALongGapInATransportStreamIsKept(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 4, rate)))
	path := encode(t, source, "a.ts", "-af asetpts='PTS+gt(T,2)*12/TB' -c:a aac -pes_payload_size 0")
	assert.Equal(t, "##............##", loudSeconds(read(t, path, 0, 0)))
}

func TestAGapCountsTowardsTheLimit(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 2, rate)))
	path := encode(t, source, "a.mkv", "-af asetpts='PTS+gt(T,1)*36000/TB' -c:a flac")
	_, err := decode(t, load(t, path), 10)
	assert.ErrorIs(t, err, audio.ErrTooLong)
}

func TestAudioWhoseTimesStartAgainIsKept(t *testing.T) {
	source := save(t, "a.wav", floatWAV(rate, sweep(200, 2, rate)))
	first, second := encode(t, source, "a.ts", "-c:a mp2"), encode(t, source, "b.ts", "-c:a mp2 -ar 48000 -ac 2")
	joined, err := streamed(t, slices.Concat(load(t, first), load(t, second)), audio.Raw{})
	require.NoError(t, err)
	assert.Equal(t, "####", loudSeconds(joined))
}
