package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/score"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/wording"
)

// newRule checks the unit and the positive class against the clips. The rule is zero if no decisions are asked for.
func newRule(asked recipe.Protocol, c *corpus.Corpus, clips []corpus.Clip, classes []string) (prediction.Rule, error) {
	if asked.Unit == "" && asked.Positive == "" {
		return prediction.Rule{}, nil
	}
	rule := prediction.Rule{Wanted: asked.Sensitivity}
	switch {
	case c.GroupsByFile() && table.SameName(asked.Unit, "speaker"): // whose name is now that of a whole recording
		rule.Unit = "file"
	case asked.Unit != "":
		rule.Unit = c.Key(asked.Unit)
	}
	if err := checkUnits(rule, clips); err != nil {
		return rule, err
	}
	named := slices.IndexFunc(classes, func(class string) bool { return table.Loose(class) == table.Loose(asked.Positive) })
	switch {
	case asked.Positive == "" && len(classes) == 2:
		rule.Positive = rarerClass(clips, classes)
	case asked.Positive == "":
	case len(classes) != 2:
		return rule, fmt.Errorf("--positive needs two classes (make them with --map '%s=%[1]s' --map '*=other')", asked.Positive)
	case named < 0:
		return rule, fmt.Errorf("--positive %s is not one of the classes, which are %s", asked.Positive, strings.Join(classes, " and "))
	default:
		rule.Positive = classes[named]
	}
	return rule, nil
}

// rarerClass is the second of two if they are equally common, so that it is 1, true or yes.
func rarerClass(clips []corpus.Clip, classes []string) string {
	counts := map[string]int{}
	for _, clip := range clips {
		if dataset.IsTrainedOn(clip) {
			counts[clip.Label]++
		}
	}
	if counts[classes[0]] < counts[classes[1]] {
		return classes[0]
	}
	return classes[1]
}

func checkUnits(rule prediction.Rule, clips []corpus.Clip) error {
	type unit struct {
		name string
		test bool
	}
	first := map[unit]corpus.Clip{}
	for _, clip := range clips {
		key := unit{rule.UnitOf(model.Unpredicted(clip)), dataset.IsTest(clip)}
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

// decide makes a decision for each unit, at its fold's threshold, and scores those of the main part and of the test partition.
func decide(s selection, predictions prediction.Table) (units prediction.Table, main, test *score.Decisions) {
	rule := s.task.rule
	if rule == (prediction.Rule{}) {
		return units, nil, nil
	}
	thresholds := map[string]float64{}
	for f, fold := range s.task.folds {
		thresholds[fold.Name] = s.threshold(f)
	}
	units = rule.Decide(predictions, func(fold string) float64 { return thresholds[fold] })
	heldOutUnits, testUnits := units.Labelled()
	main, test = mainAndTest(score.OfDecisions(rule, heldOutUnits, thresholds), score.OfDecisions(rule, testUnits, thresholds))
	return units, main, test
}
