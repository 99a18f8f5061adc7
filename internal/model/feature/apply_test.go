package feature

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/cbp"
	"soundbite/extract"
	"soundbite/internal/part/featurefile"
	"soundbite/matrix"
)

func TestConcatRepeatsASummaryForEveryChunk(t *testing.T) {
	planner, in := plannerOf(t, "net"), madeUp(t, 1)
	members, _, err := setOf(t, planner, "concat(conv1,acoustic)", byChunks).Fit(t.Context(), in, Training{})
	require.NoError(t, err)
	chunks, summary := valuesOf(t, planner, "conv1", byChunks, in)[5], valuesOf(t, planner, "acoustic", byChunks, in)[5]
	joined := loaded(t, members[0])[5]
	require.Equal(t, 3, joined.Rows)
	for row := range joined.Rows {
		assert.Equal(t, slices.Concat(chunks.Row(row), summary.Data), joined.Row(row))
	}
	assert.Len(t, members[0].Columns, joined.Cols)
	assert.Equal(t, []string{"conv1.0", "conv1.1", "conv1.2"}, members[0].Columns[:3])
}

func TestNestedFusionUsesItsStoredSketches(t *testing.T) {
	const expression = "cbp(cbp(conv1,conv1,7),cbp(conv1,conv1,7),10)"
	planner, in := plannerOf(t, "net"), madeUp(t, 1)
	members, state, err := setOf(t, planner, expression, byChunks).Fit(t.Context(), in, Training{})
	require.NoError(t, err)
	fuse := func(place string, width int, x, y matrix.Dense) matrix.Dense {
		assert.NotEqual(t, state[place+"/sketch0"], state[place+"/sketch1"], "each operand has its own")
		pooling, err := cbp.New(state[place+"/sketch0"], state[place+"/sketch1"], width)
		require.NoError(t, err)
		fused, err := pooling.Fuse(x, y)
		require.NoError(t, err)
		return fused
	}
	x, got := valuesOf(t, planner, "conv1", byChunks, in)[2], loaded(t, members[0])
	left, right := fuse("cbp(conv1,conv1,7)", 7, x, x), fuse("cbp(conv1,conv1,7)#2", 7, x, x)
	assert.NotEqual(t, left, right, "each place has its own")
	assert.Equal(t, fuse("cbp(cbp(conv1,conv1,7),cbp(conv1,conv1,7)#2,10)", 10, left, right), got[2])

	planner.Seed++
	assert.NotEqual(t, got, valuesOf(t, planner, expression, byChunks, in))
	members, err = setOf(t, planner, expression, byChunks).Apply(t.Context(), in, state)
	require.NoError(t, err)
	assert.Equal(t, got, loaded(t, members[0]))
}

func TestFrameFusionUsesItsStoredSketches(t *testing.T) {
	const expression = "framecbp(conv1,conv2,8)"
	trained := setOf(t, plannerOf(t, "net"), expression, byMean)
	_, state, err := trained.Fit(t.Context(), madeUp(t, 1), Training{})
	require.NoError(t, err)
	planner := plannerOf(t, "net")
	planner.Seed, planner.Stored = 9, state
	assert.Equal(t, trained.Leaf().Key, setOf(t, planner, expression, byMean).Leaf().Key)

	state[expression+"/sketch0"] = cbp.NewSketch(1, 99, 8)
	_, err = planner.Compile(expression, byMean)
	assert.ErrorContains(t, err, "the stored sketches do not fit")
}

func TestOverflowIsNamed(t *testing.T) {
	in := madeUp(t, 1)
	in.Load = func(leaf *extract.Leaf, _ int) (matrix.Dense, error) {
		return matrix.Vector(slices.Repeat([]float32{1e30}, leaf.Width)), nil
	}
	members, err := setOf(t, plannerOf(t, "net"), "cbp(conv1,conv3,64)", byMean).Apply(t.Context(), in, nil)
	require.NoError(t, err)
	_, err = members[0].Load(3)
	assert.ErrorContains(t, err, "3.wav: cbp(conv1,conv3,64) overflows float32")
}

func TestFittingReadsOnlyTrainingClips(t *testing.T) {
	set := setOf(t, plannerOf(t, "net"), "vote(select(conv4,2),boaw(conv1,4),l2(fisher(conv2,components=2,dims=2)))", byMean)
	in := madeUp(t, 2)
	fitted, state, err := set.Fit(t.Context(), in, firstRows(12))
	require.NoError(t, err)
	applied, err := set.Apply(t.Context(), in, state)
	require.NoError(t, err)
	for member := range set.Members() {
		assert.Equal(t, loaded(t, fitted[member]), loaded(t, applied[member]))
	}

	others := in
	others.Load = func(leaf *extract.Leaf, clip int) (matrix.Dense, error) { return in.Load(leaf, clip+clip/12*100) }
	_, again, err := set.Fit(t.Context(), others, firstRows(12))
	require.NoError(t, err)
	assert.Equal(t, state, again)
}

func TestAdaptationCentresEachSpeaker(t *testing.T) {
	planner, in := plannerOf(t, "net"), madeUp(t, 2)
	planner.Adapt = BySpeaker
	for speaker := range slices.Chunk(valuesOf(t, planner, "concat(conv1,cbp(conv1,conv2,4))", byMean, in), 12) {
		sums := make([]float32, 7)
		for i, value := range matrix.Stack(speaker...).Data {
			sums[i%7] += value
		}
		assert.InDeltaSlice(t, make([]float32, 7), sums, 1e-4)
	}

	set := setOf(t, planner, "conv1", byMean)
	in.Clips = in.Clips[:15]
	_, err := set.Apply(t.Context(), in, nil)
	assert.ErrorContains(t, err, "speaker s1 has 3, and 10 are needed")
	in.Clips[4].Speaker = ""
	_, err = set.Apply(t.Context(), in, nil)
	assert.ErrorContains(t, err, "4.wav has no speaker")
}

func TestClusteringReadsNoHeldOutSpeaker(t *testing.T) {
	planner, in := plannerOf(t, "net"), madeUp(t, 4)
	planner.Adapt = ByCluster
	set := setOf(t, planner, "conv4", byMean)
	named, state, err := set.Fit(t.Context(), in, firstRows(24))
	require.NoError(t, err)
	for row := 24; row < len(in.Clips); row++ {
		in.Clips[row].Speaker = ""
	}
	unnamed, _, err := set.Fit(t.Context(), in, firstRows(24))
	require.NoError(t, err)
	assert.Equal(t, loaded(t, named[0]), loaded(t, unnamed[0]))

	in.Clips = in.Clips[:3]
	_, err = set.Apply(t.Context(), in, state)
	assert.ErrorContains(t, err, "the set to predict has 3")
}

func imported(t *testing.T, table string) string {
	path := filepath.Join(t.TempDir(), "Table.csv")
	require.NoError(t, os.WriteFile(path, []byte(table), 0o600))
	return "file(" + path + ")"
}

func TestImportedTables(t *testing.T) {
	planner, in := plannerOf(t, "net"), madeUp(t, 1)
	in.Clips = in.Clips[:2]
	flat := imported(t, "file,x,class,remark\n1.wav,5,1,hm\n0.wav,4,0,oh\n")
	assert.Equal(t, []float32{4, 5}, matrix.Stack(valuesOf(t, planner, flat, byChunks, in)...).Data)
	assert.False(t, setOf(t, planner, flat, byChunks).Sequential(in.Clips))
	require.Len(t, planner.Notes, 1, "the table is read once")
	assert.Contains(t, planner.Notes[0], "Table.csv are not used as features: class, remark.")

	chunked := imported(t, "file,chunk,x\n0.wav,0,1\n1.wav,0,2\n1.wav,1,3\n")
	assert.True(t, setOf(t, planner, chunked, byMean).Sequential(in.Clips))
	assert.NotEqual(t, setOf(t, planner, flat, byMean).Key, setOf(t, planner, chunked, byMean).Key)
	members, err := setOf(t, planner, "concat(conv1,"+chunked+")", byChunks).Apply(t.Context(), in, nil)
	require.NoError(t, err)
	_, err = members[0].Load(1)
	assert.ErrorContains(t, err, "for 1.wav, one operand has 2 rows and another 3")
}

// A run reuses a finished system's results for as long as its set has the same key.
func TestAnImportsKeyCoversItsIndexAndItsChoiceOfColumns(t *testing.T) {
	keyOf := func(expression string, annotations ...string) string {
		planner := plannerOf(t, "net")
		planner.Annotations = annotations
		return setOf(t, planner, expression, byMean).Key
	}
	table := imported(t, "file,x,age\n0.wav,4,30\n")
	assert.Equal(t, keyOf(table), keyOf(table, "gender"))
	assert.NotEqual(t, keyOf(table), keyOf(table, "age"))

	array := filepath.Join(t.TempDir(), "x.npy")
	require.NoError(t, os.WriteFile(array, append(featurefile.NpyHeader(2, 1, false), make([]byte, 8)...), 0o600))
	keyWith := func(index string) string {
		require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(array), "index.csv"), []byte("file,row,rows\n"+index), 0o600))
		return keyOf("file(" + array + ")")
	}
	assert.NotEqual(t, keyWith("0.wav,0,1\n1.wav,1,1\n"), keyWith("0.wav,1,1\n1.wav,0,1\n"))
}
