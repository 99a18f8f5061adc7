package corpus_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

const second = 16000

// meal is a synthetic recording: crunches over the noise of a room, both coloured by that room's echoes.
func meal(room uint64, seconds int) []float32 {
	random := rand.New(rand.NewPCG(room, 1))
	dry, loudness := testenv.Noise(100+room, seconds*second), float32(0)
	for i := range dry {
		if random.IntN(second/2) == 0 {
			loudness = 20 * random.Float32()
		}
		loudness *= 0.999
		dry[i] *= (1 + loudness) / 200
	}
	heard := slices.Clone(dry)
	for range 6 {
		delay, gain := 1+random.IntN(40), random.Float32()-0.5
		for i := delay; i < len(dry); i++ {
			heard[i] += gain * dry[i-delay]
		}
	}
	return heard
}

func corpusOf(t *testing.T, clips [][]float32) *corpus.Corpus {
	contents := files{"manifest.csv": "file\n"}
	for i, clip := range clips {
		name := fmt.Sprintf("%d.au", i)
		contents[name] = au(second, clip)
		contents["manifest.csv"] += name + "\n"
	}
	c, err := corpus.Load(folder(t, contents), corpus.Options{})
	require.NoError(t, err)
	return c
}

func sourcesOf(t *testing.T, clips []corpus.Clip, cache string) []int {
	s, err := corpus.NewSurvey(t.Context(), clips, corpus.SurveyOptions{Cache: cache})
	require.NoError(t, err)
	sources, err := s.Sources(t.Context())
	require.NoError(t, err)
	require.Len(t, sources.Numbers, len(clips))
	return sources.Numbers
}

func sharedClips(t *testing.T, pattern ...string) []corpus.Clip {
	paths, err := filepath.Glob(testenv.Data(t, pattern...))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return lists.Map(paths, func(path string) corpus.Clip { return corpus.Clip{Segment: audio.Segment{Path: path}} })
}

// together returns the share of the pairs from one recording that also have one source, or two that are in doubt.
func together(recordings, sources []int, doubts ...[2]int) float64 {
	var pairs, kept float64
	for i := range recordings {
		for j := range i {
			if recordings[i] == recordings[j] {
				pairs++
				a, b := sources[i], sources[j]
				if a == b || slices.Contains(doubts, [2]int{min(a, b), max(a, b)}) {
					kept++
				}
			}
		}
	}
	return kept / pairs
}

func TestClipsOfOneRecordingShareASource(t *testing.T) {
	for _, rooms := range []int{2, 10} {
		random := rand.New(rand.NewPCG(1, 2))
		var clips [][]float32
		var recordings []int
		for room := range rooms {
			for piece := range slices.Chunk(meal(uint64(room), 30), 2*second) { // with gaps, and each at its own level
				gain := 0.2 + random.Float32()
				clips = append(clips, lists.Map(piece[:second+random.IntN(second/2)], func(x float32) float32 { return gain * x }))
				recordings = append(recordings, room)
			}
		}
		c, cache := corpusOf(t, clips), t.TempDir()
		sources := sourcesOf(t, c.Clips, cache)
		assert.Len(t, lists.Distinct(sources), rooms)
		assert.InDelta(t, 1, together(recordings, sources), 0)

		order := random.Perm(len(clips))
		renamed := corpusOf(t, lists.Pick(clips, order))
		assert.Equal(t, lists.Pick(sources, order), sourcesOf(t, renamed.Clips, ""), "names and order do not matter")
		assert.Equal(t, lists.Pick(sources, order), sourcesOf(t, renamed.Clips, cache))

		t.Setenv("SOUNDBITE_CACHE", cache)
		report, err := corpus.Check(t.Context(), c, 0)
		require.NoError(t, err)
		var text strings.Builder
		require.NoError(t, report.WithoutRepeats().Write(&text))
		assert.Contains(t, text.String(), fmt.Sprintf("the %d files come from only %d sources", len(clips), rooms))
	}
}

func TestSegmentsAndCopiesShareASourceAndSilencesDoNot(t *testing.T) {
	s := surveyed(t, "file,start,end\na,0,1\na,5,6\nb,,\nquieter,,\nsilence,,\nabsent,,\n", "")
	found, err := s.Sources(t.Context())
	require.NoError(t, err)
	sources := found.Numbers
	assert.Equal(t, sources[0], sources[1])
	assert.Equal(t, sources[2], sources[3])
	assert.Equal(t, []int{0, 1, 2, 3}, lists.Distinct(sources))
}

// The actors of emodb share one studio, so it is mostly their continuing one another that tells these clips' sources.
func TestClipsThatContinueOneAnotherShareASource(t *testing.T) {
	var touching, parted [][]float32
	var recordings []int
	for i, clip := range sharedClips(t, "emodb", "audio", "??b03*") {
		samples, err := audio.Read(t.Context(), clip.Segment, second)
		require.NoError(t, err)
		middle := len(samples) / 2
		touching = append(touching, samples[:middle], samples[middle:])
		parted = append(parted, samples[:middle], samples[middle+second/10:])
		recordings = append(recordings, i, i)
	}
	sources := sourcesOf(t, corpusOf(t, touching).Clips, "")
	assert.Greater(t, together(recordings, sources), 0.25+together(recordings, sourcesOf(t, corpusOf(t, parted).Clips, "")))
	assert.Greater(t, len(lists.Distinct(sources)), len(touching)/5)
}

// These are one person's meals in one room, which change within a recording as much as between two.
func TestPartsOfARecordingThatAreNotJoinedAreInDoubt(t *testing.T) {
	var clips [][]float32
	var recordings []int
	for i, meal := range sharedClips(t, "chewing", "audio", "*") {
		samples, err := audio.Read(t.Context(), meal.Segment, second)
		require.NoError(t, err)
		for ; len(samples) >= 2*second; samples = samples[2*second:] {
			clips, recordings = append(clips, samples[:3*second/2]), append(recordings, i)
		}
	}
	s, err := corpus.NewSurvey(t.Context(), corpusOf(t, clips).Clips, corpus.SurveyOptions{})
	require.NoError(t, err)
	sources, err := s.Sources(t.Context())
	require.NoError(t, err)
	assert.Greater(t, len(lists.Distinct(sources.Numbers)), 3)
	joined := together(recordings, sources.Numbers)
	assert.Greater(t, together(recordings, sources.Numbers, sources.Doubts...), joined+(1-joined)/3)
}

func TestSeparateRecordingsAreNotInDoubt(t *testing.T) {
	for _, clips := range [][]corpus.Clip{sharedClips(t, "emodb", "audio", "??a01*"), sharedClips(t, "sounds", "audio", "*")} {
		s, err := corpus.NewSurvey(t.Context(), clips, corpus.SurveyOptions{})
		require.NoError(t, err)
		sources, err := s.Sources(t.Context())
		require.NoError(t, err)
		assert.Empty(t, sources.Doubts)
	}
}

func TestSeparateRecordingsKeepPlentyOfSources(t *testing.T) {
	for _, clips := range [][]corpus.Clip{sharedClips(t, "emodb", "audio", "??a0*"), sharedClips(t, "als", "HC", "*")} {
		assert.Greater(t, len(lists.Distinct(sourcesOf(t, clips, ""))), len(clips)/3)
	}
}

func TestClipsMadeFromOneOriginalShareASource(t *testing.T) {
	c := corpusOf(t, [][]float32{meal(1, 2), meal(2, 2), meal(3, 2)})
	require.Len(t, lists.Distinct(sourcesOf(t, c.Clips, "")), 3)
	for i, original := range []string{"a.wav", "b.wav", "a.wav"} {
		c.Clips[i].Columns = map[string]string{corpus.MadeFrom: original}
	}
	sources := sourcesOf(t, c.Clips, "")
	assert.Equal(t, sources[0], sources[2])
	assert.NotEqual(t, sources[0], sources[1])
}
