package sources_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/audio"
	"soundbite/internal/ground/sources"
	"soundbite/internal/plumbing/lists"
)

// cutUp returns synthetic signatures, of which the i-th is from recording i%recordings. None continues another.
func cutUp(recordings, count int) []sources.Clip {
	random := rand.New(rand.NewPCG(1, 2))
	near := func(a audio.Ambience, decibels float32) audio.Ambience {
		for band := range a.Quiet {
			a.Quiet[band] += decibels * float32(random.NormFloat64())
			a.Loud[band] += decibels * float32(random.NormFloat64())
		}
		return a
	}
	edge := func() audio.Edge {
		e := audio.Edge{Rank: random.Float32(), Variance: 1}
		for i := range e.Samples {
			e.Samples[i] = float32(random.NormFloat64())
		}
		return e
	}
	rooms := lists.Map(lists.UpTo(recordings), func(int) audio.Ambience { return near(audio.Ambience{}, 2) })
	return lists.Map(lists.UpTo(count), func(i int) sources.Clip {
		room := rooms[i%recordings]
		halves := [2]audio.Ambience{near(room, 1.4), near(room, 1.4)}
		signature := audio.Signature{Whole: near(room, 1), Halves: halves, Start: edge(), End: edge()}
		return sources.Clip{Signature: &signature, Seconds: 1 + random.Float64(), Rate: 16000}
	})
}

func TestManySourcesAreKeptApart(t *testing.T) {
	const recordings = 40
	found, err := sources.Find(t.Context(), cutUp(recordings, 400), nil, 2)
	require.NoError(t, err)
	assert.Equal(t, lists.Map(lists.UpTo(400), func(i int) int { return i % recordings }), found.Firsts)
}

func TestKnownPairsJoinClipsWithoutSignatures(t *testing.T) {
	none := sources.Clip{Signature: &audio.Signature{}}
	found, err := sources.Find(t.Context(), []sources.Clip{none, none, none}, []sources.Pair{{2, 1}}, 1)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1, 1}, found.Firsts)
}

func BenchmarkFind(b *testing.B) {
	clips := cutUp(300, 20_000)
	for b.Loop() {
		found, err := sources.Find(b.Context(), clips, nil, 2)
		require.NoError(b, err)
		b.ReportMetric(float64(len(lists.Distinct(found.Firsts))), "sources")
	}
}
