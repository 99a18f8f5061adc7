package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"soundbite/corpus"
	"soundbite/internal/judge/evaluate"
	"soundbite/internal/judge/record"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/outdir"
	"soundbite/internal/use/report"
)

// Evaluate scores the recipe's systems on held-out speakers, and writes predictions, results and a report to out.
// Systems that an earlier call finished are not run again. A shard or a dry run returns no run.
func Evaluate(ctx context.Context, r recipe.Recipe, out string) (*record.Run, error) {
	started := time.Now()
	all, err := openTargets(r, func(r recipe.Recipe) (*experiment, error) { return openEvaluation(ctx, r) })
	if err != nil {
		return nil, err
	}
	defer all.Close()
	finished := archive(outdir.Work(out, "systems"))
	if r.Shard != "" && !r.DryRun {
		return nil, errors.Join(lists.Map(all, func(e *experiment) error { return e.runShard(ctx, finished) })...)
	}
	dir, err := outdir.Open(out, checksum.Of(all.recipe()), r.Overwrite, record.RunFile, record.PredictionsFile, recipe.File, report.File)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if r.DryRun {
		return nil, nil
	}
	run, err := all.evaluate(ctx, finished, dir.Stage(), started)
	if err != nil {
		return nil, err
	}
	return run, dir.Publish(record.RunFile)
}

// evaluate runs the experiment, writes it to dir, and returns the headline's predictions too.
func (e *experiment) evaluate(ctx context.Context, finished archive, dir string, started time.Time) (*record.Run, prediction.Table, error) {
	s, err := e.run(ctx, finished)
	if err != nil {
		return nil, prediction.Table{}, err
	}
	if s.recalled > 0 {
		e.Log.Note("%d of %d systems were finished already.", s.recalled, len(e.systems)*len(e.systems[0]))
	}
	run, err := s.write(ctx, dir, started)
	return run, s.predictions(0, s.best(0)), err
}

func openEvaluation(ctx context.Context, r recipe.Recipe) (*experiment, error) {
	if r.Test != "" {
		r.Split = cmp.Or(r.Split, evaluate.Partition)
	}
	return open(ctx, r, evaluate.Split.Divide, func(plan recipe.Plan, split evaluate.Split, columns []string) (*corpus.Corpus, error) {
		c, err := loadLabelled(plan, split.Kind == evaluate.Partition || plan.Test != "", append(columns, "speaker")...)
		switch {
		case err != nil || plan.Submission == "":
			return c, err
		case plan.Regress:
			return nil, recipe.Usage(errors.New("a submission holds classes, not numbers (leave out --submission)"))
		case !slices.ContainsFunc(c.Clips, isTest):
			return nil, errors.New("a submission holds the test partition, and this run predicts none (pass --split partition, or --test CORPUS)")
		}
		return c, nil
	})
}

// runShard extracts the shard's clips. If that completes the cache, it also runs the shard's systems.
func (e *experiment) runShard(ctx context.Context, finished archive) error {
	if err := e.ExtractShard(ctx, e.leaves); err != nil {
		return err
	}
	complete := true
	for _, degraded := range slices.Concat([]*dataset.Degraded{e.augmented}, e.stressed) {
		filled, err := degraded.ExtractShard(ctx)
		if err != nil {
			return err
		}
		complete = complete && filled
	}
	if filled, err := e.Job.Filled(ctx, e.Cache, e.leaves); !filled || !complete || err != nil {
		return err
	}
	_, err := e.run(ctx, finished)
	return err
}
