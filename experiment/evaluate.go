package experiment

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"soundbite/evaluate"
	"soundbite/feature"
	"soundbite/internal/checksum"
	"soundbite/internal/outdir"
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
	if s.Test != "" {
		s.Split = cmp.Or(s.Split, evaluate.Partition)
	}
	split, err := s.split()
	if err != nil {
		return nil, err
	}
	sweeps, leaves, err := s.plan(ctx, split, split.Kind == evaluate.Partition || s.Test != "", "speaker")
	if err != nil {
		return nil, err
	}
	if _, err := s.divide(split, clips{Inputs: feature.Inputs{Clips: s.corpus.Clips}}); err != nil {
		return nil, err
	}
	saved := outdir.Work(out, "systems")
	if s.Shard != "" {
		return nil, s.evaluateShard(ctx, split, sweeps, leaves, saved)
	}
	dir, err := outdir.Open(out, checksum.Of(s.text()), s.Overwrite, results.RunFile, results.PredictionsFile, recipeFile, "report.html")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	trial, err := s.tryAll(ctx, split, sweeps, leaves, saved)
	if err != nil {
		return nil, err
	}
	run, err := trial.write(ctx, dir.Stage(), started)
	if err != nil {
		return nil, err
	}
	return run, dir.Publish(results.RunFile)
}

func (s *study) split() (evaluate.Split, error) {
	s.Split = cmp.Or(s.Split, evaluate.LOSO)
	split, err := evaluate.ParseSplit(s.Split)
	split.InnerFolds = s.InnerFolds
	return split, usage(err)
}

// plan reads the corpus, and compiles the systems for each seed.
func (s *study) plan(ctx context.Context, split evaluate.Split, keepTest bool, columns ...string) (sweeps [][]system, leaves []*feature.Leaf, err error) {
	if err := s.completeClassifiers(); err != nil {
		return nil, nil, err
	}
	for _, column := range append(slices.Clone(s.By), split.Column) {
		if column != "" {
			columns = append(columns, strings.ToLower(column))
		}
	}
	if err := s.loadLabelled(keepTest, columns...); err != nil {
		return nil, nil, err
	}
	if err := s.completeFeatures(); err != nil {
		return nil, nil, err
	}
	planner := s.planner()
	for range max(1, s.Seeds) {
		sweep, err := s.systems(planner)
		if err != nil {
			return nil, nil, err
		}
		sweeps = append(sweeps, sweep)
		planner.Seed++
	}
	return sweeps, planner.Leaves, s.checkLeaks(ctx)
}

func (s *study) tryAll(ctx context.Context, split evaluate.Split, sweeps [][]system, leaves []*feature.Leaf, saved string) (*trial, error) {
	c, err := s.extract(ctx, leaves)
	if err != nil {
		return nil, err
	}
	t, err := s.divide(split, c)
	if err != nil {
		return nil, err
	}
	return t, t.try(ctx, sweeps, saved)
}

// evaluateShard extracts the shard's clips. If that completes the cache, it also runs the shard's systems.
func (s *study) evaluateShard(ctx context.Context, split evaluate.Split, sweeps [][]system, leaves []*feature.Leaf, saved string) error {
	if err := s.extractShard(ctx, leaves); err != nil {
		return err
	}
	if filled, err := s.job.Filled(ctx, s.cache, leaves); !filled || err != nil {
		return err
	}
	_, err := s.tryAll(ctx, split, sweeps, leaves, saved)
	return err
}
