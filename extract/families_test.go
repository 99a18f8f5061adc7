package extract_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/models"
	"soundbite/internal/testenv"
	"soundbite/torch"
)

var families = []struct{ name, location, features string }{
	{"torch7", "testdata/wav2letter/torch7/toy-gpu61.bin", "all,framecbp(conv3,glu4,16)"},
	{"flashlight", "testdata/wav2letter/flashlight/toy-conv-glu.bin", "all"},
	{"wav2vec2", "encoder/wav2vec2/testdata/base", "all,framecbp(block2,block1,16)"},
	{"xls-r", "encoder/wav2vec2/testdata/xls-r", "all"},
	{"hubert", "encoder/wav2vec2/testdata/hubert", "all"},
	{"wavlm", "encoder/wav2vec2/testdata/wavlm", "all"},
	{"whisper", "encoder/whisper/testdata/small", "all,framecbp(block0,block2,16)"},
	{"whisper padded", "encoder/whisper/testdata/small@padded", "all"},
	{"acoustic", "encoder/whisper/testdata/small", "acoustic,lld,wave,framecbp(lld,lld,16)"},
}

// eachFamily runs a check on every tap of small random networks, and on the acoustic features.
func eachFamily(t *testing.T, pools []string, check func(b bench, leaves []*extract.Leaf)) {
	for _, family := range families {
		t.Run(family.name, func(t *testing.T) {
			b := newBench(t)
			network, err := models.Loader{Dir: t.TempDir()}.Open(t.Context(), testenv.Repo(family.location))
			require.NoError(t, err)
			defer network.Close()
			check(b, leavesOf(t, feature.Planner{}, network, family.features, pools...))
		})
	}
}

func TestBatchMatesChangeNothing(t *testing.T) {
	quiet := testenv.Noise(1, 7*second/10)
	for i := range quiet {
		quiet[i] *= 1e-3
	}
	clips := saved(t, quiet, testenv.Noise(2, 9*second))
	eachFamily(t, []string{"meanstd"}, func(b bench, leaves []*extract.Leaf) {
		alone := b.rows(clips[:1], leaves)[0]
		for _, order := range [][]int{{0, 1}, {1, 0}} {
			b := b.emptied()
			require.NoError(b, b.job(clips).FillAsOneBatch(b.Context(), b.cache.Dir, leaves, order))
			require.Len(b, b.entries("*"), 2*len(leaves))
			for i, beside := range b.rows(clips, leaves)[0] {
				assert.Less(b, testenv.RelativeError(alone[i].Data, beside.Data), 1e-4, leaves[i].Name)
			}
		}
	})
}

func TestOddClips(t *testing.T) {
	eachFamily(t, []string{"meanstd", "chunks"}, func(b bench, leaves []*extract.Leaf) {
		shortest := leaves[0].Source.Info.MinSamples
		withNaN := testenv.Noise(1, second)
		withNaN[500] = float32(math.NaN())
		rows, faults := b.fill(saved(b.T, testenv.Noise(2, shortest), make([]float32, second), withNaN, testenv.Noise(3, shortest-1), nil), leaves)
		for clip := range 2 {
			require.NoError(b, faults[clip])
			for i, entry := range rows[clip] {
				assert.True(b, entry.Rows == 1 && entry.Finite(), "clip %d, %s", clip, leaves[i].Name)
			}
		}
		assert.ErrorContains(b, faults[2], "2.wav")
		for clip := 3; clip < 5; clip++ {
			assert.Regexp(b, fmt.Sprintf(`^%d.wav has .* ms of audio .* needs .* ms \(%d\)`, clip, shortest), faults[clip])
		}
		assert.Len(b, b.entries("*"), 2*len(leaves), "nothing of a bad clip is cached")
	})
}

func TestLongAudioIsNeitherCutNorPadded(t *testing.T) {
	clips := saved(t, testenv.Noise(1, second), testenv.Noise(2, 61*second))
	eachFamily(t, []string{"frames", "chunks"}, func(b bench, leaves []*extract.Leaf) {
		leaves = slices.DeleteFunc(leaves, func(leaf *extract.Leaf) bool {
			return !slices.Contains([]string{"conv3", "block1", "lld"}, leaf.Name)
		})
		for clip, rows := range b.rows(clips, leaves) {
			seconds := []float64{1, 61}[clip]
			assert.InDelta(b, seconds, float64(rows[0].Rows)*leaves[0].Taps[0].Step.Seconds(), 0.07)
			want := plainPool(rows[0], leaves[1].Pool, int(seconds)*second)
			assert.Less(b, testenv.RelativeError(want.Data, rows[1].Data), 1e-5)
		}
	})
}

func TestBytesDependOnNeitherCoresNorWhatWasCached(t *testing.T) {
	clips := saved(t, noises(6)...)
	eachFamily(t, []string{"meanstd"}, func(b bench, leaves []*extract.Leaf) {
		want := b.on(torch.Config{Device: "cpu", Threads: 1}).rows(clips, leaves)
		for _, config := range []torch.Config{{Device: "cpu", Threads: 3}, {Device: "cpu:0,cpu:1", Threads: 2}} {
			b := b.emptied().on(config)
			job := b.job(clips)
			require.NoError(b, job.Fill(b.Context(), b.cache.Dir, leaves, job.Order[1:]))
			assert.Equal(b, want, b.rows(clips, leaves), config)
		}
	})
}

func TestOtherWeightsMissTheCache(t *testing.T) {
	b, clips := newBench(t), saved(t, noises(1)...)
	var seen [][]float32
	for _, name := range []string{"wavlm", "wavlm-large"} {
		network, err := models.Loader{}.Open(t.Context(), testenv.Repo("encoder/wav2vec2/testdata", name))
		require.NoError(t, err)
		defer network.Close()
		seen = append(seen, b.rows(clips, leavesOf(t, feature.Planner{}, network, "block1", "mean"))[0][0].Data)
	}
	assert.NotEqual(t, seen[0], seen[1])
}
