package pipeline

import (
	"context"
	"slices"

	"soundbite/extract"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/model/feature"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// Copies are degraded versions of some clips.
type Copies struct {
	feature.Inputs
	// Of holds the row of each one's original.
	Of []int
}

// withCopies returns a learner whose copies follow its clips, and the training sets with the copies of their
// own rows. Folds know nothing of copies, so none is ever held out, or trained on while its original is.
func (l Learner) withCopies(trainings ...[]int) (Learner, [][]int) {
	clips, copies := l.Inputs, l.Copies
	if len(copies.Of) == 0 || !l.Set.OfAudioAlone() {
		return l, trainings
	}
	first := len(clips.Clips)
	l.Clips, l.Keys = slices.Concat(clips.Clips, copies.Clips), slices.Concat(clips.Keys, copies.Keys)
	l.IsCopy = lists.Map(lists.UpTo(len(l.Clips)), func(row int) bool { return row >= first })
	l.Task.Targets = slices.Concat(l.Task.Targets, lists.Pick(l.Task.Targets, copies.Of))
	l.Load = func(leaf *extract.Leaf, row int) (matrix.Dense, error) {
		if row < first {
			return clips.Load(leaf, row)
		}
		return copies.Load(leaf, row-first)
	}
	return l, lists.Map(trainings, func(rows []int) []int {
		all, trains := slices.Clone(rows), make([]bool, first)
		for _, row := range rows {
			trains[row] = true
		}
		for i, original := range copies.Of {
			if trains[original] {
				all = append(all, first+i)
			}
		}
		return all
	})
}

// Transfer is Learn for models that predict other versions of the learner's clips: visit gets one for each
// version. They meet those clips as a stored model would.
func (l Learner) Transfer(ctx context.Context, folds []evaluate.Fold, versions []feature.Inputs, visit func(int, []evaluate.Trained) error) error {
	done := 0
	return l.Tuned(ctx, folds, func(l Learner, some []evaluate.Fold) error {
		defer func() { done += len(some) }()
		trainings := lists.Map(some, func(fold evaluate.Fold) []int { return fold.Train })
		return l.Learn(ctx, trainings, func(int, float64) {}, func(i int, learnt evaluate.Trained) error {
			return visit(done+i, lists.Map(versions, func(version feature.Inputs) evaluate.Trained {
				model := learnt.(trained)
				model.features = model.applying(l.Set, l.throughTop(version))
				return model
			}))
		})
	})
}
