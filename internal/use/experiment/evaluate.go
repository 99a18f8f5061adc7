package experiment

import (
	"cmp"
	"context"
	"time"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/split"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/outdir"
	"soundbite/internal/use/report"
)

// Evaluate scores the recipe's systems on held-out speakers, and writes predictions, results and a report to out.
// Systems that an earlier call finished are not run again. A shard or a dry run returns no run.
func Evaluate(ctx context.Context, r recipe.Recipe, out string) (*record.Run, error) {
	if r.Test != "" {
		r.Split = cmp.Or(r.Split, split.Partition)
	}
	s, err := openStudy(ctx, r, toScore)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	finished := archive(outdir.Work(out, "systems"))
	if r.Shard != "" && !r.DryRun {
		return nil, s.runShard(ctx, finished)
	}

	dir, err := outdir.Open(out, checksum.Of(s.recipe()), r.Overwrite, record.RunFile, record.PredictionsFile, recipe.File, report.File)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if r.DryRun {
		return nil, nil
	}
	run, err := s.eachTarget(dir.Stage(), func(d design, dir string, started time.Time) (verdict, error) {
		return s.evaluate(ctx, d, finished, dir, started)
	})
	if err != nil {
		return nil, err
	}
	return run, dir.Publish(record.RunFile)
}

// evaluate runs one target's design, and writes it to dir.
func (s study) evaluate(ctx context.Context, d design, finished archive, dir string, started time.Time) (verdict, error) {
	swept, err := runDesign(ctx, d, s.store, finished, recipe.Share{})
	if err != nil {
		return verdict{}, err
	}
	v, err := judge(ctx, d, swept)
	if err != nil {
		return verdict{}, err
	}
	v.run.Made, err = s.provenance(d, started)
	if err != nil {
		return verdict{}, err
	}
	return v, v.write(ctx, dir, d, swept.task.features.Items.Recorded())
}

// runDesign extracts a design's features, divides its clips into folds, and runs a share of its systems in them.
func runDesign(ctx context.Context, d design, store dataset.Store, finished archive, share recipe.Share) (sweep, error) {
	features, err := store.Extract(ctx, d.items, d.leaves, d.plan.SkipBad)
	if err != nil {
		return sweep{}, err
	}
	t, err := newTask(d, features)
	if err != nil {
		return sweep{}, err
	}
	results, err := crossValidate(ctx, t, d.systems, store, finished, share)
	return sweep{t, d.systems, results}, err
}

// runShard extracts the shard's items. If that completes the cache, it also runs the shard's systems.
func (s study) runShard(ctx context.Context, finished archive) error {
	for _, d := range s.designs {
		share := d.plan.Share()
		complete, err := s.store.ExtractShare(ctx, d.items, d.leaves, share)
		if err == nil && complete {
			_, err = runDesign(ctx, d, s.store, finished, share)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
