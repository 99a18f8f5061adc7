package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/split"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/filename"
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

	plan := s.plan()
	if r.DryRun {
		plan = s.asMeasuredIn(out, r)
	}
	dir, err := outdir.Open(out, checksum.Of(plan.Text()), r.Overwrite, record.RunFile, record.PredictionsFile, recipe.File, report.File)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if r.DryRun {
		return nil, nil
	}
	run, err := s.evaluateTargets(ctx, finished, dir.Stage())
	if err != nil {
		return nil, err
	}
	return run, dir.Publish(record.RunFile)
}

// evaluateTargets writes a single target's run into dir, or those of several into folders under a summary.
func (s study) evaluateTargets(ctx context.Context, finished archive, dir string) (*record.Run, error) {
	if len(s.designs) == 1 {
		v, err := s.evaluate(ctx, s.designs[0], finished, dir, s.started)
		return v.run, err
	}
	summary, folders, targets := &record.Run{Version: record.Version}, filename.Names{}, s.designs[0].targets
	var each []prediction.Table
	for i, d := range s.designs {
		s.store.Log.Note("Target %s:", targets[i])
		folder := filepath.Join(record.TargetsDir, folders.Add(targets[i]))
		v, err := s.evaluate(ctx, d, finished, filepath.Join(dir, folder), time.Now())
		if err != nil {
			return nil, fmt.Errorf("target %s: %w", targets[i], err)
		}
		v.run.Target, v.run.Folder = targets[i], folder
		summary.Targets, each = append(summary.Targets, v.run), append(each, v.headline)
	}
	first := summary.Targets[0]
	summary.Adapted, summary.MappedScale, summary.Made = first.Adapted, first.MappedScale, first.Made
	summary.Made.Recipe, summary.Made.Seconds = s.plan().Text(), time.Since(s.started).Seconds()
	return summary, errors.Join(
		disk.Write(filepath.Join(dir, record.PredictionsFile), prediction.JoinTargets(targets, each).WriteCSV),
		writeRun(dir, summary, prediction.Table{}, nil, nil))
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
