package experiment

import (
	"context"
	"fmt"

	"soundbite/internal/checksum"
	"soundbite/internal/evaluate"
)

// trial is a study's clips in folds, and what each system made of them.
type trial struct {
	*study
	clips   clips
	task    evaluate.Task
	classes []string
	folds   []evaluate.Fold

	sweep []system
	// results are by seed, system and fold.
	results [][][]evaluate.Result
	// recalled counts the results that an earlier run had finished.
	recalled int
}

func (s *study) newTrial(divide divider, c clips) (t *trial, err error) {
	t = &trial{study: s, clips: c}
	if t.task, t.classes, err = s.task(c.Clips); err != nil {
		return nil, err
	}
	if t.folds, err = divide(c.Clips); err != nil {
		return nil, err
	}
	return t, t.task.Check(t.folds)
}

func (t *trial) learner(system system, seed int) learner {
	return learner{system, t.clips, t.task, t.Seed + seed}
}

// try runs every system in every fold, for each seed. Systems that are in the archive are not run again.
func (t *trial) try(ctx context.Context, sweeps [][]system, finished archive) error {
	t.sweep, t.results = sweeps[0], make([][][]evaluate.Result, len(sweeps))
	if err := t.checkChoice(); err != nil {
		return err
	}
	data := t.identity()
	bar := t.log.Start("Fitting folds", len(sweeps)*len(t.sweep)*len(t.folds))
	defer bar.Close()
	for seed, sweep := range sweeps {
		for i, system := range sweep {
			if !t.shard.owns(seed*len(sweep) + i) {
				bar.Add(len(t.folds))
				continue
			}
			folds, err := t.tryOne(ctx, t.learner(system, seed), finished, data, bar.Add)
			if err != nil {
				return err
			}
			t.results[seed] = append(t.results[seed], folds)
		}
	}
	return nil
}

func (t *trial) tryOne(ctx context.Context, l learner, finished archive, data string, progress func(folds int)) ([]evaluate.Result, error) {
	rivals := len(t.sweep) > 1
	key := checksum.Of(Version(), data, rivals, l.set.Key, l.spec, l.Settings())
	if folds, found := finished.recall(key); found {
		t.recalled++
		progress(len(folds))
		return folds, nil
	}
	folds, err := t.task.Run(ctx, l, t.folds, rivals, progress)
	if err != nil {
		return nil, err
	}
	return folds, finished.keep(key, folds)
}

// checkChoice finds out whether every fold has the speakers to choose on.
func (t *trial) checkChoice() error {
	if len(t.sweep) == 1 && len(t.sweep[0].classifier.Settings()) == 1 {
		return nil
	}
	for _, fold := range t.folds {
		switch {
		case len(fold.Inner()) > 0:
		case len(t.sweep) > 1:
			return fmt.Errorf("choosing among systems needs two training speakers or more, and fold %s has one (run each system by itself)", fold.Name)
		default:
			t.note("Without two training speakers there is nothing to choose settings on, so the middle one is taken.")
		}
	}
	return nil
}

// identity covers all that a system's results depend on, beside the system.
func (t *trial) identity() string {
	parts := []any{t.clips.keys, t.task.Targets, t.task.Classes, t.Split, t.InnerFolds}
	for _, clip := range t.clips.Clips {
		parts = append(parts, clip.File, clip.Speaker, clip.Label, clip.Partition, clip.Text)
	}
	for _, fold := range t.folds {
		parts = append(parts, fold.Test)
	}
	return checksum.Of(parts...)
}
