package run

import (
	"context"
	"slices"

	"soundbite/acoustic"
	"soundbite/audio"
	"soundbite/corpus"
	"soundbite/internal/judge/audit"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/judge/record"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report"
)

// weigh adds to the run what bears on its headline: chance, shortcuts, covariates and decisions.
func (s *sweep) weigh(dir string, run *record.Run, predictions prediction.Table) error {
	run.AboveChance, run.TestAboveChance = mainAndTest(audit.AboveChance(predictions))
	// The folds of the main score come first, and the test partition's last.
	folds, chosen := scoredFolds(s.folds, s.clips.Clips), s.best(0)
	if run.Headline.Score != nil {
		folds = slices.DeleteFunc(folds, func(fold audit.Fold) bool { return fold.Name == prediction.TestFold })
	}
	byRow := prediction.Table{Classes: s.classes, Rows: s.byRow(0, chosen)}
	isTarget := func(cue audit.Attribute) bool { return slices.Contains(s.targets, cue.Name) }
	run.Shortcuts, _ = audit.FindShortcuts(byRow, slices.DeleteFunc(cues(s.Corpus, s.Survey, s.clips.Clips), isTarget), folds)
	if columns := lists.Map(s.Plan.Covariates, s.Corpus.Key); len(columns) > 0 {
		run.Covariates = audit.WeighCovariates(byRow, columns, folds, func(fold int) map[int]prediction.Row { return s.inner(fold, chosen[fold]) })
	}
	return s.decide(dir, run, predictions)
}

// scoredFolds leaves the unlabelled clips out of the folds.
func scoredFolds(folds []evaluate.Fold, clips []corpus.Clip) []audit.Fold {
	return lists.Map(folds, func(fold evaluate.Fold) audit.Fold {
		test := slices.DeleteFunc(slices.Clone(fold.Test), func(row int) bool { return clips[row].Label == "" })
		return audit.Fold{Name: fold.Name, Train: fold.Train, Test: test}
	})
}

// listener reads the clips that the report plays, each for a minute at most.
func (s *sweep) listener(ctx context.Context) report.Listener {
	const longest = 60
	if s.Plan.NoAudio {
		return nil
	}
	return func(row prediction.Row) []float32 {
		i := slices.IndexFunc(s.clips.Clips, func(clip corpus.Clip) bool {
			return pipeline.Unpredicted(clip).Clip() == row.Clip() && clip.Speaker == row.Speaker
		})
		if i < 0 {
			return nil
		}
		return beginning(ctx, s.clips.Clips[i].Segment, longest)
	}
}

// beginning returns nil if the segment cannot be read, as imported features need no audio.
func beginning(ctx context.Context, segment audio.Segment, seconds float64) []float32 {
	if segment.End == 0 {
		segment.End, _ = audio.Duration(ctx, segment.Path)
	}
	segment.End = min(segment.End, segment.Start+seconds)
	samples, _ := audio.Read(ctx, segment, acoustic.SampleRate)
	return samples
}
