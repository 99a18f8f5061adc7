package evaluate_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/progress"
	"soundbite/stats"
)

const classes = 3

// guesser's answers depend on the training set, the setting and the row, and on nothing else.
type guesser struct {
	seed, settings int
	fits           *int
	training       uint64
}

func (g guesser) Settings() []string { return make([]string, g.settings) }

func (g guesser) Learn(_ context.Context, trainings [][]int, report func(int, float64), visit func(int, evaluate.Trained) error) error {
	for i, rows := range slices.Backward(trainings) {
		*g.fits++
		report(i, 0.3)
		if err := visit(i, g.fitted(rows)); err != nil {
			return err
		}
	}
	return nil
}

func (g guesser) fitted(rows []int) guesser {
	g.training = checksum.Seed(g.seed, rows)
	return g
}

func (g guesser) guess(setting, row int) float64 {
	return float64(checksum.Seed(g.training, setting, row) % classes)
}

func (g guesser) Predict(_ context.Context, rows []int) ([][]classify.Outcome, error) {
	outcomes := make([][]classify.Outcome, g.settings)
	for setting := range outcomes {
		for _, row := range rows {
			outcomes[setting] = append(outcomes[setting], classify.Outcome{Target: g.guess(setting, row)})
		}
	}
	return outcomes, nil
}

func (g guesser) Losses(setting int) []float64 { return []float64{float64(setting)} }

// balanced gives each speaker one clip of each class.
func balanced(t *testing.T, speakers int) (evaluate.Task, []evaluate.Fold) {
	task := evaluate.Task{Classes: classes}
	var clips []corpus.Clip
	for row := range speakers * classes {
		clips = append(clips, corpus.Clip{Speaker: fmt.Sprint(row / classes), Label: "some"})
		task.Targets = append(task.Targets, float64(row%classes))
	}
	folds, err := divide("loso", clips)
	require.NoError(t, err)
	return task, folds
}

// innerScore is nested cross-validation as a textbook has it.
func innerScore(task evaluate.Task, fold evaluate.Fold, g guesser, setting int) float64 {
	var truth, predicted []float64
	right := 0.0
	for _, inner := range fold.Inner() {
		for _, row := range inner.Test {
			guess := g.fitted(inner.Train).guess(setting, row)
			truth, predicted = append(truth, task.Targets[row]), append(predicted, guess)
			if guess == task.Targets[row] {
				right++
			}
		}
	}
	if task.Classes == 0 {
		return stats.Regress(truth, predicted).Concordance
	}
	return right / float64(len(truth)) // the UAR, as the classes are balanced
}

func TestSelectionEqualsPlainNestedCrossValidation(t *testing.T) {
	for _, c := range []struct{ speakers, classes int }{{4, classes}, {30, classes}, {6, 0}} {
		task, folds := balanced(t, c.speakers)
		task.Classes = c.classes
		systems := []guesser{{seed: 1, settings: 4, fits: new(0)}, {seed: 2, settings: 1, fits: new(0)}, {seed: 3, settings: 3, fits: new(0)}}
		var all [][]evaluate.Result
		for _, g := range systems {
			finished := 0
			results, err := task.Run(t.Context(), g, folds, true, func(parts int) { finished += parts })
			require.NoError(t, err)
			assert.Equal(t, len(folds)*progress.Parts, finished)
			all = append(all, results)
		}
		for f, chosen := range evaluate.Best(all) {
			result := all[chosen][f]
			for _, g := range systems {
				for setting := range g.settings {
					assert.LessOrEqual(t, innerScore(task, folds[f], g, setting), innerScore(task, folds[f], systems[chosen], result.Setting))
				}
			}
			assert.Equal(t, []float64{float64(result.Setting)}, result.Losses)
			for i, row := range folds[f].Test {
				assert.Equal(t, systems[chosen].fitted(folds[f].Train).guess(result.Setting, row), result.Outcomes[i].Target)
			}
		}
	}
}

func TestFitsAreSharedAndMadeOnlyForAChoice(t *testing.T) {
	task, folds := balanced(t, 6)
	for settings, want := range map[int]int{1: 6, 2: 6 + 6*5/2} {
		g := guesser{settings: settings, fits: new(0)}
		_, err := task.Run(t.Context(), g, folds, false, func(int) {})
		require.NoError(t, err)
		assert.Equal(t, want, *g.fits)
	}
}

func TestTheMiddleSettingStandsWithoutInnerFolds(t *testing.T) {
	task, folds := balanced(t, 2)
	results, err := task.Run(t.Context(), guesser{settings: 5, fits: new(0)}, folds, false, func(int) {})
	require.NoError(t, err)
	assert.Equal(t, 2, results[0].Setting)
}

func TestTheFirstSystemWinsATie(t *testing.T) {
	assert.Equal(t, []int{0, 1}, evaluate.Best([][]evaluate.Result{{{Inner: 5}, {Inner: -2}}, {{Inner: 5}, {Inner: -1}}}))
}

func TestAFoldWithOneLabelIsRefused(t *testing.T) {
	folds, err := divide("loso", clipsOf("a,x b,y b,x"))
	require.NoError(t, err)
	assert.ErrorContains(t, evaluate.Task{Targets: []float64{0, 1, 0}, Classes: 2}.Check(folds), "fold b have fewer than two different labels")
}
