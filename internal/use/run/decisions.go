package run

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/wording"
)

// newRule checks the plan's unit and positive class against the clips. The rule is zero if it asks for no decisions.
func (s *sweep) newRule() (rule prediction.Rule, err error) {
	plan := s.Plan
	if plan.Unit == "" && plan.Positive == "" {
		return rule, nil
	}
	if rule.Wanted = plan.Sensitivity; plan.Unit != "" {
		rule.Unit = s.Corpus.Key(plan.Unit)
	}
	if err := checkUnits(rule, s.clips.Clips); err != nil {
		return rule, err
	}
	named := slices.IndexFunc(s.classes, func(class string) bool { return table.Loose(class) == table.Loose(plan.Positive) })
	switch {
	case plan.Positive == "" && len(s.classes) == 2:
		rule.Positive = s.rarerClass()
	case plan.Positive == "":
	case len(s.classes) != 2:
		return rule, fmt.Errorf("--positive needs two classes (make them with --map '%s=%[1]s' --map '*=other', and leave out --regress)", plan.Positive)
	case named < 0:
		return rule, fmt.Errorf("--positive %s is not one of the classes, which are %s", plan.Positive, strings.Join(s.classes, " and "))
	default:
		rule.Positive = s.classes[named]
	}
	return rule, nil
}

// rarerClass is the second of two if they are equally common, so that it is 1, true or yes.
func (s *sweep) rarerClass() string {
	counts := map[string]int{}
	for _, clip := range s.clips.Clips {
		if isTrainedOn(clip) {
			counts[clip.Label]++
		}
	}
	if counts[s.classes[0]] < counts[s.classes[1]] {
		return s.classes[0]
	}
	return s.classes[1]
}

func checkUnits(rule prediction.Rule, clips []corpus.Clip) error {
	type unit struct {
		name string
		test bool
	}
	first := map[unit]corpus.Clip{}
	for _, clip := range clips {
		key := unit{rule.UnitOf(pipeline.Unpredicted(clip)), isTest(clip)}
		if other, seen := first[key]; !seen && clip.Label != "" {
			first[key] = clip
		} else if clip.Label != "" && clip.Label != other.Label {
			return fmt.Errorf("%s: %s %s is labelled %s here and %s at %s, so no one decision can be right "+
				"(name a --unit whose clips share a label or, if an id is reused, tell the speakers apart with --group)",
				clip.Origin, cmp.Or(rule.Unit, "clip"), wording.OneLine(key.name), clip.Label, other.Label, other.Origin)
		}
	}
	return nil
}

// inner returns the predictions that a fold's inner folds made of its training rows, with a system.
func (s *sweep) inner(fold, system int) map[int]prediction.Row {
	result, byRow := s.results[0][system][fold], map[int]prediction.Row{}
	for i, row := range result.InnerRows {
		byRow[row] = pipeline.Prediction(s.clips.Clips[row], s.classes, result.InnerOutcomes[i])
	}
	return byRow
}

// threshold is chosen without the fold's test rows.
func (s *sweep) threshold(fold, system int) float64 {
	byRow := s.inner(fold, system)
	rows := lists.Map(s.results[0][system][fold].InnerRows, func(row int) prediction.Row { return byRow[row] })
	return s.rule.Threshold(prediction.Table{Classes: s.classes, Rows: rows})
}

// decide adds the scores of the decisions to the run, and writes the decisions.
func (s *sweep) decide(dir string, run *record.Run, predictions prediction.Table) error {
	if s.rule == (prediction.Rule{}) {
		return nil
	}
	thresholds := map[string]float64{}
	for fold, system := range s.best(0) {
		thresholds[s.folds[fold].Name] = s.threshold(fold, system)
	}
	units := s.rule.Decide(predictions, func(fold string) float64 { return thresholds[fold] })
	heldOut, test := units.Labelled()
	run.Decisions, run.TestDecisions = mainAndTest(score.OfDecisions(s.rule, heldOut, thresholds), score.OfDecisions(s.rule, test, thresholds))
	return disk.Write(filepath.Join(dir, record.DecisionsFile), units.WriteDecisions)
}

// mainAndTest makes the test partition's the main one, if the held-out speakers have none.
func mainAndTest[T any](heldOut, test *T) (main, other *T) {
	if heldOut == nil {
		return test, nil
	}
	return heldOut, test
}

// Decide turns a model's predictions into one decision for each value of a column.
func Decide(m *pipeline.Model, predictions prediction.Table, unit string) (prediction.Table, error) {
	rule := m.Rule
	rule.Unit = unit
	for _, row := range predictions.Rows {
		if rule.UnitOf(row) == row.Clip() && !table.SameName(unit, "file") && row.Speaker != row.File {
			return predictions, fmt.Errorf("%s has no %s (give a manifest with that column, or --pattern)", row.Clip(), unit)
		}
	}
	return rule.Decide(predictions, func(string) float64 { return m.Threshold }), nil
}
