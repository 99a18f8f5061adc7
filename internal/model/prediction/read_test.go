package prediction

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"soundbite/internal/testenv"
)

var submitted = Table{Classes: []string{"Apple", "No Food"}, Rows: []Row{
	{File: "wav/test_0001.wav", Predicted: "Apple", Scores: []float64{0.75, 0.25}},
	{File: `wav\test_0002.wav`, Predicted: "No Food", Scores: []float64{-1, 2}},
}}

func submission(t testing.TB, format string) string {
	return written(t, func(w io.Writer) error { return WriteSubmission(w, format, submitted) })
}

func TestOurPredictionsReadBackWithTextAsText(t *testing.T) {
	want := Table{Classes: []string{"No", "007", "1e3", "NA", `a,"b"`, "=1+1", "苹果"}}
	for i, class := range want.Classes {
		want.Rows = append(want.Rows, Row{File: class + ".wav", Start: 1.125, End: float64(2 * i), Speaker: []string{"01", "1"}[i%2],
			Fold: "01", Label: class, Predicted: want.Classes[6-i], Scores: []float64{1, -0.5, 0, 1e-7, 2.125, 3, 4}})
	}
	got, err := Parse("p.csv", []byte(written(t, want.WriteCSV)))
	require.NoError(t, err)
	assert.Equal(t, want, got)

	numbers := rowsOf(nil, "p 1 1.5", "q 2 1.75")
	got, err = Parse("p.csv", []byte(written(t, numbers.WriteCSV)))
	require.NoError(t, err)
	assert.Equal(t, numbers, got)
}

func TestSubmissionsHaveTheChallengesLayouts(t *testing.T) {
	assert.Equal(t, "'test_0001';'Apple'\n'test_0002';'No Food'\n", submission(t, "eat2018"))
	arff := submission(t, "compare2015")
	assert.Contains(t, arff, "@attribute name string\n@attribute class {Apple,")
	assert.Contains(t, arff, "}\n@attribute score_Apple numeric\n")
	assert.Contains(t, arff, "@data\n'test_0001.wav',Apple,0.75,0.25\n'test_0002.wav',")
}

func TestASubmissionRefusesWhatItCannotHold(t *testing.T) {
	classes := []string{"a"}
	for _, c := range []struct {
		format, want string
		p            Table
	}{
		{"kaggle", "compare2015 or eat2018", submitted},
		{"eat2018", "predicts numbers", rowsOf(nil, "p 1 1.5")},
		{"eat2018", "cannot hold a quote", rowsOf(classes, "p a a", "p a it's")},
		{"compare2015", "cannot tell a/1.wav from b/1.wav", Table{classes, []Row{{File: "a/1.wav"}, {File: "b/1.wav"}}}},
	} {
		var out strings.Builder
		require.ErrorContains(t, WriteSubmission(&out, c.format, c.p), c.want)
		assert.Empty(t, out.String())
	}
}

func TestPredictionsAsPeopleSaveThem(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("'test_0001';'Apple'\r\n'test_0002';'No Food'\r\n")
	require.NoError(t, err)
	for name, content := range map[string]string{
		"compare2015":           submission(t, "compare2015"),
		"compare2015, saved":    "\ufeff% team 7\r\n\r\n" + strings.ReplaceAll(strings.Replace(submission(t, "compare2015"), "@relation", "@RELATION", 1), "\n", "\r\n"),
		"eat2018":               submission(t, "eat2018"),
		"eat2018 in UTF-16":     wide,
		"eat2018 without quote": "\ufefftest_0001;Apple\n\ntest_0002;No Food",
		"no header":             "test_0001.wav\tApple\ntest_0002.wav\tNo Food\n",
		"pandas":                ",path,y_true,y_pred\n0,test_0001.wav,x,Apple\n1,test_0002.wav,x,No Food\n",
		"label as prediction":   "file_name;food_type\ntest_0001;Apple\ntest_0002;No Food\n",
		"spreadsheet":           "Results;;;\n\nFile;Prediction;Score_Apple;Score_No Food\ntest_0001.wav;Apple;0,75;0,25\ntest_0002.wav; No Food ;0,1;0,9\n;;;\n",
	} {
		p, err := Parse("p.txt", []byte(content))
		require.NoError(t, err, name)
		require.Len(t, p.Rows, 2, name)
		assert.Equal(t, submitted.Classes, p.Classes, name)
		assert.Equal(t, []string{"test_0002", "No Food", ""}, []string{strings.TrimSuffix(p.Rows[1].File, ".wav"), p.Rows[1].Predicted, p.Rows[1].Label}, name)
	}
}

func TestUnclearPredictionsAreRefusedWithTheirPlace(t *testing.T) {
	for content, want := range map[string]string{
		"file,label,output\na.wav,x,y\n":                       "p.csv: it is not clear which column",
		"file,predicted\n":                                     "p.csv holds no predictions",
		"file,predicted\na.wav,x\nb.wav,?\n":                   "p.csv:3: the row lacks",
		"'a';'x'\n'b';''\n":                                    "p.csv:2: the row lacks",
		"file,predicted,score_x\na.wav,x,high\n":               `p.csv:2: "high" in column score_x`,
		"just some words\n":                                    "no header row",
		"@relation r\n@attribute x numeric\n@data\n1\n":        "no attribute names the audio",
		submission(t, "compare2015") + "'test_3.wav',?,0,0\n":  "the row lacks",
		submission(t, "compare2015") + "'test_3.wav',Apple,\n": "p.csv:",
	} {
		_, err := Parse("p.csv", []byte(content))
		assert.ErrorContains(t, err, want)
	}
}

func readAndWrite(data []byte) {
	if p, err := Parse("p", data); err == nil {
		_ = p.WriteCSV(io.Discard)
	}
}

func samples(t testing.TB) []string {
	return []string{submission(t, "compare2015"), submission(t, "eat2018"), written(t, submitted.WriteCSV), written(t, rowsOf(nil, "p 1 1.5", "p 2 2").WriteCSV)}
}

func TestDamagedPredictionsDoNotPanic(t *testing.T) {
	for _, sample := range samples(t) {
		testenv.Mutate(t, []byte(sample), 1000, readAndWrite)
	}
}

func FuzzPredictions(f *testing.F) {
	for _, sample := range samples(f) {
		f.Add([]byte(sample))
	}
	f.Fuzz(func(_ *testing.T, data []byte) { readAndWrite(data) })
}

func TestEachTargetHasItsOwnNote(t *testing.T) {
	row := Row{File: "a.wav", Predicted: "1", Note: "no signal", Targets: []Target{
		Row{Predicted: "1"}.AsTarget("age", nil), Row{Note: "no signal"}.AsTarget("weight", nil),
	}}
	answer := Table{Rows: []Row{row}}.Answers()[0]
	assert.Equal(t, "no signal", answer.Note)
	assert.Empty(t, answer.Targets["age"].Note)
	assert.Equal(t, "no signal", answer.Targets["weight"].Note)
}
