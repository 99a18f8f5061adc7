package experiment

import (
	"slices"

	"soundbite/internal/judge/nested"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
)

// sweep is what each system made of a task. Systems and results are by seed, and then by system.
type sweep struct {
	task    task
	systems [][]model.System
	results [][]systemResult
}

// selection is one system for each fold, under one seed.
type selection struct {
	task    task
	systems []model.System
	results []nested.Result
}

// best selects, for each fold, the system that its inner folds favour.
func (s sweep) best(seed int) selection {
	return s.pick(seed, nested.Best(lists.Map(s.results[seed], func(r systemResult) []nested.Result { return r.Folds })))
}

// always selects one system for all folds.
func (s sweep) always(seed, system int) selection {
	return s.pick(seed, slices.Repeat([]int{system}, len(s.task.folds)))
}

func (s sweep) pick(seed int, systems []int) selection {
	picked := selection{task: s.task, systems: lists.Pick(s.systems[seed], systems)}
	for fold, system := range systems {
		picked.results = append(picked.results, s.results[seed][system].Folds[fold])
	}
	return picked
}

// byRow returns the prediction of each item. One that no fold predicts has no Fold.
func (s selection) byRow() []prediction.Row {
	items := s.task.features.Items
	rows := lists.Map(items.Clips(), model.Unpredicted)
	for f, fold := range s.task.folds {
		heldOut, needsSignal := s.results[f].HeldOut, s.task.needsSignal(s.systems[f], fold)
		for i, row := range heldOut.Rows {
			if needsSignal && s.task.silent[row] {
				rows[row] = model.WithoutSignal(items[row].Clip)
			} else {
				rows[row] = model.Answer(items[row].Clip, s.task.labels.Classes, heldOut.Outcomes[i])
			}
			rows[row].Fold = fold.Name
		}
	}
	return rows
}

// predictions returns those of one kind of item, in the manifest's order.
func (s selection) predictions(kind string) prediction.Table {
	all := prediction.Table{Classes: s.task.labels.Classes, Rows: lists.Pick(s.byRow(), s.task.features.Items.OfKind(kind))}
	return all.Where(func(row prediction.Row) bool { return row.Fold != "" })
}

// inner returns the predictions that a fold's inner folds made of its training items, by row.
func (s selection) inner(fold int) map[int]prediction.Row {
	inner, byRow := s.results[fold].Inner, map[int]prediction.Row{}
	for i, row := range inner.Rows {
		byRow[row] = model.Answer(s.task.features.Items[row].Clip, s.task.labels.Classes, inner.Outcomes[i])
	}
	return byRow
}

// threshold is chosen without the fold's test rows.
func (s selection) threshold(fold int) float64 {
	cases, byRow := prediction.Table{Classes: s.task.labels.Classes}, s.inner(fold)
	for _, row := range s.results[fold].Inner.Rows {
		item, predicted := s.task.features.Items[row], byRow[row]
		if item.Kind != dataset.Recorded {
			if s.task.rule.Unit != "" { // a mixture belongs to no unit
				continue
			}
			predicted.File = item.Key // a case apart from its parent
		}
		cases.Rows = append(cases.Rows, predicted)
	}
	return s.task.rule.Threshold(cases)
}
