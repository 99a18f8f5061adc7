package run

import (
	"context"
	"errors"
	"fmt"

	"soundbite/internal/judge/evaluate"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/prediction"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/progress"
	"soundbite/internal/plumbing/version"
)

// sweep is an experiment's usable clips in folds, and what each system made of them.
type sweep struct {
	*experiment
	clips  dataset.Clips
	copies pipeline.Copies
	// silent marks the clips that have no signal, unless clips are taken whole.
	silent  []bool
	task    evaluate.Task
	classes []string
	folds   []evaluate.Fold
	rule    prediction.Rule

	// results are by seed, system and fold.
	results [][][]evaluate.Result
	// recalled counts the results that an earlier run had finished.
	recalled int
}

func (e *experiment) newSweep(clips dataset.Clips) (s *sweep, err error) {
	s = &sweep{experiment: e, clips: clips}
	if s.task, s.classes, err = newTask(e.Dataset, clips.Clips); err != nil {
		return nil, err
	}
	if s.rule, err = s.newRule(); err != nil {
		return nil, err
	}
	if s.folds, err = e.divide(e.split, clips.Clips); err != nil {
		return nil, err
	}
	if e.Plan.Adapt == feature.ByCluster && evaluate.OneSpeakerEach(s.folds, clips.Clips) {
		return nil, errors.New("--adapt cluster would be flattered: each fold holds out one speaker, which leaves no voices to tell apart " +
			"(pass --split kfold:N with several speakers in a fold, or --adapt speaker)")
	}
	return s, s.task.Check(s.folds)
}

func (s *sweep) learner(seed, system int) pipeline.Learner {
	return pipeline.Learner{
		System: s.systems[seed][system], Inputs: s.clips.Inputs, Copies: s.copies, Task: s.task, Seed: s.Plan.Seed + seed, Cache: s.Cache, Log: s.Log,
	}
}

// needsSignal reports whether a system's model of a fold leaves silence unanswered.
func (s *sweep) needsSignal(system, fold int) bool {
	return s.silent != nil && len(s.systems[0][system].Set.Leaves) > 0 && !pipeline.TeachSilence(s.silent, s.task, s.folds[fold].Train)
}

// fit runs every system in every fold, for each seed. Systems that are in the archive are not run again.
func (s *sweep) fit(ctx context.Context, finished archive) error {
	if err := s.checkChoice(); err != nil {
		return err
	}
	data, count := s.identity(), len(s.systems[0])
	bar := s.Log.Start("Fitting folds", len(s.systems)*count*len(s.folds))
	defer bar.Close()
	s.results = make([][][]evaluate.Result, len(s.systems))
	for seed := range s.systems {
		for system := range count {
			if !s.Plan.Share.Owns(seed*count + system) {
				bar.Add(len(s.folds))
				continue
			}
			folds, err := s.fitSystem(ctx, s.learner(seed, system), finished, data, bar)
			if err != nil {
				return err
			}
			s.results[seed] = append(s.results[seed], folds)
		}
	}
	return nil
}

func (s *sweep) fitSystem(ctx context.Context, l pipeline.Learner, finished archive, data string, bar *progress.Bar) ([]evaluate.Result, error) {
	// A threshold and covariates are fitted on inner folds, as the choice among systems is made.
	rivals := len(s.systems[0]) > 1 || s.rule.Positive != "" || len(s.Plan.Covariates) > 0
	key := checksum.Of(data, rivals, l.Set.Key, l.Call.String(), l.Settings())
	if folds, found := finished.recall(key); found {
		s.recalled++
		bar.Add(len(folds))
		return folds, nil
	}
	folds, err := l.Run(ctx, s.folds, rivals, bar.AddParts)
	if err != nil {
		return nil, err
	}
	return folds, finished.keep(key, folds)
}

// checkChoice finds out whether every fold has the speakers to choose on.
func (s *sweep) checkChoice() error {
	if !s.chooses() {
		return nil
	}
	for _, fold := range s.folds {
		switch {
		case len(fold.Inner()) > 0:
		case len(s.systems[0]) > 1:
			return fmt.Errorf("choosing among systems needs two training speakers or more, and fold %s has one (run each system by itself)", fold.Name)
		default:
			s.Note("Without two training speakers there is nothing to choose settings on, so the middle one is taken.")
		}
	}
	return nil
}

// identity covers all that a system's results depend on, beside the system.
func (s *sweep) identity() string {
	parts := []any{version.Digest(), s.clips.Keys, s.copies.Keys, s.task.Targets, s.task.Classes, s.task.Calibrate, s.spelled.Split, s.split.InnerFolds}
	for _, clip := range s.clips.Clips {
		parts = append(parts, clip.File, clip.Speaker, clip.Label, clip.Partition, clip.Text)
	}
	for _, fold := range s.folds {
		parts = append(parts, fold.Test)
	}
	return checksum.Of(parts...)
}
