package novelty_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/model/novelty"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/matrix"
	"soundbite/torch"
)

// world makes synthetic features that vary along three axes, by clip and by speaker, and a little in every direction.
type world struct {
	random *rand.Rand
	axes   matrix.Dense
}

func newWorld(seed uint64, width int) world {
	w := world{rand.New(rand.NewPCG(seed, 1)), matrix.New(3, width)}
	for i := range w.axes.Data {
		w.axes.Data[i] = float32(w.random.NormFloat64())
	}
	return w
}

// vary returns a clip near another, by so much along the axes and so much off them.
func (w world) vary(clip matrix.Dense, along, off float64) matrix.Dense {
	varied := slices.Clone(clip.Data)
	for axis := range w.axes.Rows {
		step := float32(along * w.random.NormFloat64())
		for j, value := range w.axes.Row(axis) {
			varied[j] += step * value
		}
	}
	for j := range varied {
		varied[j] += float32(off * w.random.NormFloat64())
	}
	return matrix.Vector(varied)
}

func (w world) speakers(count, clipsEach int) (clips []matrix.Dense, names []string) {
	for speaker := range count {
		voice := w.vary(matrix.New(1, w.axes.Cols), 0.5, 0.2)
		for range clipsEach {
			clips, names = append(clips, w.vary(voice, 1, 0.3)), append(names, fmt.Sprint(speaker))
		}
	}
	return clips, names
}

func fit(t testing.TB, clips []matrix.Dense, speakers []string, copies []bool) novelty.Detector {
	runtime, err := torch.NewRuntime(torch.Config{})
	require.NoError(t, err)
	d, err := novelty.Fit(t.Context(), runtime, clips, speakers, copies)
	require.NoError(t, err)
	return d
}

func noted(d novelty.Detector, clips []matrix.Dense) (share float64) {
	for _, clip := range clips {
		if d.Judge(clip).Unfamiliar() {
			share += 1 / float64(len(clips))
		}
	}
	return share
}

func TestOtherSoundsAreNotedAndNewSpeakersAreNot(t *testing.T) {
	for _, c := range []struct {
		width, speakers, clipsEach int
		copies                     bool
	}{{20, 20, 20, false}, {20, 300, 1, true}, {500, 5, 6, false}, {500, 10, 20, true}, {500, 1, 60, true}} {
		w := newWorld(1, c.width)
		clips, speakers := w.speakers(c.speakers, c.clipsEach)
		copies := make([]bool, len(clips))
		if c.copies {
			for i, clip := range clips {
				clips, speakers, copies = append(clips, w.vary(clip, 1, 0.3)), append(speakers, speakers[i]), append(copies, true)
			}
		}
		d := fit(t, clips, speakers, copies)
		newcomers, _ := w.speakers(100, 4)
		others, _ := newWorld(2, c.width).speakers(100, 4) // which are as far from the mean, in other directions
		assert.LessOrEqual(t, noted(d, newcomers), 0.05, c)
		assert.GreaterOrEqual(t, noted(d, others), 0.95, c)
	}
}

// Clips differ in how far out they lie, as short ones do from long ones, and a few may all lie close.
func TestModelsOfFewClipsSeldomNoteManyNewSpeakers(t *testing.T) {
	const models = 40
	tooStrict := 0
	for seed := range uint64(models) {
		w := newWorld(seed, 60)
		uneven := func(count int) (clips []matrix.Dense, speakers []string) {
			for i := range count {
				clips = append(clips, w.vary(matrix.New(1, 60), 1, 0.3*math.Exp(0.3*w.random.NormFloat64())))
				speakers = append(speakers, fmt.Sprint(i))
			}
			return clips, speakers
		}
		clips, speakers := uneven(16)
		newcomers, _ := uneven(500)
		if noted(fit(t, clips, speakers, nil), newcomers) > 0.05 {
			tooStrict++
		}
	}
	assert.LessOrEqual(t, tooStrict, models/10)
}

func TestFeaturesOfChanceAloneHideNoOtherSound(t *testing.T) {
	w := newWorld(1, 2000)
	for axis := range w.axes.Rows {
		clear(w.axes.Row(axis)[1000:])
	}
	clips, speakers := w.speakers(10, 20)
	d := fit(t, clips, speakers, nil)
	newcomers, _ := w.speakers(20, 5)
	others := lists.Map(newcomers, func(clip matrix.Dense) matrix.Dense {
		other := w.vary(clip, 0, 0.5)
		clear(other.Data[1000:]) // as in a long clip, where chance averages out
		return other
	})
	assert.LessOrEqual(t, noted(d, newcomers), 0.05)
	assert.GreaterOrEqual(t, noted(d, others), 0.95)
}

func TestOnlyUnfamiliarClipsAreTempered(t *testing.T) {
	w := newWorld(1, 50)
	clips, speakers := w.speakers(10, 10)
	d, sure := fit(t, clips, speakers, nil), []float64{0.009, 0.99, 0.001}
	assert.Equal(t, sure, d.Judge(matrix.Stack(clips[:3]...)).Temper(sure, slices.Repeat([]float64{1 / float64(len(sure))}, len(sure))))
	highest := 0.9
	for _, off := range []float64{0.7, 1, 100} {
		verdict := d.Judge(w.vary(clips[0], 0, off))
		require.True(t, verdict.Unfamiliar())
		tempered := verdict.Temper(sure, slices.Repeat([]float64{1 / float64(len(sure))}, len(sure)))
		assert.InDelta(t, 1, tempered[0]+tempered[1]+tempered[2], 1e-12)
		assert.IsIncreasing(t, []float64{tempered[2], tempered[0], tempered[1]})
		assert.LessOrEqual(t, tempered[1], highest)
		highest = tempered[1]
	}
}

func TestADetectorIsSmallAndIsRestored(t *testing.T) {
	clips, speakers := newWorld(1, 40_000).speakers(10, 4)
	d := fit(t, clips, speakers, nil)
	weights, limit := d.Stored()
	assert.Less(t, len(weights["subspace"].Bytes()), 2_000_000)
	restored, err := novelty.Restore(weights, limit)
	require.NoError(t, err)
	assert.Equal(t, d.Judge(clips[0]), restored.Judge(clips[0]))

	_, err = novelty.Restore(map[string]matrix.Dense{"subspace": matrix.New(1, 5)}, 1)
	assert.ErrorContains(t, err, "damaged")
}

func TestTooLittleToGoByNotesNothing(t *testing.T) {
	few, speakers := newWorld(1, 5).speakers(3, 3)
	alike := slices.Repeat(few[:1], 20)
	for _, d := range []novelty.Detector{{}, fit(t, few, speakers, nil), fit(t, alike, make([]string, len(alike)), nil)} {
		assert.False(t, d.Judge(matrix.Vector([]float32{99, 99, 99, 99, 99})).Unfamiliar())
	}
}

func TestTheEarlierKindNotesAndDoesNotTemper(t *testing.T) {
	spread := matrix.Stack(matrix.Vector([]float32{1, 1}), matrix.Vector([]float32{2, 0}))
	d, err := novelty.Restore(map[string]matrix.Dense{"spread": spread}, 2)
	require.NoError(t, err)
	assert.InDelta(t, 0.5, d.Judge(matrix.Vector([]float32{5, 1})).Distance, 1e-12)
	verdict := d.Judge(matrix.Vector([]float32{1, 2}))
	assert.InDelta(t, 1.25, verdict.Distance, 1e-12)
	assert.True(t, verdict.Unfamiliar())
	assert.Equal(t, []float64{1, 0}, verdict.Temper([]float64{1, 0}, []float64{0.5, 0.5}))
}

func BenchmarkFit(b *testing.B) {
	features := testenv.NoiseMatrix(1, 10_000, 9216)
	clips, speakers := make([]matrix.Dense, features.Rows), make([]string, features.Rows)
	for i := range clips {
		clips[i], speakers[i] = features.Slice(i, i+1), fmt.Sprint(i%100)
	}
	for b.Loop() {
		fit(b, clips, speakers, nil)
	}
}
