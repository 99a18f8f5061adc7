package corpus_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

type files map[string]string

// folder writes files with their contents, and empty ones, into a new folder.
func folder(t *testing.T, contents files, empty ...string) string {
	root := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	for name, content := range contents {
		write(name, content)
	}
	for _, name := range empty {
		write(name, "")
	}
	return root
}

func load(t *testing.T, manifest string, options corpus.Options) (*corpus.Corpus, error) {
	return corpus.Load(folder(t, files{"manifest.csv": manifest}), options)
}

// summary gives each clip as FILE|SPEAKER|LABEL|PARTITION.
func summary(c *corpus.Corpus) []string {
	var lines []string
	for _, clip := range c.Clips {
		lines = append(lines, strings.Join([]string{clip.File, clip.Speaker, clip.Label, clip.Partition}, "|"))
	}
	return lines
}

func TestTextStaysText(t *testing.T) {
	c, err := load(t, "Path,Subject,Class,Split\na,01,No,train\nb,3,007,Training\nc,1.5,1e3,devel\nd,NA, None ,val\ne,2,?,test\nf,2,=1+1,\n", corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"a|01|No|train", "b|3|007|train", "c|1.5|1e3|dev", "d|NA|None|dev", "e|2||test", "f|2|=1+1|"}, summary(c))
	assert.Equal(t, []string{"file", "speaker", "label", "partition"}, c.Columns)
	assert.Len(t, c.Notes, 3, "the user is told which columns were taken as speaker, label and partition")
}

func TestLabelsSpelledAlmostAlikeAreNeverTwoClasses(t *testing.T) {
	for _, other := range []string{"no food", "No  Food", "No_Food", "No Food.", "Ｎｏ Food"} {
		manifest := "file,label\na,No Food\nb," + other + "\n"
		_, err := load(t, manifest, corpus.Options{})
		assert.Regexp(t, `manifest.csv:3: label .* differs only in .*"No Food" at .*manifest.csv:2 .*--map`, err)

		c, err := load(t, manifest, corpus.Options{Map: []string{other + "=No Food"}})
		require.NoError(t, err)
		assert.Equal(t, []string{"a||No Food|", "b||No Food|"}, summary(c))
	}
	c, err := load(t, "file,label\na,café\nb, cafe\u0301 \n", corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, c.Clips[0].Label, c.Clips[1].Label)
}

func TestAMissingValueIsNotAClass(t *testing.T) {
	for _, missing := range []string{"NA", "nan", "#N/A", "null"} {
		manifest := "file,label\na,yes\nb," + missing + "\n"
		for _, pairs := range [][]string{nil, {"*=ill"}} {
			_, err := load(t, manifest, corpus.Options{Map: pairs})
			assert.ErrorContains(t, err, "manifest.csv:3: the label "+missing+" may be a missing value")
		}
		for meaning, want := range map[string]string{"?": "", missing: missing} {
			c, err := load(t, manifest, corpus.Options{Map: []string{missing + "=" + meaning}})
			require.NoError(t, err)
			assert.Equal(t, want, c.Clips[1].Label)
		}
	}
	c, err := load(t, "file,speaker,label\na,p1,x\nb,NA,y\n", corpus.Options{})
	require.NoError(t, err)
	assert.ErrorContains(t, c.Require("speaker"), ":3: b has no speaker")
}

func TestMeasurementsMayBeSpelledInTwoWays(t *testing.T) {
	c, err := load(t, "file,label\na,2.5\nb,2.50\n", corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"a||2.5|", "b||2.5|"}, summary(c))
}

func TestChannels(t *testing.T) {
	for manifest, want := range map[string][]int{
		"file,channel\na,0\na,1\nb,\n": {0, 1, -1}, "file,Channel\na,right\na,L\n": {1, 0}, "file,channel,from,to\na,telephone,Minsk,Brest\n": {-1},
	} {
		c, err := load(t, manifest, corpus.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, lists.Map(c.Clips, func(clip corpus.Clip) int { return clip.Channel.Index() }))
	}
}

func TestFilesAreFound(t *testing.T) {
	elsewhere := filepath.Join(folder(t, nil, "x.wav"), "x.wav")
	root := folder(t, files{"lists/m.tsv": "file\n..\\audio\\a b.wav\n../audio/b\n../audio/café.wav\n../audio/s1.take\n../été/à/c.wav\n" + elsewhere + "\n"},
		"audio/a b.wav", "audio/b.FLAC", "audio/b.txt", "audio/cafe\u0301.wav", "audio/s1.take.wav", "e\u0301te\u0301/a\u0300/c.wav")
	c, err := corpus.Load(filepath.Join(root, "lists", "m.tsv"), corpus.Options{})
	require.NoError(t, err)
	require.Len(t, c.Clips, 6)
	for _, clip := range c.Clips {
		assert.FileExists(t, clip.Path)
	}

	_, err = corpus.Load(folder(t, files{"manifest.csv": "file\na\n"}, "a.wav", "a.mp3"), corpus.Options{})
	assert.ErrorContains(t, err, "manifest.csv:2: a could be a.mp3 or a.wav")
}

func TestTimes(t *testing.T) {
	for _, manifest := range []string{
		"file;start;end\na;1,5;2,25\n", "file,Start (s),duration\na,1.5,0.75\n",
		"file,onset,offset\na,1.5,2.25\n", "file,offset,duration\na,1.5,0.75\n", "file,begin,stop\na,0:01.5,0 days 00:00:02.25\n",
		"file,from,to\na,1.5,2.25\n", "file,start,finish\na,1.5,2.25\n", "file,start_ms,end_ms\na,1500,2250\n", "file,start_at,dur\na,1.5,0.75\n",
		"file\tBegin Time - msec\tBegin Time - ss.msec\tEnd Time - hh:mm:ss.ms\tDuration - ss.msec\na\t1500\t1.5\t00:00:02.250\t0.75\n",
	} {
		c, err := load(t, manifest, corpus.Options{})
		require.NoError(t, err)
		assert.Equal(t, [2]float64{1.5, 2.25}, [2]float64{c.Clips[0].Start, c.Clips[0].End}, manifest)
	}
}

func TestFaultyManifests(t *testing.T) {
	for manifest, want := range map[string]string{
		"file,label\n":                            "lists no clips",
		"a.wav,p1,yes\n":                          "has no header",
		"file,label\n,yes\n":                      ":2: the row names no file",
		"file,start,end\na,2,1\nb,x,1\n":          `(?s):2: the segment ends at 1 s.*:3: "x" in column start`,
		"file,start_sample,end_sample\na,0,500\n": "start_sample is not in seconds",
		"file,von,bis,label\na,0,1,x\na,1,2,x\n":  "von and bis look like the times",
		"file,start,label\na,0,x\na,1,y\n":        "no column says where each segment ends",
		"file,channel\na,0\nb,both\n":             `:3: "both" in column channel`,
		"file,speaker\na,3\nb,3.0\n":              `:3: speaker "3.0" differs`,
		"file,speaker\na,s03\nb,s3\n":             `:3: speaker "s3" differs`,
		"file,label\na,1\nb,1.0\n":                `:3: label "1.0" differs`,
		"file,partition\na,trian\n":               `:2: "trian" is not a partition`,
		"file,speaker\na,P1\nb,p1\n":              `:3: speaker "p1" differs`,
	} {
		_, err := load(t, manifest, corpus.Options{})
		assert.Regexp(t, want, err)
	}
}

const study = "file,speaker,label,Mood,site,partition\na,1,Apple,calm,x,train\nb,1,None,sad,y,devel\nc,2,Crisp,sad,y,train\nd,2,,sad,z,test\n"

func TestOptions(t *testing.T) {
	for want, options := range map[string]corpus.Options{
		"a|x|calm|train b|y|sad|dev c|y|sad|train d|z|sad|test": {Target: "mood", Group: "Site"},
		"a|1|Food|train b|1|None|dev c|2|Food|train d|2||test":  {Map: []string{"*=Food", "None=None"}},
		"a|1|Apple|train c|2|Crisp|train":                       {Where: []string{"site=x", "site=y", "partition=train"}},
		"b|1|None|dev":                                          {Where: []string{"partition=dev"}},
	} {
		c, err := load(t, study, options)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(summary(c), " "))
	}
	for want, options := range map[string]corpus.Options{
		"has no age column, only file, speaker": {Target: "age"},
		"where site is x, y, z":                 {Where: []string{"site=w"}},
		"write it as COLUMN=VALUE":              {Where: []string{"site"}},
		"whose labels are Apple, Crisp, None":   {Map: []string{"Pear=Food"}},
		"renames Apple to both":                 {Map: []string{"Apple=a", "Apple=b"}},
	} {
		_, err := load(t, study, options)
		assert.ErrorContains(t, err, want)
	}
}

func TestRequireNamesEverythingThatIsMissing(t *testing.T) {
	c, err := load(t, "file,speaker,label\na,,yes\nb,,\n", corpus.Options{})
	require.NoError(t, err)
	err = c.Require("speaker", "label", "text")
	assert.Regexp(t, `^.*:2: a has no speaker.*\n.*has no text column.*$`, err)
}

func TestGather(t *testing.T) {
	root := folder(t, files{"listed/manifest.csv": "file,label\nx.wav,yes\n"}, "one.mp3", "loose/b.wav", "loose/deep/a.wav", "loose/._b.wav", "loose/notes.txt")
	require.NoError(t, os.Symlink("..", filepath.Join(root, "loose", "deep", "loop")))
	t.Chdir(root)
	c, err := corpus.Gather([]string{"one.mp3", "loose", "listed"}, corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"one.mp3|||", "loose/b.wav|||", "loose/deep/a.wav|||", "x.wav||yes|"}, summary(c))
}

func TestRealManifests(t *testing.T) {
	for name, clips := range map[string]int{"emodb": 535, "nemo": 743, "librispeech": 60, "chewing": 7} {
		c, err := corpus.Load(testenv.Data(t, name), corpus.Options{})
		require.NoError(t, err)
		assert.Len(t, c.Clips, clips)
	}
}
