package find

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

// sound is a synthetic one, in seconds: a tone that pulses or, with no pitch, a steady hiss.
type sound struct{ start, end, pitch float64 }

// record writes sounds over a faint noise.
func record(t *testing.T, path string, seconds float64, sounds ...sound) {
	random := rand.New(rand.NewPCG(uint64(len(sounds)), uint64(1000*seconds)))
	samples := make([]float32, int(seconds*encoder.SampleRate))
	for i := range samples {
		now, value := float64(i)/encoder.SampleRate, 1e-3*random.NormFloat64()
		for _, s := range sounds {
			switch {
			case now < s.start || now >= s.end:
			case s.pitch == 0:
				value += 0.1 * random.NormFloat64()
			default:
				value += (0.2 + 0.1*math.Sin(2*math.Pi*10*now)) * math.Sin(2*math.Pi*s.pitch*now)
			}
		}
		samples[i] = float32(value)
	}
	testenv.WriteWAV(t, path, samples)
}

// toyQuery needs no network. It works in a new folder, with a cache of its own.
func toyQuery(t *testing.T, like ...string) (Query, *bytes.Buffer) {
	log := &bytes.Buffer{}
	q := Query{Like: like, Features: []string{"lld"}, Log: log}
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	t.Chdir(t.TempDir())
	return q, log
}

var scene = []sound{
	{3.1, 3.4, 730}, {6, 7, 2930}, {9.7, 10.2, 730}, {13, 14.5, 1530}, {17, 18, 2930}, {21.5, 29.5, 730}, {33, 35, 310},
	{38, 44, 0}, {47, 51, 1530}, {53, 58, 2930}, {60, 66, 310},
}

func assertFound(t *testing.T, matches []Match, want ...sound) {
	t.Helper()
	require.GreaterOrEqual(t, len(matches), len(want))
	first := slices.SortedFunc(slices.Values(matches[:len(want)]), func(a, b Match) int { return int(10 * (a.Start - b.Start)) })
	for i, s := range want {
		assert.InDelta(t, s.start, first[i].Start, 0.21, first)
		assert.InDelta(t, s.end, first[i].End, 0.21, first)
	}
}

func TestStretchesFitTheirSounds(t *testing.T) {
	q, log := toyQuery(t, "short.wav")
	record(t, "day.wav", 80, scene...)
	record(t, "short.wav", 0.2, sound{0, 0.2, 730})
	record(t, "long.wav", 12, sound{1, 11, 2930})
	record(t, "hiss.wav", 4, sound{0, 4, 0})

	q.Top = 1000
	found, err := Files(t.Context(), []string{"day.wav", "./day.wav"}, q)
	require.NoError(t, err)
	assertFound(t, found.Matches, scene[0], scene[2], scene[5])
	assert.Equal(t, "found", found.Label)
	for i, m := range found.Matches {
		assert.Less(t, m.End, 68.1, "what follows has no signal")
		for _, better := range found.Matches[:i] {
			assert.GreaterOrEqual(t, better.Score, m.Score)
			assert.True(t, better.End <= m.Start || m.End <= better.Start, "%v overlaps %v", better, m)
		}
	}
	assert.Contains(t, log.String(), "Extracting")

	log.Reset()
	q.Like, q.Top = []string{"long.wav"}, 3
	found, err = Files(t.Context(), []string{"day.wav"}, q)
	require.NoError(t, err)
	assert.Len(t, found.Matches, 3)
	assertFound(t, found.Matches, scene[1], scene[4], scene[9])
	assert.NotContains(t, log.String(), "Extracting", "other examples use the same cache")

	q.Like = []string{"hiss.wav"}
	found, err = Files(t.Context(), []string{"day.wav"}, q)
	require.NoError(t, err)
	assertFound(t, found.Matches, scene[7])
}

func write(t *testing.T, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

func TestSegmentsAreSearchedOnce(t *testing.T) {
	q, _ := toyQuery(t)
	write(t, "parts.csv", "file,start,end\na.wav,5,9\na.wav,0,2\nb.wav,3,\na.wav,6,7\na.wav,9,10\nb.wav,1,4\n")
	recordings, err := Gather([]string{"parts.csv"}, q)
	require.NoError(t, err)
	var got []string
	for _, clip := range recordings {
		got = append(got, fmt.Sprint(clip.File, " ", clip.Start, clip.End))
	}
	assert.Equal(t, []string{"a.wav 0 2", "a.wav 5 10", "b.wav 1 0"}, got)
}

func TestExamplesAreOfOneSound(t *testing.T) {
	q, _ := toyQuery(t)
	for _, name := range []string{"marked/a.wav", "marked/unmarked.wav", "loose.wav"} {
		write(t, name, "")
	}
	write(t, "marked/a.txt", "1.0\t2.0\tcough\n3.0\t4.0\tother\n5.0\t6.0\tcough\n")
	write(t, "one.csv", "file,label\nloose.wav,door\nmarked/a.wav,?\n")
	for _, c := range []struct {
		like        []string
		asked, want string
		starts      []float64
	}{
		{[]string{"marked"}, "Cough", "cough", []float64{1, 5}},
		{[]string{"marked/a.txt", "loose.wav"}, "cough", "cough", []float64{1, 5, 0}},
		{[]string{"one.csv"}, "", "door", []float64{0}},
		{[]string{"one.csv"}, "slam", "slam", []float64{0}},
		{like: []string{"marked"}},
		{like: []string{"marked"}, asked: "cogh"},
	} {
		q.Like, q.Label = c.like, c.asked
		clips, label, err := gatherExamples(q)
		if c.want == "" {
			assert.ErrorContains(t, err, "choose one with --label")
			continue
		}
		require.NoError(t, err, c)
		assert.Equal(t, c.want, label)
		assert.Equal(t, c.starts, lists.Map(clips, func(clip corpus.Clip) float64 { return clip.Start }), c)
	}
}

func TestSilence(t *testing.T) {
	q, _ := toyQuery(t, "tone.wav")
	record(t, "tone.wav", 1, sound{0, 1, 730})
	record(t, "room.wav", 5)
	testenv.WriteWAV(t, "zeros.wav", make([]float32, encoder.SampleRate))

	found, err := Files(t.Context(), []string{"room.wav", "zeros.wav"}, q)
	require.NoError(t, err)
	assert.Empty(t, found.Matches)

	q.Like = []string{"tone.wav", "zeros.wav"}
	_, err = Files(t.Context(), []string{"tone.wav"}, q)
	assert.ErrorContains(t, err, "zeros.wav: the example is silent")
	q.SkipBad = true
	found, err = Files(t.Context(), []string{"tone.wav"}, q)
	require.NoError(t, err)
	assert.Len(t, found.Matches, 1)
}

func TestADamagedRecordingIsNamedOnce(t *testing.T) {
	q, _ := toyQuery(t, "tone.wav")
	record(t, "tone.wav", 1, sound{0, 1, 730})
	samples := testenv.Noise(1, 10*encoder.SampleRate)
	for i := 5 * encoder.SampleRate; i < len(samples); i++ {
		samples[i] = float32(math.NaN())
	}
	testenv.WriteWAV(t, "damaged.wav", samples)
	_, err := Files(t.Context(), []string{"damaged.wav"}, q)
	require.ErrorContains(t, err, "3 of 5 clips")
	assert.Equal(t, 1, strings.Count(err.Error(), "\n"), err)
}
