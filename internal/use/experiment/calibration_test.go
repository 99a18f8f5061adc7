package experiment

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"soundbite/internal/model/novelty"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/predict"
)

func TestEveryClassifiersScoresAreCalibratedProbabilities(t *testing.T) {
	dir := newCohort(60, 6, 1).write(t)
	for _, classifier := range []string{"ridge", "svm(c=0.01)", "smo", "pls", "rnn1(units=8,epochs=10,lr=0.02,batch=16)"} {
		r := on(gridOf("X", classifier), dir)
		r.Split = "kfold:2"
		predictions := predictionsOf(t, r)
		// Confidence should match accuracy among the surer and the less sure predictions alike.
		slices.SortFunc(predictions.Rows, func(a, b prediction.Row) int { return cmp.Compare(floats.Max(a.Scores), floats.Max(b.Scores)) })
		var miscalibration float64
		for half := range slices.Chunk(predictions.Rows, len(predictions.Rows)/2) {
			var excess float64
			for _, row := range half {
				require.InDelta(t, 1, floats.Sum(row.Scores), 1e-9)
				require.Equal(t, predictions.Classes[floats.MaxIdx(row.Scores)], row.Predicted)
				if excess += floats.Max(row.Scores); row.Predicted == row.Label {
					excess--
				}
			}
			miscalibration += math.Abs(excess) / float64(len(predictions.Rows))
		}
		assert.Less(t, miscalibration, 0.05, classifier)
	}
}

func TestOneSpeakerIsEnoughToCalibrate(t *testing.T) {
	c := newCohort(5, 6, 5)
	for i := range c {
		c[i].speaker = "only"
	}
	r := on(gridOf("X", "ridge"), c.write(t))
	model, err := Train(t.Context(), r)
	require.NoError(t, err)
	predictions, err := predict.Files(t.Context(), model, []string{r.Corpus}, recipe.Use{Rows: r.Rows, Machine: r.Machine})
	require.NoError(t, err)
	assert.Greater(t, floats.Max(predictions.Rows[0].Scores), 0.9)
}

// Adapting to them would make them look like any speaker's.
func TestAnAdaptedModelNotesClipsThatAreAllUnfamiliar(t *testing.T) {
	c := newCohort(5, 200, 1).in("test", "s4")
	for shift, wanted := range map[float32]int{0: 0, 3: 12} {
		r := on(gridOf("X", "ridge"), c.with("s4", func(_ int, s *subject) {
			s.values = lists.Map(s.values, func(value float32) float32 { return value + shift })
		}).write(t))
		r.Adapt = "speaker"
		trained, err := modelOf(trainedFile(t, r))
		require.NoError(t, err)
		use := recipe.Use{Where: []string{"partition=test"}, Machine: r.Machine}
		predictions, err := predict.Files(t.Context(), trained, []string{r.Corpus}, use)
		require.NoError(t, err)
		noted := lists.Where(predictions.Rows, func(row prediction.Row) bool { return row.Note == novelty.Note })
		assert.Len(t, noted, wanted, shift)
	}
}

func TestOnlyClipsFarFromTheTrainingClipsAreMarked(t *testing.T) {
	c := newCohort(5, 200, 1).in("test", "s4")
	for j := range c[59].values {
		c[59].values[j] += 2
	}
	r := on(gridOf("X", "ridge"), c.write(t))
	trained, err := modelOf(trainedFile(t, r))
	require.NoError(t, err)
	r.Where = []string{"partition=test"}
	predictions, err := predict.Files(t.Context(), trained, []string{r.Corpus}, recipe.Use{Rows: r.Rows, Machine: r.Machine})
	require.NoError(t, err)
	notes := lists.Map(predictions.Rows, func(row prediction.Row) string { return row.Note })
	assert.Equal(t, append(make([]string, 11), novelty.Note), notes)
}
