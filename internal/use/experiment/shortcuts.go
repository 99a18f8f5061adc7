package experiment

import (
	"cmp"
	"slices"

	"soundbite/corpus"
	"soundbite/internal/format/table"
	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/split"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report"
)

// confounds tries, on the folds of the main score, what else could tell the labels: each attribute of the
// clips, and the plan's covariates. The main score is the held-out speakers', if they have one.
func confounds(d design, s selection, heldOutScored bool) (shortcuts audit.Shortcuts, covariates *audit.Covariates) {
	clips := s.task.features.Items.Recorded().Clips()
	folds := labelledFolds(s.task.folds, clips)
	if heldOutScored { // The test partition's fold is the last, so the others keep their numbers.
		folds = lists.Where(folds, func(fold audit.Fold) bool { return fold.Name != prediction.TestFold })
	}
	byRow := prediction.Table{Classes: s.task.labels.Classes, Rows: s.byRow()[:len(clips)]}
	tried := lists.Where(attributes(d.corpus, d.survey, clips), func(attribute audit.Attribute) bool {
		cutsPauses := d.silence != nil
		return !slices.Contains(d.targets, attribute.Name) && (cutsPauses || !attribute.Cut)
	})
	shortcuts, _ = audit.FindShortcuts(byRow, tried, folds)
	if columns := lists.Map(d.plan.Covariates, d.corpus.Key); len(columns) > 0 {
		covariates = audit.WeighCovariates(byRow, columns, folds, s.inner)
	}
	return shortcuts, covariates
}

// labelledFolds leaves the unlabelled clips out of the folds.
func labelledFolds(folds []split.Fold, clips []corpus.Clip) []audit.Fold {
	isLabelled := func(row int) bool { return clips[row].Label != "" }
	return lists.Map(folds, func(fold split.Fold) audit.Fold {
		return audit.Fold{Name: fold.Name, Train: fold.Train, Test: lists.Where(fold.Test, isLabelled)}
	})
}

// Shortcuts warns of those in a corpus, on the default split. It pools the partitions, and holds out the
// file of a clip that has no speaker.
func Shortcuts(c *corpus.Corpus, survey *corpus.Survey) []corpus.Problem {
	var clips []corpus.Clip
	for i, clip := range survey.Clips {
		if clip.Label != "" && survey.Faults[i] == nil {
			clip.Speaker, clip.Partition = cmp.Or(clip.Speaker, clip.Path), corpus.Train
			clips = append(clips, clip)
		}
	}
	classes, s := dataset.TrainedLabels(clips), split.Default(clips)
	s.Numeric = table.Measurements(classes) && dataset.PointDecimals(clips) == nil
	if s.Numeric {
		classes = nil
	}
	folds, err := s.Divide(clips)
	if err != nil || len(classes) > dataset.MaxClasses {
		return nil
	}
	unpredicted := prediction.Table{Classes: classes, Rows: lists.Map(clips, model.Unpredicted)}
	found, like := audit.FindShortcuts(unpredicted, attributes(c, survey, clips), labelledFolds(folds, clips))
	return lists.Map(report.ShortcutWarnings(found, like), func(warning string) corpus.Problem {
		return corpus.Problem{Kind: "shortcut", Message: warning}
	})
}
