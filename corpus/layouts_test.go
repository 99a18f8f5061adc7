package corpus_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/testenv"
)

func column(c *corpus.Corpus, name string) string {
	return strings.Join(lists.Map(c.Clips, func(clip corpus.Clip) string { return clip.Columns[name] }), " ")
}

func TestAFolderWithOneTableIsACorpus(t *testing.T) {
	const records = `[{"filename": "a.mp3", "ill": true}, {"filename": "A.mp3", "ill": false}]`
	root := folder(t, files{"metadata.json": records, "notes.json": "{", "guesses.csv": "file,predicted\na.mp3,true\n"}, "raw/a.mp3", "raw/A.mp3")
	for _, path := range []string{root, filepath.Join(root, "metadata.json")} {
		c, err := corpus.Load(path, corpus.Options{Target: "ill", Group: "file"})
		require.NoError(t, err)
		require.NoError(t, c.Require("speaker", "label"))
		assert.ElementsMatch(t, []string{"true", "false"}, strings.Fields(column(c, "ill")))
		assert.NotEqual(t, c.Clips[0].Speaker, c.Clips[1].Speaker)
		assert.FileExists(t, c.Clips[0].Path)
	}
	_, err := corpus.Load(folder(t, files{"old.json": records, "meta/new.json": records}, "raw/a.mp3"), corpus.Options{})
	assert.ErrorContains(t, err, "choose one or more with --labels")
	_, err = corpus.Load(folder(t, files{"people.csv": "subject,age\n1,50\n"}, "ill/1_a.wav"), corpus.Options{})
	assert.Regexp(t, `--pattern '{label}/{speaker}_\*'.*--labels.*people.csv`, err)
}

// In these cohorts, the id 03 is two people.
func loadCohorts(t *testing.T, tables files, group string) (*corpus.Corpus, error) {
	root := folder(t, tables, "ill/01_a.wav", "ill/02_a.wav", "ill/03_a.wav", "well/03_a.wav", "well/04_a.wav", "well/05_a.wav")
	return corpus.Load(root, corpus.Options{Pattern: "{label}/{speaker}_*", Labels: []string{filepath.Join(root, "*.csv")}, Group: group})
}

func TestTablesOfPeople(t *testing.T) {
	const ill, well = "Subject code,Age,Onset\n01,61,arm\n02,62,leg\n03,63,leg\n", "Subject code,Age\n03,33\n04,34\n05,35\n"
	for name, c := range map[string]struct {
		tables files
		ages   string
	}{
		"a table a cohort":  {files{"a.csv": ill, "b.csv": well}, "61 62 63 33 34 35"},
		"one cohort's":      {files{"a.csv": ill}, "61 62 63   "},
		"with a diagnosis":  {files{"a.csv": "ID,age,ill\n3,33,0\n1,61,1\n2,62,1\n3,63,1\n4,34,0\n5,35,0\n"}, "61 62 63 33 34 35"},
		"with the label":    {files{"a.csv": "speaker,age,class\n3,33,well\n3,63,ill\n"}, "  63 33  "},
		"the same person":   {files{"a.csv": "speaker,name,age\n1,A,61\n2,B,62\n3,C,50\n4,D,34\n5,E,35\n"}, "61 62 50 50 34 35"},
		"an id that's file": {files{"a.csv": "id,age\n01_a,61\n"}, "61     "},
	} {
		loaded, err := loadCohorts(t, c.tables, "")
		require.NoError(t, err, name)
		assert.Equal(t, c.ages, column(loaded, "age"), name)
		assert.Equal(t, "01 02 03 03 04 05", column(loaded, "speaker"), name)
		assert.Regexp(t, `except 03 \(ill and well\).*--group label,speaker`, loaded.Notes, name)
	}
	for text, want := range map[string]string{"speaker,age\n3,33\n3,63\n": `a.csv:3: ill/03_a.wav has age "63" here, but "33"`, "speaker,age\n9,1\n": "names no speaker"} {
		_, err := loadCohorts(t, files{"a.csv": text}, "")
		assert.ErrorContains(t, err, want)
	}
	for note, tables := range map[string]files{
		"the person in the group that this table lists: 03": {"a.csv": ill},
		"the one that is like the rest of its group: 03":    {"a.csv": "ID,age,ill\n3,33,0\n1,61,1\n2,62,1\n3,63,1\n4,34,0\n5,35,0\n"},
		"column ID is taken as the speaker":                 {"a.csv": "ID,age\n1,61\n"},
	} {
		loaded, err := loadCohorts(t, tables, "")
		require.NoError(t, err)
		assert.Contains(t, strings.Join(loaded.Notes, "\n"), note)
	}
	_, err := loadCohorts(t, files{"a.csv": "ID,age,sex\n3,33,f\n1,61,m\n2,62,m\n3,63,m\n4,34,m\n5,35,m\n"}, "")
	require.ErrorContains(t, err, "several rows for 03, and it is not clear which")

	apart, err := loadCohorts(t, files{"a.csv": ill}, "label,speaker")
	require.NoError(t, err)
	assert.Equal(t, []string{"ill/03", "well/03"}, []string{apart.Clips[2].Speaker, apart.Clips[3].Speaker})
}

func TestKaldiFolder(t *testing.T) {
	contents := files{
		"data/train/wav.scp":  "r1 audio/a b.wav\nr2 sph2pipe -f wav -p -c 2 audio/c.sph |\n",
		"data/train/segments": "u1 r1 0.5 2\nu2 r2 1 -1\n", "data/train/utt2spk": "u2 s2\nu1 s1\n", "data/train/spk2utt": "s1 u1\ns2 u2\n",
		"data/train/utt2emotion": "u1 sad\nu2 glad\n", "data/train/spk2gender": "s1 f\ns2 m\n", "data/train/text": "u1 good  day\n",
	}
	c, err := corpus.Load(filepath.Join(folder(t, contents, "audio/a b.wav", "audio/c.sph"), "data", "train"), corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"audio/a b.wav|s1|sad|", "audio/c.sph|s2|glad|"}, summary(c))
	assert.Equal(t, "f m", column(c, "gender"))
	first, second := c.Clips[0], c.Clips[1]
	assert.Equal(t, []any{0.5, 2.0, "good  day", 1.0, 0.0, 1}, []any{first.Start, first.End, first.Text, second.Start, second.End, second.Channel.Index()})
	assert.FileExists(t, second.Path)

	_, err = corpus.Load(folder(t, files{"wav.scp": "r1 sox a.wav -t wav - speed 1.1 |\n"}), corpus.Options{})
	assert.ErrorContains(t, err, "wav.scp:1: this is a command")
}

func TestTimelinesBesideTheirRecordings(t *testing.T) {
	const linked = `<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/p2_a%20b.wav"/></HEADER><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="1" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="2" TIME_VALUE="2500"/></TIME_ORDER><TIER TIER_ID="x"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="1" TIME_SLOT_REF2="2"><ANNOTATION_VALUE>cough</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>
</ANNOTATION></TIER></ANNOTATION_DOCUMENT>`
	root := folder(t, files{"labels/p1_a.txt": "0.5\t1.5\teating\n2.0\t3.0\tspeech\n", "notes.eaf": linked, "README.txt": "About", "ages.csv": "speaker,age\np1,30\np2,40\n"},
		"p1_a.wav", "p2_a b.wav")
	c, err := corpus.Load(root, corpus.Options{Pattern: "{speaker}_*", Labels: []string{filepath.Join(root, "ages.csv")}})
	require.NoError(t, err)
	assert.Equal(t, []string{"p1_a.wav|p1|eating|", "p1_a.wav|p1|speech|", "p2_a b.wav|p2|cough|"}, summary(c))
	assert.Equal(t, []float64{1.5, 3, 2.5}, lists.Map(c.Clips, func(clip corpus.Clip) float64 { return clip.End }))
	assert.Equal(t, "30 30 40", column(c, "age"))

	c, err = corpus.Load(filepath.Join(root, "notes.eaf"), corpus.Options{})
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(root, "p2_a b.wav"), c.Clips[0].Path)

	c, err = corpus.Load(root, corpus.Options{Pattern: "{label}_*"})
	require.NoError(t, err)
	assert.Equal(t, "p1 p2", column(c, "label"), "timelines do not cut a corpus that has labels")
}

func TestFilesThatAreBrokenAlikeAreNoLeak(t *testing.T) {
	c, err := corpus.Load(folder(t, files{"manifest.csv": "file\na.wav\nb.wav\n", "a.wav": "broken", "b.wav": "broken"}), corpus.Options{Group: "file"})
	require.NoError(t, err)
	survey, err := corpus.NewSurvey(t.Context(), c.Clips, corpus.SurveyOptions{})
	require.NoError(t, err)
	assert.Error(t, survey.Faults[0])
	assert.NoError(t, survey.Leaks())
}

func TestRealFoldersAsTheirAuthorsLaidThemOut(t *testing.T) {
	als := testenv.Data(t, "als")
	for _, tables := range []string{"*.xlsx", "*.csv"} {
		c, err := corpus.Load(als, corpus.Options{Pattern: "{label}/{speaker}_*", Labels: []string{filepath.Join(als, tables)}, Where: []string{"speaker=028"}})
		require.NoError(t, err)
		assert.Equal(t, "58 58 35 35", column(c, "age"))
	}
	c, err := corpus.Load(testenv.Data(t, "coughs"), corpus.Options{Target: "covid19", Group: "file"})
	require.NoError(t, err)
	assert.Equal(t, 682, strings.Count(column(c, "covid19"), "true"))
}
