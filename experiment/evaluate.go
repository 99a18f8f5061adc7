package experiment

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"soundbite/corpus"
	"soundbite/internal/checksum"
	"soundbite/internal/evaluate"
	"soundbite/internal/feature"
	"soundbite/internal/lists"
	"soundbite/internal/outdir"
	"soundbite/internal/report"
	"soundbite/results"
)

// Evaluate scores the recipe's systems on held-out speakers, and writes predictions, results and a report to out.
// Systems that an earlier call finished are not run again. A shard does its share and returns no run.
func Evaluate(ctx context.Context, recipe Recipe, out string) (*results.Run, error) {
	started := time.Now()
	s, err := open(ctx, recipe)
	if err != nil {
		return nil, err
	}
	defer s.close()
	p, err := s.planEvaluation(ctx)
	if err != nil {
		return nil, err
	}
	finished := archive(outdir.Work(out, "systems"))
	if s.Shard != "" {
		return nil, s.evaluateShard(ctx, p, finished)
	}
	dir, err := outdir.Open(out, checksum.Of(s.text()), s.Overwrite, results.RunFile, results.PredictionsFile, recipeFile, report.File)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	t, err := s.carryOut(ctx, p, finished)
	if err != nil {
		return nil, err
	}
	if t.recalled > 0 {
		s.log.Note("%d of %d systems were finished already.", t.recalled, len(p.sweeps)*len(t.sweep))
	}
	run, err := t.write(ctx, dir.Stage(), started)
	if err != nil {
		return nil, err
	}
	return run, dir.Publish(results.RunFile)
}

func (s *study) planEvaluation(ctx context.Context) (plan, error) {
	if s.Test != "" {
		s.Split = cmp.Or(s.Split, evaluate.Partition)
	}
	s.Split = cmp.Or(s.Split, evaluate.LOSO)
	split, err := s.prepare(true)
	switch {
	case err != nil:
		return plan{}, err
	case s.Submission != "" && s.Regress:
		return plan{}, usage(errors.New("a submission holds classes, not numbers (leave out --submission)"))
	case s.Submission != "" && !slices.ContainsFunc(s.corpus.Clips, isTest):
		return plan{}, errors.New("a submission holds the test partition, and this run predicts none (pass --split partition, or --test CORPUS)")
	}
	return s.plan(ctx, split.Divide)
}

// evaluateShard extracts the shard's clips. If that completes the cache, it also runs the shard's systems.
func (s *study) evaluateShard(ctx context.Context, p plan, finished archive) error {
	if err := s.extractShard(ctx, p.leaves); err != nil {
		return err
	}
	if filled, err := s.job.Filled(ctx, s.cache, p.leaves); !filled || err != nil {
		return err
	}
	_, err := s.carryOut(ctx, p, finished)
	return err
}

// prepare reads the split and the corpus. Only an evaluation needs speakers, and may keep the test partition.
func (s *study) prepare(evaluation bool) (evaluate.Split, error) {
	split, err := evaluate.ParseSplit(s.Split)
	if err != nil {
		return split, usage(err)
	}
	if err := s.completeClassifiers(); err != nil {
		return split, err
	}
	columns := slices.Clone(s.By)
	if split.Column != "" {
		columns = append(columns, split.Column)
	}
	if evaluation {
		columns = append(columns, "speaker")
	}
	if err := s.loadLabelled(evaluation && (split.Kind == evaluate.Partition || s.Test != ""), columns...); err != nil {
		return split, err
	}
	split.Column, split.InnerFolds, s.By = s.corpus.Key(split.Column), s.InnerFolds, lists.Map(s.By, s.corpus.Key)
	return split, nil
}

// divider makes the folds of some clips.
type divider func([]corpus.Clip) ([]evaluate.Fold, error)

// plan is a study's work, checked as far as it can be before any audio is decoded.
type plan struct {
	divide divider
	// sweeps holds the systems for each seed.
	sweeps [][]system
	leaves []*feature.Leaf
}

func (s *study) plan(ctx context.Context, divide divider) (p plan, err error) {
	// The folds are made again of the clips that prove usable. Faults in them should not wait that long.
	if _, err := s.newTrial(divide, clips{Inputs: feature.Inputs{Clips: s.corpus.Clips}}); err != nil {
		return p, err
	}
	if err := s.completeFeatures(); err != nil {
		return p, err
	}
	planner := s.planner()
	for range max(1, s.Seeds) {
		sweep, err := s.systems(planner)
		if err != nil {
			return p, err
		}
		p.sweeps = append(p.sweeps, sweep)
		planner.Seed++
	}
	p.divide, p.leaves = divide, planner.Leaves
	return p, s.checkLeaks(ctx)
}

// carryOut extracts the features, and runs the systems in the folds.
func (s *study) carryOut(ctx context.Context, p plan, finished archive) (*trial, error) {
	c, err := s.extract(ctx, p.leaves)
	if err != nil {
		return nil, err
	}
	t, err := s.newTrial(p.divide, c)
	if err != nil {
		return nil, err
	}
	return t, t.try(ctx, p.sweeps, finished)
}
