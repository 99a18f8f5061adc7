package corpus_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

func surveyed(t *testing.T, manifest, cache string) *corpus.Survey {
	a, b := testenv.Noise(1, 9*second), testenv.Noise(2, 3*second)
	var sides []float32
	for i, sample := range b {
		sides = append(sides, sample, a[i]/100+sample/10) // The first channel bleeds into the second.
	}
	call := []byte(au(second, sides))
	binary.BigEndian.PutUint32(call[20:], 2)
	root := folder(t, files{
		"manifest.csv": manifest, "a": au(second, a), "b": au(second, b), "twin": au(second, b), "call": string(call),
		"quieter": au(second, lists.Map(b[777:], func(sample float32) float32 { return sample / 3 })),
		"later":   au(second, slices.Concat(b[3*second/2:], testenv.Noise(3, 2*second))), "silence": au(second, make([]float32, second)),
	})
	c, err := corpus.Load(root, corpus.Options{})
	require.NoError(t, err)
	s, err := corpus.NewSurvey(t.Context(), c.Clips, corpus.SurveyOptions{Cache: cache})
	require.NoError(t, err)
	return s
}

func TestLeaks(t *testing.T) {
	for rows, want := range map[string]string{
		"a,0,2,1,train,x,\na,1.99,4,2,test,x,\n":        "",
		"a,0,2,1,train,x,\na,0.1,2.1,1,train,y,\n":      "",
		"silence,,,1,train,x,\nsilence,,,2,test,y,\n":   "",
		"call,,,1,,x,0\ncall,,,2,,y,1\n":                "",
		"b,,,1,,x,\nquieter,,,1,,x,\n":                  "",
		"call,,,1,,x,\ncall,1,2,2,,y,1\n":               "call (speaker 2) holds the same audio as call (speaker 1)",
		"a,0,2,1,train,x,\nb,0,2,1,dev,x,\n":            "speaker 1 is in dev here, and in train",
		"a,0,9,1,,x,\na,1,2,1,,x,\na,5,6,2,,x,\n":       "a (speaker 2) holds the same audio as a (speaker 1)",
		"absent,,,1,,x,\nabsent,,,2,,x,\n":              "absent (speaker 2) holds the same audio as absent (speaker 1)",
		"a,,,1,train,x,\na,5,6,,test,,\n":               "a (partition test) holds the same audio as a (partition train)",
		"b,,,1,train,x,\na,,,2,dev,x,\ntwin,,,2,dev,x,": "twin (speaker 2) holds the same audio as b (speaker 1)",
		"quieter,,,2,,y,\nb,,,1,,x,\n":                  "under two labels, x and y",
		"b,,,1,,x,\nb,,,1,,y,\n":                        "b (label y) holds the same audio as b (label x)",
		"b,,,b,,x,\nlater,,,later,,x,\n":                "later holds the same audio as b at",
		"b,,,1,,x,\nlater,,,2,,x,\n":                    "later (speaker 2) holds the same audio as b (speaker 1)",
	} {
		err := surveyed(t, "file,start,end,speaker,partition,label,channel\n"+rows, "").Leaks()
		if want == "" {
			assert.NoError(t, err, rows)
		} else if assert.ErrorContains(t, err, want, rows) {
			assert.NotContains(t, err.Error(), "\n", "one leak is listed once")
		}
	}
}

func TestDropRepeats(t *testing.T) {
	for rows, want := range map[string]string{
		"quieter,1,x,\na,1,y,\ntwin,2,x,\nb,3,x,\n": "a b",
		"b,1,x,\na,1,y,\nquieter,2,y,\ntwin,1,x,\n": "a",
		"b,1,x,train\nquieter,2,,test\n":            "quieter",
		"b,1,x,\nlater,2,x,\nsilence,1,x,\n":        "later silence",
	} {
		s := surveyed(t, "file,speaker,label,partition\n"+rows, "")
		summary, dropped := s.DropRepeats()
		assert.Equal(t, strings.Fields(want), lists.Map(s.Clips, func(clip corpus.Clip) string { return clip.File }))
		assert.Len(t, dropped, strings.Count(rows, "\n")-len(s.Clips))
		assert.Contains(t, summary, "are dropped")
		assert.NoError(t, s.Leaks())
	}
}

func TestASurveyIsCachedByContent(t *testing.T) {
	const manifest = "file,speaker\nb,1\ntwin,1\nquieter,2\n"
	cache := t.TempDir()
	cold := surveyed(t, manifest, cache)
	entries, err := filepath.Glob(filepath.Join(cache, "*", "*", "*"))
	require.NoError(t, err)
	require.Len(t, entries, 3, "two contents, and what matches")
	before, err := os.Stat(entries[0])
	require.NoError(t, err)
	require.NoError(t, os.Truncate(entries[1], 9))

	warm := surveyed(t, manifest, cache)
	assert.Equal(t, cold.Traits, warm.Traits)
	require.ErrorContains(t, warm.Leaks(), "quieter (speaker 2)")
	after, err := os.Stat(entries[0])
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after), "a whole entry is not made again")
}
