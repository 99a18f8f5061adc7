package feature

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/testenv"
)

func namesOf(t *testing.T, planner *Planner, list string) string {
	sets, err := planner.Compile(list, byMean)
	require.NoError(t, err, list)
	var names []string
	for _, set := range sets {
		names = append(names, set.Name)
	}
	return strings.Join(names, " ")
}

func TestListsAndRanges(t *testing.T) {
	for list, want := range map[string]string{
		" Layer10 , conv1,conv1":     "layer10 conv1",
		"conv2..conv4":               "conv2 conv3 conv4",
		"conv2 .. 3,conv3..conv3":    "conv2 conv3",
		"all":                        "conv1 conv2 conv3 conv4",
		"concat(all,acoustic)":       "concat(conv1,conv2,conv3,conv4,acoustic)",
		"vote(conv1..2)":             "vote(conv1,conv2)",
		"cbp(conv1..2,conv3..4,8)":   "cbp(conv1,conv3,8) cbp(conv1,conv4,8) cbp(conv2,conv3,8) cbp(conv2,conv4,8)",
		"l2(select(conv1..conv2,3))": "l2(select(conv1,3)) l2(select(conv2,3))",
		"concat(l2(conv1..conv2))":   "concat(l2(conv1),l2(conv2))",
	} {
		assert.Equal(t, want, namesOf(t, plannerOf(t, "net"), list))
	}
	assert.Equal(t, "b:conv1 b:conv2 b:conv3 b:conv4 a:conv1 a:conv2 scores",
		namesOf(t, plannerOf(t, "A=recogniser", "b=net"), "b:all,a:conv1..a:conv2,scores"))
}

func TestMistakesAreNamed(t *testing.T) {
	for list, want := range map[string]string{
		"conv9":                           "net has no tap \"conv9\" (its taps run from conv1 to conv4: see `soundbite taps net`",
		"conv3..conv9":                    `no tap "conv5"`,
		"conv3..conv1":                    "a range runs upwards",
		"conv1..glu3":                     "one kind of tap",
		"x:conv1":                         `no encoder is named "x"`,
		"pca(conv1)":                      `unknown function "pca"`,
		"cbp(conv1,conv2":                 "not closed",
		"cbp(conv1,conv2)":                "give two operands and a width",
		"cbp(conv1,conv2,0)":              "the width must be a number from 1 to 1048576",
		"cbp(conv1,conv2,1e9)":            "the width must be a number from 1 to 1048576",
		"cbp(conv1,conv2,2.5)":            "whole number",
		"concat()":                        "concat needs operands",
		"concat(x=all)":                   "not a setting",
		"l2(vote(conv1,conv2))":           "stands outermost",
		"select()":                        "the first argument must be a feature",
		"framecbp(conv1,lld,8)":           "two taps of one encoder",
		"framecbp(wave,lld,8)":            "with the same frames",
		"framecbp(acoustic,acoustic,8)":   "with the same frames",
		"framecbp(l2(conv1),conv2,8)":     "two taps of one encoder",
		"file()":                          "give a path",
		"file(absent.csv)":                "absent.csv",
		"asr":                             "net gives no letter scores",
		"conv1..conv9999":                 "limit of 4096 features",
		"cbp(conv1..99,conv1..99,8)":      "limit of 4096 features",
		"concat(cbp(all,all,1000000))":    "add up past the limit",
		strings.Repeat("l2(", 20) + "all": "nest past the limit",
		strings.Repeat("concat(cbp(all,", 8) + "all" + strings.Repeat(",8))", 8): "65536 terms",
	} {
		_, err := plannerOf(t, "net").Compile(list, byMean)
		assert.ErrorContains(t, err, want, list)
	}
}

func TestMistakesAmongSeveralEncoders(t *testing.T) {
	for list, want := range map[string]string{
		"conv1":                        "several encoders have a tap conv1 (say which, as in a:conv1)",
		"a:conv1..b:conv2":             "one kind of tap",
		"framecbp(a:conv1,b:conv1,8)":  "two taps of one encoder",
		"framecbp(a:conv1,a:scores,8)": "with the same frames",
		"asr":                          "as in asr(encoder=a)",
	} {
		_, err := plannerOf(t, "a=recogniser1", "b=recogniser2").Compile(list, byMean)
		assert.ErrorContains(t, err, want, list)
	}
	for _, specs := range [][]string{{"a=x", "y"}, {"a=x", "A=y"}} {
		_, err := NewSources(specs, nil)
		assert.ErrorContains(t, err, "needs a name of its own")
	}
}

const everyCall = "vote(cbp(layer10,concat(conv1..2,lld),16),framecbp(conv1,conv2,8)),select(power(all),2),boaw(conv1,words=4),asr(ll)"

func TestDamagedExpressionsDoNotPanic(t *testing.T) {
	sources := plannerOf(t, "recogniser").Sources
	compile := func(list []byte) error {
		_, err := (&Planner{Sources: sources}).Compile(string(list), byChunks)
		return err
	}
	require.NoError(t, compile([]byte(everyCall)))
	testenv.Mutate(t, []byte(everyCall), 3000, func(list []byte) { _ = compile(list) })
}

func FuzzCompile(f *testing.F) {
	sources := plannerOf(f, "recogniser").Sources
	f.Add(everyCall)
	f.Fuzz(func(t *testing.T, list string) {
		if strings.Contains(strings.ToLower(list), "file") {
			t.Skip("it would read files")
		}
		sets, err := (&Planner{Sources: sources}).Compile(list, byChunks)
		assert.True(t, err != nil || len(sets) > 0)
	})
}

func TestEncodersOpenOnlyWhenTapped(t *testing.T) {
	planner := plannerOf(t, "a=x", "b=y")
	namesOf(t, planner, "acoustic,lld")
	assert.Empty(t, planner.Sources.Opened())
	namesOf(t, planner, "b:conv1")
	require.Len(t, planner.Sources.Opened(), 1)
	assert.Equal(t, "y", planner.Sources.Opened()[0].Location)
}

func TestSetsShareLeaves(t *testing.T) {
	planner := plannerOf(t, "net")
	namesOf(t, planner, "conv3,layer10,cbp(conv3,conv4,8),concat(conv4,layer10)")
	assert.Len(t, planner.Leaves, 2)
	assert.Equal(t, setOf(t, planner, "cbp(conv3,conv4,8)", byMean).Key, setOf(t, planner, "cbp(layer10,conv4,8)", byMean).Key)
}

func TestALeafsKeyCoversWhatChangesItsValues(t *testing.T) {
	key := func(location, expression string, pool extract.Pool, settings Planner) string {
		settings.Sources = plannerOf(t, location).Sources
		return setOf(t, &settings, expression, pool).Leaf().Key
	}
	plain, seen := key("net", "conv1", byMean, Planner{}), map[string]bool{}
	for i, other := range []string{
		plain,
		key("other weights", "conv1", byMean, Planner{}),
		key("net", "conv2", byMean, Planner{}),
		key("net", "conv1", extract.Pool{Kind: extract.MeanStd}, Planner{}),
		key("net", "conv1", byChunks, Planner{}),
		key("net", "conv1", extract.Pool{Kind: extract.Chunks, Chunk: time.Second}, Planner{}),
		key("net", "conv1", byMean, Planner{KeepPadding: true}),
		key("net", "conv1", byMean, Planner{Arithmetic: "bfloat16"}),
		key("net", "framecbp(conv1,conv2,8)", byMean, Planner{}),
		key("net", "framecbp(conv2,conv1,8)", byMean, Planner{}),
		key("net", "framecbp(conv1,conv2,8)", byMean, Planner{Seed: 1}),
	} {
		assert.False(t, seen[other], i)
		seen[other] = true
	}
	assert.Equal(t, plain, key("net", "conv1", byMean, Planner{Seed: 1}))
	assert.Equal(t, plain, key("named=net", "named:conv1", byMean, Planner{}))
	assert.Equal(t, key("net", "acoustic", byMean, Planner{}), key("x", "acoustic", byChunks, Planner{KeepPadding: true, Arithmetic: "bfloat16"}))
}

func TestWhatASetNeeds(t *testing.T) {
	set := func(expression string) *Set { return setOf(t, plannerOf(t, "recogniser"), expression, byChunks) }
	assert.True(t, set("l2(boaw(conv1))").Learns)
	assert.Equal(t, extract.Frames, set("l2(boaw(conv1))").Leaves[0].Pool.Kind)
	assert.False(t, set("l2(cbp(conv1,conv2,8))").Learns)
	assert.Equal(t, 2, set("vote(conv1,conv2)").Members())
	assert.Equal(t, []string{"text"}, set("asr").needs)
	assert.Empty(t, set("asr(ll)").needs)
	assert.True(t, set("concat(conv1,acoustic)").Sequential(nil))
	assert.False(t, set("concat(asr,acoustic)").Sequential(nil))
}

func TestPools(t *testing.T) {
	const second = encoder.SampleRate
	for _, c := range []struct {
		pool                  string
		samples, frames, rows int
	}{
		{"chunks", 5 * second, 498, 1}, {"chunks", 5*second + 1, 498, 2}, {"Chunks:5s", 12 * second, 1198, 3}, {"chunks", 400, 1, 1},
		{"chunks:10ms", second, 49, 49}, {"mean", 12 * second, 1198, 1}, {"meanstd", second, 98, 1}, {"frames", second, 98, 98},
	} {
		pool, err := extract.ParsePool(c.pool)
		require.NoError(t, err)
		assert.Equal(t, c.rows, pool.Rows(c.samples, c.frames), c)
	}
	for _, text := range []string{"", "max", "mean:5s", "chunks:", "chunks:5", "chunks:0s", "chunks:-1s", "chunks:25h"} {
		_, err := extract.ParsePool(text)
		assert.ErrorContains(t, err, "chunks:5s", text)
	}
}
