package corpus_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
)

var severalCorpora = files{
	"a/manifest.csv": "file,speaker,label,Speech Type,partition\n1.wav,p1,apple,read,train\n2.wav,p2,crisp,free,test\n",
	"b/manifest.csv": "path,subject,class,speech_type\n1.wav,p1,apple,free\n3.wav,p3,crisp,read\n",
	"lunch.txt":      "1\t2\tapple\n",
	"door.txt":       "1\t2\tdoor\n",
	"food.csv":       "file,speaker,snack\na/1.wav,p1,apple\n",
	"upper.csv":      "file,speaker,label\nb/3.wav,p3,Apple\n",
	"again.csv":      "file,label,age\n./a/1.wav,apple,30\nb/3.wav,apple,40\n",
	"doubt.csv":      "file,speaker,class,emotion\n4.wav,p4,apple,sad\n5.wav,p5,apple,glad\n",
}

func loadAll(t *testing.T, paths string, options corpus.Options) (*corpus.Corpus, error) {
	t.Chdir(folder(t, severalCorpora, "a/1.wav", "a/2.wav", "b/1.wav", "b/3.wav", "lunch.wav", "door.wav", "c/p9_pear.wav"))
	return corpus.LoadAll(strings.Fields(paths), options)
}

func TestSeveralCorpora(t *testing.T) {
	for _, c := range []struct {
		paths      string
		options    corpus.Options
		want, note string
	}{
		{"a b", corpus.Options{}, "a/1.wav p1 apple train a; 2.wav p2 crisp test a; b/1.wav p1 apple train b; 3.wav p3 crisp train b",
			"one speaker: p1"},
		{"a b/manifest.csv", corpus.Options{Group: "corpus,speaker", Where: []string{"speaker=p1"}},
			"a/1.wav a/p1 apple train a; b/1.wav b/p1 apple train b", ""},
		{"a b lunch.txt", corpus.Options{Where: []string{"speech_type=read"}},
			"a/1.wav p1 apple train a; 3.wav p3 crisp train b; lunch.wav  apple train lunch.txt", ""},
		{"a lunch.txt", corpus.Options{Where: []string{"partition=test"}}, "2.wav p2 crisp test a", "No row of lunch.txt"},
		{"food.csv c lunch.txt", corpus.Options{Pattern: "{speaker}_{snack}.wav", Target: "snack"},
			"a/1.wav p1 apple  food.csv; p9_pear.wav p9 pear  c; lunch.wav  apple  lunch.txt", "lunch.txt has no snack column"},
		{"again.csv a", corpus.Options{},
			"./a/1.wav p1 apple train again.csv; b/3.wav  apple train again.csv; 2.wav p2 crisp test a", "used once: 1"},
		{"b again.csv", corpus.Options{Where: []string{"age=40", "speaker=p3"}}, // left for the check of leaks
			"3.wav p3 crisp  b; b/3.wav  apple  again.csv", ""},
		{"upper.csv lunch.txt", corpus.Options{Map: []string{"Apple=apple"}},
			"b/3.wav p3 apple  upper.csv; lunch.wav  apple  lunch.txt", ""},
	} {
		loaded, err := loadAll(t, c.paths, c.options)
		require.NoError(t, err, c)
		rows := lists.Map(loaded.Clips, func(clip corpus.Clip) string {
			return strings.Join([]string{clip.File, clip.Speaker, clip.Label, clip.Partition, clip.Columns["corpus"]}, " ")
		})
		assert.Equal(t, c.want, strings.Join(rows, "; "))
		assert.Contains(t, strings.Join(loaded.Notes, "\n"), c.note)
	}
}

func TestCorporaThatDoNotGoTogether(t *testing.T) {
	for _, c := range []struct {
		paths   string
		options corpus.Options
		want    string
	}{
		{"a upper.csv", corpus.Options{}, `label "Apple" differs only in case`},
		{"a food.csv", corpus.Options{}, "food.csv has no label column"},
		{"food.csv door.txt", corpus.Options{Target: "snack"}, "door.txt has no snack column"},
		{"a b", corpus.Options{Pattern: "{label}.wav"}, "none of the corpora is one"},
		{"a lunch.txt", corpus.Options{}, "lunch.txt has no speaker column"},
		{"a doubt.csv", corpus.Options{}, "could each be the label"},
	} {
		loaded, err := loadAll(t, c.paths, c.options)
		if err == nil {
			err = loaded.Require("label", "speaker")
		}
		assert.ErrorContains(t, err, c.want, c)
	}
}
