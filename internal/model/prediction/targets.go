package prediction

import "slices"

// Target is the part of a prediction that concerns one of several targets.
type Target struct {
	Name string
	// Classes are in the order of Scores, and nil for a number.
	Classes          []string
	Label, Predicted string
	Scores           []float64
	// Note is this target's own. The row has the first note of any of its targets.
	Note string
}

// AsTarget returns the row as one of several targets.
func (p Row) AsTarget(name string, classes []string) Target {
	return Target{name, classes, p.Label, p.Predicted, p.Scores, p.Note}
}

// JoinTargets puts side by side what several runs predicted of the same clips.
func JoinTargets(names []string, runs []Table) (joined Table) {
	positions := map[string]int{}
	for t, run := range runs {
		for _, row := range run.Rows {
			key := row.Clip() + "\x00" + row.Channel.Cell()
			if _, seen := positions[key]; !seen {
				first := row
				for t, name := range names {
					first.Targets = append(first.Targets, Target{Name: name, Classes: runs[t].Classes})
				}
				positions[key] = len(joined.Rows)
				joined.Rows = append(joined.Rows, first)
			}
			joined.Rows[positions[key]].Targets[t] = row.AsTarget(names[t], run.Classes)
		}
	}
	return joined
}

// outcome returns the names and cells of a row's prediction and scores. Those of several targets each
// carry the target's name and, if labelled is set, follow its label.
func (p Row) outcome(scoreNames []string, labelled bool) (names, cells []string) {
	if p.Targets == nil {
		return append([]string{"predicted"}, scoreNames...), append([]string{p.Predicted}, p.scoreTexts(len(scoreNames))...)
	}
	for _, target := range p.Targets {
		if labelled {
			names, cells = append(names, "label_"+target.Name), append(cells, target.Label)
		}
		names = append(names, "predicted_"+target.Name)
		for _, class := range target.Classes {
			names = append(names, scorePrefix+target.Name+"_"+class)
		}
		cells = slices.Concat(cells, []string{target.Predicted}, Row{Scores: target.Scores}.scoreTexts(len(target.Classes)))
	}
	return names, cells
}
