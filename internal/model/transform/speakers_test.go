package transform

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
	"soundbite/matrix"
)

func TestAdaptGivesZScoresWithinEachGroup(t *testing.T) {
	clips, groups := noiseClips(30, 2, 2), make([]int, 30)
	for i, clip := range clips {
		groups[i] = i%3*7 - 1
		for row := range clip.Rows {
			clip.Row(row)[0], clip.Row(row)[1] = clip.Row(row)[0]*float32(groups[i])+50, float32(groups[i])/3
		}
	}
	adapted := Adapt(clips, groups)
	for _, group := range members(groups) {
		rows := matrix.Stack(lists.Pick(adapted, group)...)
		mean, deviation := stat.PopMeanStdDev(widen(pickColumns(rows, []int{0}).Data), nil)
		assert.InDeltaSlice(t, []float64{0, 1}, []float64{mean, deviation}, 1e-5)
		assert.Equal(t, make([]float32, rows.Rows), pickColumns(rows, []int{1}).Data)
	}
}

// talkers returns synthetic clips of speakers that take turns, each around a centre of its own.
// Two classes lie classGap apart in every column.
func talkers(first, speakers, each int, classGap float32) (clips []matrix.Dense, who []float64) {
	const width = 30
	for i := range speakers * each {
		speaker := first + i%speakers
		clip := testenv.NoiseMatrix(uint64(first<<20+i), 1, width)
		for j, centre := range testenv.Noise(uint64(1<<40+speaker), width) {
			clip.Data[j] += 2*centre + classGap*float32(i/speakers%2)
		}
		clips, who = append(clips, clip), append(who, float64(speaker))
	}
	return clips, who
}

func TestClusterFindsTheSpeakersAndTheirNumber(t *testing.T) {
	for _, size := range [][2]int{{1, 300}, {2, MinAdaptClips}, {7, 40}, {200, 60}} {
		clips, who := talkers(0, size[0], size[1], 0)
		groups := Cluster(clips, matrix.Dense{}, 1)
		require.Equal(t, size[0]-1, slices.Max(groups))
		assert.ElementsMatch(t, members(who), members(groups))
	}
}

func TestClusterLeavesNoSmallGroup(t *testing.T) {
	clips, _ := talkers(0, 3, 20, 0)
	strays, _ := talkers(10, 2, 3, 0)
	groups := members(Cluster(slices.Concat(clips, strays), matrix.Dense{}, 1))
	require.Len(t, groups, 3)
	assert.Equal(t, make([]int, 6), Cluster(strays, matrix.Dense{}, 1))
	assert.Empty(t, Cluster(nil, matrix.Dense{}, 1))
	for _, value := range []float32{0, float32(math.NaN())} {
		assert.Equal(t, make([]int, 50), Cluster(slices.Repeat([]matrix.Dense{matrix.Vector([]float32{value})}, 50), matrix.Dense{}, 1))
	}
}

func TestVoicesKeepsClassesFromSplittingNewSpeakers(t *testing.T) {
	known, ids := talkers(0, 8, 40, 6)
	state := fit(t, Voices{}, Training{Clips: InMemory(known), Targets: ids})
	clips, who := talkers(100, 3, 40, 6)
	assert.Len(t, members(Cluster(clips, matrix.Dense{}, 1)), 6, "raw features split each speaker by class")
	assert.ElementsMatch(t, members(who), members(Cluster(apply(t, Voices{}, state, clips...), matrix.Dense{}, 1)))
}

// Where the classes lie much further apart than the voices, whitening alone leaves them apart.
func TestClusterLeavesNoGroupOfOneClass(t *testing.T) {
	known, ids := talkers(0, 8, 40, 60)
	labels := lists.Map(lists.UpTo(len(known)), func(i int) float64 { return float64(i / 8 % 2) })
	clips, _ := talkers(100, 1, 40, 60)
	for _, classes := range []int{2, 0} {
		state := fit(t, Voices{labels, classes}, Training{Clips: InMemory(known), Targets: ids})
		points := apply(t, Voices{}, state, clips...)
		assert.Len(t, members(Cluster(points, matrix.Dense{}, 1)), 2)
		assert.Len(t, members(Cluster(points, LabelAxes(state), 1)), 1)
	}

	known, _ = talkers(0, 8, 40, 6)
	state := fit(t, Voices{labels, 2}, Training{Clips: InMemory(known), Targets: ids})
	clips, who := talkers(100, 3, 40, 6)
	assert.ElementsMatch(t, members(who), members(Cluster(apply(t, Voices{}, state, clips...), LabelAxes(state), 1)))
}

func BenchmarkCluster(b *testing.B) {
	clips := noiseClips(50_000, 1, voiceDims)
	for i, clip := range clips {
		for j, centre := range testenv.Noise(uint64(1<<40+i%200), voiceDims) {
			clip.Data[j] += centre
		}
	}
	for b.Loop() {
		b.ReportMetric(float64(slices.Max(Cluster(clips, matrix.Dense{}, 1))+1), "groups")
	}
}
