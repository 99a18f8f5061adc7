package corpus_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, file, want string }{
		{"{label}/{speaker}_*.wav", "No_Food/p07_read_12.WAV", "p07|No_Food|"},
		{"**/{speaker:2}???{label:1}?.flac", "a/b/03a01Fa.flac", "03|F|"},
		{"{partition}/{speaker}/*-{label}.*", "devel/白/1-ja.mp3", "白|ja|dev"},
		// The Eating Sound Collection, by food and video, and by the video's number alone.
		{"clips_rd/{label}/{speaker+}_*.wav", "clips_rd/ice_cream/ice_cream_3_101.wav", "ice_cream_3|ice_cream|"},
		{"clips_rd/{label}/{label}_{speaker}_*.wav", "clips_rd/ice_cream/ice_cream_3_101.wav", "3|ice_cream|"},
	} {
		found, err := corpus.Scan(folder(t, nil, c.file, "other.ogg"), c.pattern)
		require.NoError(t, err, c.pattern)
		assert.Equal(t, []string{c.file + "|" + c.want}, summary(found))
		assert.Contains(t, found.Notes[0], "left out: 1, such as other.ogg")
	}
	for pattern, want := range map[string]string{"{label/*.wav": "cannot read it", "{file}.wav": "cannot read it", "*.mp3": "where the first is a.wav"} {
		_, err := corpus.Scan(folder(t, nil, "a.wav"), pattern)
		assert.ErrorContains(t, err, want)
	}
}

func scanWith(t *testing.T, labels string) (*corpus.Corpus, error) {
	root := folder(t, files{"labels.csv": labels}, "p1/1.wav", "p1/2.wav", "p2/1.wav")
	return corpus.Scan(root, "{speaker}/*.wav", filepath.Join(root, "labels.csv"))
}

func TestLabelsAreJoinedByNameNotByOrder(t *testing.T) {
	c, err := scanWith(t, "file_name;class\n2;b\nold\\p2\\1.flac;c\ngone;d\n")
	require.NoError(t, err)
	assert.Equal(t, []string{"p1/1.wav|p1||", "p1/2.wav|p1|b|", "p2/1.wav|p2|c|"}, summary(c))
	assert.Regexp(t, "does not list: 1, such as p1/1.wav.*not found are left out: 1, such as gone", strings.Join(c.Notes, " "))

	for labels, want := range map[string]string{
		"file,label\n1.wav,a\n":          "1.wav could be p1/1.wav or p2/1.wav",
		"file,label\n2.wav,a\n2.wav,b\n": `labels.csv:3: p1/2.wav has label "b" here, but "a"`,
		"file,speaker\n2.wav,p9\n":       `labels.csv:2: p1/2.wav has speaker "p9" here, but "p1"`,
		"file,label\nx.wav,a\n":          "names none of the audio files",
	} {
		_, err := scanWith(t, labels)
		assert.ErrorContains(t, err, want)
	}
}

func TestAScannedManifestLoadsFromAnywhere(t *testing.T) {
	scanned, err := scanWith(t, "file,start,end,label\n2.wav,0,1.234,\"a,\"\"b\"\"\"\n2.wav,1.234,3,c\n")
	require.NoError(t, err)
	var manifest strings.Builder
	require.NoError(t, scanned.WriteManifest(&manifest))
	loaded, err := load(t, manifest.String(), corpus.Options{})
	require.NoError(t, err)
	require.Len(t, loaded.Clips, 4)
	for i, want := range scanned.Clips {
		got := loaded.Clips[i]
		assert.Equal(t, []any{want.Segment, want.Speaker, want.Label}, []any{got.Segment, got.Speaker, got.Label})
	}
}

func TestComParE2015Layout(t *testing.T) {
	const train = "train_0001.wav Prob01 No_Food\ntrain_0002.wav Prob02 Apple\n"
	for name, tables := range map[string]files{
		"no test rows":      {"labels.txt": train},
		"test rows of ?":    {"lab/eating.tsv": strings.ReplaceAll(train+"test_0001.wav ? ?\n", " ", "\t")},
		"names only":        {"labels.txt": train + "test_0001.wav\n"},
		"no last cell":      {"labels.txt": "name subject food\n" + train + "test_0001.wav ?\n"},
		"other columns":     {"labels.txt": "train_0001.wav  No_Food  read  Prob01\ntrain_0002.wav  Apple  free  Prob02\n"},
		"with a submission": {"labels.txt": train, "README.txt": "About the labels", "mine.csv": "'test_0001.wav',Apple,0.1\n"},
	} {
		c, err := corpus.Load(folder(t, tables, "wav/train_0001.wav", "wav/train_0002.wav", "wav/test_0001.wav"), corpus.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, []string{"wav/test_0001.wav|||test", "wav/train_0001.wav|Prob01|No_Food|train", "wav/train_0002.wav|Prob02|Apple|train"}, summary(c), name)
		assert.NoError(t, c.Require("speaker", "label"), name)
	}
}

func TestEAT2018Layout(t *testing.T) {
	audio := []string{"audio/train_001.wav", "audio/test_001.wav"}
	for name, tables := range map[string]files{
		"one table": {"labels/eat.csv": "subject_id;file_name;food_type;likability\r\n7;train_001;Haribo;1\r\n21;test_001;?;?\r\n"},
		"two tables": {
			"labels/train.csv": "file_name;food_type;subject_id\n'train_001';'Haribo';'7'\n",
			"labels/test.csv":  "file_name;subject_id\ntest_001;21\n",
		},
	} {
		c, err := corpus.Load(folder(t, tables, audio...), corpus.Options{})
		require.NoError(t, err, name)
		assert.Equal(t, []string{"audio/test_001.wav|21||test", "audio/train_001.wav|7|Haribo|train"}, summary(c), name)
	}
	_, err := corpus.Load(folder(t, nil, audio...), corpus.Options{})
	assert.ErrorContains(t, err, "no label table")
}
