package results

import (
	"io"
	"slices"

	"soundbite/internal/plumbing/wording"
)

// TargetsDir holds a whole run's folder for each target of a run with several.
const TargetsDir = "targets"

// Target is the part of a prediction that concerns one of several targets.
type Target struct {
	Name string
	// Classes are in the order of Scores, and nil for a number.
	Classes          []string
	Label, Predicted string
	Scores           []float64
}

// AsTarget returns the row as one of several targets.
func (p Prediction) AsTarget(name string, classes []string) Target {
	return Target{name, classes, p.Label, p.Predicted, p.Scores}
}

// JoinTargets puts side by side what several runs predicted of the same clips.
func JoinTargets(names []string, runs []Predictions) (joined Predictions) {
	positions := map[string]int{}
	for t, run := range runs {
		for _, row := range run.Rows {
			key := row.Clip() + "\x00" + row.Channel.Cell()
			if _, seen := positions[key]; !seen {
				positions[key], joined.Rows = len(joined.Rows), append(joined.Rows, row)
				for t, name := range names {
					joined.Rows[positions[key]].Targets = append(joined.Rows[positions[key]].Targets, Target{Name: name, Classes: runs[t].Classes})
				}
			}
			joined.Rows[positions[key]].Targets[t] = row.AsTarget(names[t], run.Classes)
		}
	}
	return joined
}

// outcome returns the names and cells of a row's prediction and scores. Those of several targets each
// carry the target's name and, if labelled is set, follow its label.
func (p Prediction) outcome(scoreNames []string, labelled bool) (names, cells []string) {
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
		cells = slices.Concat(cells, []string{target.Predicted}, Prediction{Scores: target.Scores}.scoreTexts(len(target.Classes)))
	}
	return names, cells
}

// TargetTable gives the main score of each of the run's targets.
func (r *Run) TargetTable() Table {
	t := Table{Header: []string{"Target", "Above chance", "Shortcuts"}, TextColumns: 3}
	for _, target := range r.Targets {
		score := target.Headline.Main()
		if score == nil || target.AboveChance == nil {
			continue
		}
		var shortcuts []string
		for _, shortcut := range target.Shortcuts.Flagged() {
			shortcuts = append(shortcuts, shortcut.Name)
		}
		t.Header = append(t.Header[:3], score.Heading(), "95% interval", "p")
		t.Rows = append(t.Rows, []string{target.Target, yesOrNo(target.AboveChance.Above), wording.Listed(shortcuts),
			score.Format(score.Value), score.Range(), pValue(target.AboveChance.P)})
	}
	return t.withoutEmptyColumns()
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (r *Run) printTargets(w io.Writer) {
	for _, target := range r.Targets {
		printLines(w, "", "Target: "+target.Target)
		target.Print(w)
	}
	r.TargetTable().Marked(r.Mark()).print(w)
}
