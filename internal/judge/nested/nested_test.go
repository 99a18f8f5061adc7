package nested

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/classify"
	"soundbite/internal/ground/spill"
	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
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

func (g guesser) Learn(_ context.Context, lesson model.Lesson) error {
	for i, rows := range slices.Backward(lesson.Trainings) {
		*g.fits++
		lesson.Report(i, 0.3)
		if err := lesson.Visit(i, g.fitted(rows)); err != nil {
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

func (g guesser) outcome(setting, row int) classify.Outcome {
	outcome := classify.Outcome{Target: g.guess(setting, row), Scores: make([]float64, classes)}
	outcome.Scores[int(outcome.Target)] = float64(1 + row)
	return outcome
}

func (g guesser) Predict(_ context.Context, rows []int) ([][]classify.Outcome, error) {
	outcomes := make([][]classify.Outcome, g.settings)
	for setting := range outcomes {
		for _, row := range rows {
			outcomes[setting] = append(outcomes[setting], g.outcome(setting, row))
		}
	}
	return outcomes, nil
}

func (g guesser) Losses(setting int) []float64 { return []float64{float64(setting)} }

// balanced gives each speaker one clip of each class.
func balanced(t *testing.T, speakers int) (Task, []Fold) {
	task := Task{Labels: dataset.Labels{Classes: make([]string, classes)}}
	for row := range speakers * classes {
		item := dataset.Item{Role: dataset.Both, Parents: []int{row}}
		item.Speaker, item.Label = fmt.Sprint(row/classes), "some"
		task.Items, task.Labels.Targets = append(task.Items, item), append(task.Labels.Targets, float64(row%classes))
	}
	folds, err := split.Split{Kind: split.LOSO}.Divide(task.Items.Clips())
	require.NoError(t, err)
	return task, lists.Map(folds, func(fold split.Fold) Fold { return Fold{Fold: fold} })
}

func (g guesser) run(t *testing.T, task Task, folds []Fold, finished func(int)) []Result {
	task.Settings = g.settings
	results, err := Run(t.Context(), task, g, folds, finished)
	require.NoError(t, err)
	return results
}

// innerScore is nested cross-validation as a textbook has it.
func innerScore(task Task, fold Fold, g guesser, setting int) float64 {
	var truth, predicted []float64
	right := 0.0
	for _, inner := range fold.Inner() {
		for _, row := range inner.Test {
			guess := g.fitted(inner.Train).guess(setting, row)
			truth, predicted = append(truth, task.Labels.Targets[row]), append(predicted, guess)
			if guess == task.Labels.Targets[row] {
				right++
			}
		}
	}
	if task.Labels.Classes == nil {
		return stats.Regress(truth, predicted).Concordance
	}
	return right / float64(len(truth)) // the UAR, as the classes are balanced
}

func TestSelectionEqualsPlainNestedCrossValidation(t *testing.T) {
	for _, c := range []struct{ speakers, classes int }{{4, classes}, {30, classes}, {6, 0}} {
		task, folds := balanced(t, c.speakers)
		task.KeepInner = true
		if c.classes == 0 {
			task.Labels.Classes = nil
		}
		systems := []guesser{{seed: 1, settings: 4, fits: new(0)}, {seed: 2, settings: 1, fits: new(0)}, {seed: 3, settings: 3, fits: new(0)}}
		var all [][]Result
		for _, g := range systems {
			finished := 0
			results := g.run(t, task, folds, func(parts int) { finished += parts })
			assert.Equal(t, len(folds)*progress.Parts, finished)
			all = append(all, results)
		}
		for f, chosen := range Best(all) {
			result := all[chosen][f]
			for _, g := range systems {
				for setting := range g.settings {
					assert.LessOrEqual(t, innerScore(task, folds[f], g, setting), innerScore(task, folds[f], systems[chosen], result.Setting))
				}
			}
			assert.Equal(t, []float64{float64(result.Setting)}, result.Losses)
			for i, row := range folds[f].Test {
				assert.Equal(t, systems[chosen].fitted(folds[f].Train).guess(result.Setting, row), result.HeldOut.Outcomes[i].Target)
			}
		}
	}
}

func TestAnswersOutliveTheFileThatTheyWaitedIn(t *testing.T) {
	const settings, manyClasses = 2, 1000
	test := &heldOut{rows: lists.UpTo(spill.Threshold / 8 / manyClasses)}
	want := lists.Map(test.rows, func(row int) classify.Outcome {
		return classify.Outcome{Target: float64(row), Scores: slices.Repeat([]float64{float64(row) / 3}, manyClasses)}
	})
	free := makeRoom([]*heldOut{{}, test}, settings, manyClasses)
	test.answers[1].set(5, want[5:])
	test.answers[1].set(0, want[:5])
	test.answers[0].set(0, want[1:])
	got := outcomesOf(1, test)
	free()
	assert.True(t, assert.ObjectsAreEqual(want, got.Outcomes))
}

func TestFitsAreSharedAndMadeOnlyForAChoice(t *testing.T) {
	task, folds := balanced(t, 6)
	for settings, want := range map[int]int{1: 6, 2: 6 + 6*5/2} {
		g := guesser{settings: settings, fits: new(0)}
		g.run(t, task, folds, func(int) {})
		assert.Equal(t, want, *g.fits)
	}
}

func TestTheMiddleSettingStandsWithoutInnerFolds(t *testing.T) {
	task, folds := balanced(t, 2)
	results := guesser{settings: 5, fits: new(0)}.run(t, task, folds, func(int) {})
	assert.Equal(t, 2, results[0].Setting)
}

func TestTheFirstSystemWinsATie(t *testing.T) {
	assert.Equal(t, []int{0, 1}, Best([][]Result{{{InnerScore: 5}, {InnerScore: -2}}, {{InnerScore: 5}, {InnerScore: -1}}}))
}

func TestATunedEncoderPredictsOnlyWhatItHasNotLearntFrom(t *testing.T) {
	task, folds := balanced(t, 6)
	task.KeepInner = true
	frozen, tuned := guesser{seed: 1, settings: 1, fits: new(0)}, guesser{seed: 2, settings: 1, fits: new(0)}
	fold := folds[0]
	_, fold.Watched = fold.Watching()
	fold.Tuned = tuned
	require.Equal(t, fold.Inner()[0].Test, fold.Watched)

	result := frozen.run(t, task, []Fold{fold}, func(int) {})[0]
	want := lists.Map(fold.Test, func(row int) float64 { return tuned.fitted(fold.Train).guess(0, row) })
	for i, inner := range fold.Inner() {
		by := frozen
		if i == 0 {
			by = tuned
		}
		want = append(want, lists.Map(inner.Test, func(row int) float64 { return by.fitted(inner.Train).guess(0, row) })...)
	}
	outcomes := slices.Concat(result.HeldOut.Outcomes, result.Inner.Outcomes)
	assert.Equal(t, want, lists.Map(outcomes, func(o classify.Outcome) float64 { return o.Target }))
	assert.Equal(t, []int{2, 4}, []int{*tuned.fits, *frozen.fits})
}
