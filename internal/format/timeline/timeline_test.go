package timeline_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/format/timeline"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

var lunch = []timeline.Stretch{
	{Start: 0.5, End: 2, Class: "Яблоко", Tier: "food"},
	{Start: 2, End: 3.25, Class: `say "a" = 1 ! <&>`, Tier: "food"},
	{Start: 1, End: 4, Class: "speech", Tier: "talk"},
}

func plain(stretches []timeline.Stretch) []timeline.Stretch {
	return lists.Map(stretches, func(s timeline.Stretch) timeline.Stretch { s.Tier, s.Speaker = "", ""; return s })
}

func stored(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(data)
}

func read(t *testing.T, name, text string) (timeline.Timeline, error) {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return timeline.Read(path)
}

func TestTextGridsOfPraatAndPraatio(t *testing.T) {
	require.True(t, strings.HasPrefix(stored(t, "praat-long.TextGrid"), "\xfe\xff"), "Praat saves UTF-16")
	for _, name := range []string{"praatio", "praat-long", "praat-short"} {
		got, err := read(t, "any.name", stored(t, name+".TextGrid"))
		require.NoError(t, err, name)
		assert.Equal(t, timeline.Timeline{Seconds: 5, Stretches: lunch, Points: 1}, got, name)
	}
}

func TestELAN(t *testing.T) {
	got, err := timeline.Read("testdata/pympi.eaf")
	require.NoError(t, err)
	assert.Equal(t, append(plain(lunch), timeline.Stretch{Start: 1, End: 4, Class: "calm"}), plain(got.Stretches))
	assert.Equal(t, []string{"food", "p1"}, []string{got.Stretches[0].Tier, got.Stretches[0].Speaker})

	got, err = read(t, "a.eaf", `<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR TIME_ORIGIN="500"/></HEADER><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="2"/><TIME_SLOT TIME_SLOT_ID="3" TIME_VALUE="2000"/></TIME_ORDER><TIER>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="1" TIME_SLOT_REF2="2"><ANNOTATION_VALUE>a</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="b" TIME_SLOT_REF1="2" TIME_SLOT_REF2="3"><ANNOTATION_VALUE>b</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>
</TIER></ANNOTATION_DOCUMENT>`)
	require.NoError(t, err)
	assert.Equal(t, []timeline.Stretch{{Start: 1.5, End: 2, Class: "a"}, {Start: 2, End: 2.5, Class: "b"}}, got.Stretches)
}

func TestELANsSubdivisionsShareTheirParentsTime(t *testing.T) {
	child := func(id, parent, previous string) string {
		return `<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="` + id + `" ANNOTATION_REF="` + parent + `" PREVIOUS_ANNOTATION="` + previous +
			`"><ANNOTATION_VALUE>` + id + `</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>`
	}
	got, err := read(t, "a.eaf", `<ANNOTATION_DOCUMENT><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="1" TIME_VALUE="1000"/>
<TIME_SLOT TIME_SLOT_ID="2" TIME_VALUE="3000"/></TIME_ORDER><TIER>`+child("gloss", "second", "")+`</TIER>
<TIER>`+child("second", "a", "first")+child("first", "a", "")+`</TIER>
<TIER><ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="1" TIME_SLOT_REF2="2"/></ANNOTATION></TIER></ANNOTATION_DOCUMENT>`)
	require.NoError(t, err)
	assert.Equal(t, []timeline.Stretch{
		{Start: 2, End: 3, Class: "gloss"}, {Start: 2, End: 3, Class: "second"}, {Start: 1, End: 2, Class: "first"},
	}, got.Stretches)
}

func TestAudacity(t *testing.T) {
	got, err := read(t, "a.txt", "\ufeff0,500000\t2,000000\tloud chewing\r\n\\\t100.000000\t4000.000000\r\n3\t3\tclick\r\n4.0\t5.0\t\r\n")
	require.NoError(t, err)
	assert.Equal(t, timeline.Timeline{Stretches: []timeline.Stretch{{Start: 0.5, End: 2, Class: "loud chewing"}}, Points: 1}, got)
}

// The reference script checks that Praat, praatio and pympi read the stored files.
func TestWrittenTimelines(t *testing.T) {
	for _, format := range timeline.Formats {
		for _, stretches := range [][]timeline.Stretch{nil, lunch} {
			var file bytes.Buffer
			require.NoError(t, timeline.Write(&file, format, timeline.Timeline{Audio: "/audio/lunch.wav", Seconds: 5, Stretches: stretches}))
			got, err := read(t, "a.txt", file.String())
			require.NoError(t, err, format)
			assert.ElementsMatch(t, plain(stretches), plain(got.Stretches), format)
			if stretches != nil {
				assert.Equal(t, stored(t, "written."+format), file.String())
			}
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	grid := stored(t, "praatio.TextGrid")
	for _, c := range [][3]string{
		{"a.TextGrid", grid[:len(grid)/2], "damaged or cut short"},
		{"a.TextGrid", strings.Replace(grid, "size = 3", "size = 1", 1), "the end of the file should come here"},
		{"a.TextGrid", "ooBinaryFile", "Save as text file"},
		{"a.eaf", stored(t, "pympi.eaf")[:900], "save it again from ELAN"},
		{"a.txt", "1.0\t2.0\ta\nsoon\t3\tb\n", "a.txt:2: the line needs"},
		{"a.txt", "2.0\t1.0\ta\n", `"a" runs from 2 s to 1 s`},
	} {
		_, err := read(t, c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func TestDamagedTimelines(t *testing.T) {
	for _, name := range []string{"praatio.TextGrid", "pympi.eaf", "written.audacity"} {
		path := filepath.Join(t.TempDir(), name)
		testenv.Mutate(t, []byte(stored(t, name)), 300, func(data []byte) {
			require.NoError(t, os.WriteFile(path, data, 0o600))
			got, _ := timeline.Read(path)
			for _, s := range got.Stretches {
				require.Less(t, s.Start, s.End)
			}
		})
	}
}

func TestCountsMatchSedEval(t *testing.T) {
	var cases []struct {
		Truth, Predicted [][2]float64
		ByTime, ByEvent  timeline.Counts
	}
	require.NoError(t, json.Unmarshal([]byte(stored(t, "sed_eval.json")), &cases))
	require.NotEmpty(t, cases)
	stretch := func(times [2]float64) timeline.Stretch { return timeline.Stretch{Start: times[0], End: times[1]} }
	for _, c := range cases {
		truth, predicted := lists.Map(c.Truth, stretch), lists.Map(c.Predicted, stretch)
		assert.Equal(t, c.ByTime, timeline.ByTime(truth, predicted), "%v", c)
		assert.Equal(t, c.ByEvent, timeline.ByEvent(truth, predicted), "%v", c)
	}
}
