package report

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/corpus"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/prediction/predictiontest"
)

const (
	twoSpeakers = "file,speaker,label\nwav/1.wav,p,Apple\nwav/2.wav,p,No_Food\nwav/3.wav,q,Apple\n"
	partitioned = "file,label,partition\ntrain/1.wav,a,train\ntest/1.wav,a,test\ntest/2.wav,b,test\ntest/3.wav,?,test\n"
	segmented   = "file,start,end,label\nlong.wav,0,1.5,a\nlong.wav,1.5,3.33333,b\nshort.wav,2,3,a\n"
)

func load(t *testing.T, manifest string) *corpus.Corpus {
	c, err := corpus.Load(save(t, filepath.Join(t.TempDir(), "manifest.csv"), manifest), corpus.Options{})
	require.NoError(t, err)
	return c
}

func scoreText(t *testing.T, predictions, manifest string) (*score.FileScore, error) {
	return record.ScoreFile(save(t, filepath.Join(t.TempDir(), "p.csv"), predictions), load(t, manifest), nil)
}

func TestScoreFileJoinsByNameAndSegmentNeverByOrder(t *testing.T) {
	for predictions, manifest := range map[string]string{
		"'3';'No_Food'\n'2';'No_Food'\n'1';'Apple'\n":                                                          twoSpeakers,
		"file,pred\nC:\\x\\wav\\2.wav,no food\n/x/wav/1.flac,APPLE\n./wav/3.wav,No_Food\n":                     twoSpeakers,
		"file,start,end,predicted\nlong.wav,1.5,3.333,b\nshort.wav,,,b\nlong.wav,0,1.50,a\n":                   segmented,
		"file,predicted\nc.wav,2.0\nb.wav,2.0\na.wav,1.0\n":                                                    "file,label\na.wav,1\nb.wav,2\nc.wav,1\n",
		"file,predicted\nc.wav,8\nb.wav,8.0e+00\na.wav,7\n":                                                    "file,label\na.wav,007\nb.wav,8\nc.wav,007\n",
		"file,predicted\nc.wav,cole\u0300re\nb.wav,Colère!\na.wav,anger.\n":                                    "file,label\na.wav,anger\nb.wav,colère\nc.wav,anger\n",
		"file,channel,predicted\nb.wav,,y\na.wav,1,y\na.wav,0,x\n":                                             "file,channel,label\na.wav,0,x\na.wav,1,y\nb.wav,0,x\n",
		`[{"file": "3", "pred": "No_Food"}, {"file": "2", "pred": "No_Food"}, {"file": "1", "pred": "Apple"}]`: twoSpeakers,
	} {
		scored, err := scoreText(t, predictions, manifest)
		require.NoError(t, err, predictions)
		assert.Equal(t, [][]int{{1, 1}, {0, 1}}, scored.Score.Confusion, predictions)
		assert.Zero(t, scored.Spare)
		assert.Empty(t, scored.Unpredicted)
	}
}

func TestScoreFileRefusesWhatItWouldHaveToGuess(t *testing.T) {
	for _, c := range []struct{ predictions, manifest, want string }{
		{"1;Apple\n2;Apple\n", twoSpeakers, "no prediction for 1 labelled clip"},
		{"1;Apple\n2;Apple\n3;Apple\n3;No_Food\n", twoSpeakers, "3 is predicted twice"},
		{"1;0\n2;1\n3;0\n", twoSpeakers, "the corpus has Apple, No_Food"},
		{"1;Apple\n2;nan\n3;Apple\n", twoSpeakers, "looks like a missing value"},
		{"a;1.5\nb;nan\n", "file,label\na,1.5\nb,2\n", "the labels are numbers"},
		{"x;Apple\n", twoSpeakers, "no prediction is for a labelled clip"},
		{"1;a\n2;b\n", partitioned, "could be test/1.wav or train/1.wav"},
		{"test/1.wav;a\n", partitioned, "test/2.wav"},
		{"long;a\nshort;a\n", segmented, "long.wav [0:1.5]"},
		{"1;a\n", "file,label\n1.wav,?\n", "no row has a label"},
	} {
		_, err := scoreText(t, c.predictions, c.manifest)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestScoreFileSaysWhatItLeavesOut(t *testing.T) {
	scored, err := scoreText(t, "test/1.wav,a\ntest/2.wav,c\ntest/3.wav,a\n", partitioned)
	require.NoError(t, err)
	assert.Nil(t, scored.Score)
	for _, want := range []string{"UAR 50.0% on the test partition, 2 clips without speaker ids", "The train partition has no predictions",
		"No labelled clip matches 1 prediction", "No scored clip is labelled c"} {
		assert.Contains(t, printed(scored), want)
	}
}

func TestAClipWithoutSignalCountsAsWrong(t *testing.T) {
	scored, err := scoreText(t, "file,predicted,score_Apple,note\n1,Apple,1,\n2,No_Food,0,\n3,,,no signal\n", twoSpeakers)
	require.NoError(t, err)
	assert.Contains(t, printed(scored), "UAR 75.0%")
}

func TestScoreFileScoresNumbersAsARegression(t *testing.T) {
	scored, err := scoreText(t, "file;predicted\na.wav;1,5\nb.wav;2,5\n", "file,label\na.wav,1\nb.wav,2\n")
	require.NoError(t, err)
	assert.InDelta(t, 0.5, scored.Score.Regression.MeanError, 1e-12)
}

func TestScoreFileRepeatsARunsScoreAndItsMark(t *testing.T) {
	p := predictiontest.WithErrors(1, 4, 2)
	manifest := strings.Replace(written(t, p.WriteCSV), "predicted", "other", 1)
	scored, err := record.ScoreFile(filepath.Join(saveRun(t, "run", "speaker", p), record.PredictionsFile), load(t, manifest), []string{"fold"})
	require.NoError(t, err)
	assert.Len(t, scored.Score.ByColumn[0].Groups, 3)
	want, _ := score.Of(p, nil)
	assert.Contains(t, printed(scored), phrase(want)+" on 30 clips of 3 speakers (speaker-adapted)")
}

func BenchmarkScoreFile(b *testing.B) {
	p := predictiontest.WithErrors(make([]int, 5000)...)
	dir := b.TempDir()
	c, err := corpus.Load(save(b, filepath.Join(dir, "manifest.csv"), written(b, p.WriteCSV)), corpus.Options{})
	require.NoError(b, err)
	path := save(b, filepath.Join(dir, "p.csv"), written(b, func(w io.Writer) error { return prediction.WriteSubmission(w, "eat2018", p) }))
	for b.Loop() {
		_, err := record.ScoreFile(path, c, nil)
		require.NoError(b, err)
	}
}

func TestATimelinesHeadlineIsOfTheAnnotatedEvents(t *testing.T) {
	const eating = "file,start,end,label\nx.wav,10,20,eating\n"
	const predicted = "file,start,end,predicted,note\nx.wav,0,4,,no signal\nx.wav,4,11,other,\nx.wav,11,20,eating,\n"
	for _, manifest := range []string{eating, eating + "x.wav,0,10,other\n"} {
		scored, err := scoreText(t, predicted, manifest)
		require.NoError(t, err)
		assert.Equal(t, score.Tally{True: 10, Predicted: 9, Hits: 9}, scored.Timeline.Overall.ByTime)
		assert.Contains(t, printed(scored), "F1 94.7% by time")
	}
}

func TestAFalseEventCountsBesideOneThatFitsItsAnnotationExactly(t *testing.T) {
	dir := t.TempDir()
	save(t, filepath.Join(dir, "x.wav"), "")
	truth, err := corpus.Load(save(t, filepath.Join(dir, "x.txt"), "10\t20\teating\n"), corpus.Options{})
	require.NoError(t, err)
	predicted := save(t, filepath.Join(t.TempDir(), "p.csv"), "file,start,end,predicted\nx.wav,10,20,eating\nx.wav,30,35,eating\n")
	scored, err := record.ScoreFile(predicted, truth, nil)
	require.NoError(t, err)
	require.NotNil(t, scored.Timeline)
	assert.Equal(t, score.Tally{True: 10, Predicted: 15, Hits: 10}, scored.Timeline.Overall.ByTime)
}

func TestAClassInBothUnicodeFormsIsOne(t *testing.T) {
	scored, err := scoreText(t,
		"file,start,end,predicted\nx.wav,0,2,pur\u00e9e\nx.wav,4,6,pure\u0301e\nx.wav,8,9,caf\u00e9\nx.wav,9,10,cafe\u0301\n",
		"file,start,end,label\nx.wav,0,2,pure\u0301e\nx.wav,4,7,pur\u00e9e\n")
	require.NoError(t, err)
	assert.Len(t, scored.Timeline.Classes, 2)
	assert.Equal(t, score.Tally{True: 5, Predicted: 4, Hits: 4}, scored.Timeline.Overall.ByTime)
}
