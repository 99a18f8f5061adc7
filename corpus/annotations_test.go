package corpus_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
)

// segments gives each clip as "FILE[CHANNEL] START-END LABEL".
func segments(c *corpus.Corpus) []string {
	return lists.Map(c.Clips, func(clip corpus.Clip) string {
		return fmt.Sprintf("%s[%s] %g-%g %s", filepath.Base(clip.Path), clip.Channel.Cell(), clip.Start, clip.End, clip.Label)
	})
}

// requireEveryWay reads annotations as a corpus, as a part of their folder, and as --labels.
func requireEveryWay(t *testing.T, name, text string, recordings []string, want ...string) *corpus.Corpus {
	t.Helper()
	root := folder(t, files{name: text}, recordings...)
	path := filepath.Join(root, name)
	var c *corpus.Corpus
	for way, load := range map[string]func() (*corpus.Corpus, error){
		"alone":    func() (*corpus.Corpus, error) { return corpus.Load(path, corpus.Options{}) },
		"folder":   func() (*corpus.Corpus, error) { return corpus.Load(root, corpus.Options{}) },
		"--labels": func() (*corpus.Corpus, error) { return corpus.Load(root, corpus.Options{Labels: []string{path}}) },
	} {
		var err error
		c, err = load()
		require.NoError(t, err, "%s, %s", name, way)
		require.Equal(t, want, segments(c), "%s, %s", name, way)
		require.FileExists(t, c.Clips[0].Path)
	}
	return c
}

func tabs(text string) string { return strings.ReplaceAll(text, "|", "\t") }

func TestRaven(t *testing.T) {
	const header = "Selection|View|Channel|Begin Time (s)|End Time (s)|Delta Time (s)|Annotation"
	one := tabs(header + `
1|Waveform 1|1|0.5|1.5|1|chew
1|Spectrogram 1|1|0.5|1.5|1|chew
2|Spectrogram 1|2|2.125|3|0.875|talk
3|Spectrogram 1|1|4|4|0|click
`)
	c := requireEveryWay(t, "a.Table.1.selections.txt", one, []string{"a.wav"}, "a.wav[0] 0.5-1.5 chew", "a.wav[1] 2.125-3 talk")
	assert.Contains(t, strings.Join(c.Notes, "\n"), "instant are left out: 1")
	requireEveryWay(t, "renamed.txt", one, []string{"a.wav"}, "a.wav[0] 0.5-1.5 chew", "a.wav[1] 2.125-3 talk")
	for _, name := range []string{"a.wav.Table01.txt", "a.Band.Limited.Energy.Detector.selections.txt"} {
		c, err := corpus.Load(folder(t, files{name: one}, "a.wav", "b.wav"), corpus.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, "chew talk ", column(c, "label"), "%s labels a.wav and not b.wav", name)
	}

	requireEveryWay(t, "all.txt", tabs(header+`|Begin Path|File Offset (s)|End Path
1|Spectrogram 1|1|59|61|2|chew|C:\old\a.wav|59|C:\old\b.wav
2|Spectrogram 1|1|62|63.5|1.5|talk|C:\old\b.wav|2|C:\old\b.wav
`), []string{"a.wav", "b.wav"}, "a.wav[0] 59-0 chew", "b.wav[0] 2-3.5 talk")

	c, err := corpus.Load(folder(t, files{"x/a.Table.1.selections.txt": one, "y/a.Table.1.selections.txt": one}, "x/a.wav", "y/a.wav"), corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, "chew talk chew talk", column(c, "label"))

	_, err = load(t, tabs(header+"|Begin File\n1|S|1|1|2|1|chew|a.wav\n2|S|1|62|63|1|talk|b.wav\n"), corpus.Options{})
	assert.ErrorContains(t, err, "add the measurement File Offset")
}

func TestBORIS(t *testing.T) {
	const aggregated = `Observation id,Source,Time offset (s),Subject,Behavior,Behavior type,Start (s),Stop (s),Duration (s),Media file name
o,player #1:D:/v/a.mp4,10,p1,sip,POINT,10.000,10.000,NA,D:/v/a.mp4
o,player #1:D:/v/a.mp4,10,p1,chew,STATE,11.500,13.000,1.500,D:/v/a.mp4
`
	const tabular = `Observation id,o,,,
Media file(s),,,,
Player #1,D:/v/a.mp4,,,
Time offset (s),20.0,,,
Time,Media file path,Subject,Behavior,Status
21.500,D:/v/a.mp4,p1,chew,START
22.000,D:/v/a.mp4,p1,sip,POINT
23.000,D:/v/a.mp4,p1,chew,STOP
`
	for _, text := range []string{aggregated, tabular} {
		c := requireEveryWay(t, "events.csv", text, []string{"a.mp4"}, "a.mp4[] 1.5-3 chew")
		assert.Equal(t, "p1", c.Clips[0].Speaker)
		assert.Contains(t, strings.Join(c.Notes, "\n"), "instant are left out: 1")
	}
	_, err := load(t, strings.ReplaceAll(aggregated, "#1:", "#1:D:/v/first.mp4;"), corpus.Options{})
	require.ErrorContains(t, err, "several media files")
	_, err = load(t, strings.Replace(tabular, "Player #1", "Player #1,D:/v/first.mp4\nPlayer #1", 1), corpus.Options{})
	require.ErrorContains(t, err, ":4: the observation has several media files")
	_, err = load(t, strings.Replace(tabular, "STOP", "POINT", 1), corpus.Options{})
	assert.ErrorContains(t, err, `:6: "START" in column Status has no STOP`)
}

func TestEventListsWithoutAHeader(t *testing.T) {
	for name, text := range map[string]string{
		"a.txt":      "0.5 2 loud chewing\n3.0  3.0  click\n",
		"a.lab":      "0,5 2,0 loud chewing\n",
		"a.wav.txt":  `"5e-1","2","loud chewing"`,
		"a.TXT":      "# lunch\nstart;end;label\n0,5;2;loud chewing\n;;\n",
		"events.txt": "a.wav 0.5 2 \"loud chewing\"\na.wav 3 3 click\n",
		"events.tsv": tabs("a.wav|kitchen|0.5|2|loud chewing\n"),
	} {
		requireEveryWay(t, name, text, []string{"a.wav"}, "a.wav[] 0.5-2 loud chewing")
	}
	_, err := load(t, "a.wav 3 45 ill\nb.wav 4 51 well\n", corpus.Options{})
	require.ErrorContains(t, err, "has no header")
	_, err = corpus.Load(folder(t, files{"SA1.TXT": "0 46797 She had your dark suit\n"}, "SA1.WAV"), corpus.Options{})
	require.ErrorContains(t, err, "--pattern", "a transcript with times in samples is no timeline")
	for text, want := range map[string]string{
		"0.5|2.5|chew\n#REF!|4.5|sip\n": "a.txt:2: the line needs a start",
		"#REF!|2.5|chew\n3|4.5|sip\n":   "a.txt:1: the line needs a start",
		"n/a|2.5|chew\n3|4.5|sip\n":     "a.txt:1: the line needs a start",
	} {
		_, err = corpus.Load(folder(t, files{"a.txt": tabs(text)}, "a.wav"), corpus.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func elan(media ...string) string {
	text := `<ANNOTATION_DOCUMENT><HEADER>`
	for i, name := range media {
		text += fmt.Sprintf(`<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/%s" MIME_TYPE="unknown" TIME_ORIGIN="%d"/>`, name, 10_000*(i+1))
	}
	return text + `</HEADER><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="2" TIME_VALUE="2000"/></TIME_ORDER>
<TIER TIER_ID="food"><ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="1" TIME_SLOT_REF2="2">
<ANNOTATION_VALUE>chew</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>`
}

func TestELANWithSeveralMedia(t *testing.T) {
	both, pair := []string{"a.wav", "b.wav"}, []string{"a.mp4", "a.wav"}
	requireEveryWay(t, "b.eaf", elan(both...), both, "b.wav[] 21-22 chew")
	requireEveryWay(t, "notes.eaf", elan(both...), []string{"b.wav"}, "b.wav[] 21-22 chew")
	requireEveryWay(t, "b.eaf", elan(both...), []string{"b.flac"}, "b.flac[] 21-22 chew")
	requireEveryWay(t, "a.eaf", elan(pair...), pair, "a.wav[] 21-22 chew")
	requireEveryWay(t, "notes.eaf", elan(pair...), pair, "a.wav[] 21-22 chew")
	requireEveryWay(t, "a.eaf", elan(pair...), []string{"a.mp4"}, "a.mp4[] 11-12 chew")
	requireEveryWay(t, "a.txt", "1.0\t2.0\tchew\n", pair, "a.wav[] 1-2 chew")

	_, err := corpus.Load(folder(t, files{"c.eaf": elan(both...)}, "c.wav"), corpus.Options{})
	assert.ErrorContains(t, err, "different offsets, and c.wav is none of them")
}

func TestKaldiAsKaldiReadsIt(t *testing.T) {
	c, err := corpus.Load(folder(t, files{
		"wav.scp": "r1 flac --decode --stdout --silent a.flac |\nr2 /usr/bin/sox 'b c.mp3' -t wav -r 16000 - |\n" +
			"r3 ffmpeg -v error -i d.m4a -ar 16000 -f wav - |\n",
		"segments": "u1 r1 0 1 1\nu2 r2 0 1\nu3 r3 0 1 0\n",
	}), corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"a.flac[1] 0-1 ", "b c.mp3[] 0-1 ", "d.m4a[0] 0-1 "}, segments(c))

	for _, command := range []string{"flac -cd --skip=100 a.flac |", "sox a.wav -t wav -r 8000 - |", "flac -cd a.flac | sox - -t wav - |"} {
		_, err := corpus.Load(folder(t, files{"wav.scp": "r " + command}), corpus.Options{})
		require.ErrorContains(t, err, "this is a command", command)
	}
}

func TestColumnsThatMayNotBeTimes(t *testing.T) {
	for _, name := range []string{"onset", "Onset time", "stop"} {
		c, err := load(t, "file,label,"+name+"\na.wav,ill,2\n", corpus.Options{})
		require.NoError(t, err)
		assert.Equal(t, []string{"a.wav[] 0-0 ill"}, segments(c))
		assert.Equal(t, "2", column(c, strings.ToLower(name)))
		assert.Contains(t, c.Notes[0], "is not taken as a time")
	}
	c, err := load(t, "file,onset,duration\na.wav,1,2\na.wav,4,1\n", corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"a.wav[] 1-3 ", "a.wav[] 4-5 "}, segments(c))

	for manifest, want := range map[string]string{
		"file,onset,duration\na.wav,1,2\n":                "or the course of an illness",
		"file,onset\na.wav,1\na.wav,2\n":                  "no column says where each segment ends",
		"file,onset,start_time,end_time\na.wav,5,0.5,9\n": "onset and start_time give different times",
	} {
		_, err := load(t, manifest, corpus.Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestTwoColumnsThatCouldBeTheLabelOrTheSpeaker(t *testing.T) {
	const manifest = "file,subject,participant,class,emotion\na,food,p1,x,sad\nb,food,p2,x,glad\n"
	c, err := load(t, manifest, corpus.Options{})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)subject and participant .*--group.*class and emotion .*--target`, c.Require("speaker", "label"))

	c, err = load(t, manifest, corpus.Options{Target: "class", Group: "participant"})
	require.NoError(t, err)
	require.NoError(t, c.Require("speaker", "label"))

	c, err = load(t, "file,speaker_id,subject,target,category\na,1,food,0,dog\nb,2,food,1,rain\n", corpus.Options{})
	require.NoError(t, err)
	require.NoError(t, c.Require("speaker", "label"), "a class's number and its name are one reading")

	root := folder(t, files{"t.csv": "id,age\n1,30\n2,40\n"}, "1/2.wav", "2/1.wav")
	_, err = corpus.Load(root, corpus.Options{Pattern: "{speaker}/*", Labels: []string{filepath.Join(root, "t.csv")}})
	assert.ErrorContains(t, err, "id fits both files and speakers")
}
