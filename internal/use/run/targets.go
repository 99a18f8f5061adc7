package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"soundbite/internal/judge/record"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/prediction"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/disk"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/use/report"
)

// experiments holds one for each target. They share a cache and a clip length, so the encoder runs once.
type experiments []*experiment

// openTargets returns experiments, which the caller must Close.
func openTargets(r recipe.Recipe, open func(recipe.Recipe) (*experiment, error)) (all experiments, err error) {
	targets, err := targetsOf(r)
	if err != nil {
		return nil, err
	}
	for _, r.Target = range targets {
		e, err := open(r)
		if err != nil {
			all.Close()
			return nil, err
		}
		all = append(all, e)
		e.targets, e.Cache, r.ClipLength = lists.Map(targets, e.Corpus.Key), all[0].Cache, all[0].Plan.ClipLength
	}
	return all, nil
}

func targetsOf(r recipe.Recipe) ([]string, error) {
	if !strings.Contains(r.Target, ",") {
		return []string{r.Target}, nil
	}
	if _, err := r.LoadCorpus(); err == nil { // One column has that name.
		return []string{r.Target}, nil
	}
	targets := lists.AppendNew(nil, lists.Map(strings.Split(r.Target, ","), strings.TrimSpace)...)
	switch {
	case slices.Contains(targets, ""):
		return nil, recipe.Usage(fmt.Errorf("--target %s has an empty name (list columns, with commas between them)", r.Target))
	case r.Submission != "" || r.Overlay != "":
		return nil, recipe.Usage(errors.New("--submission and --overlay take one --target"))
	}
	return targets, nil
}

func (all experiments) Close() {
	for _, e := range all {
		e.Close()
	}
}

// recipe repeats them all.
func (all experiments) recipe() string {
	spelled := all[0].spelled
	spelled.Target = strings.Join(lists.Map(all, func(e *experiment) string { return e.Plan.Target }), ",")
	return spelled.Text()
}

// evaluate writes a single target's run into dir, or those of several into folders under a summary.
func (all experiments) evaluate(ctx context.Context, finished archive, dir string, started time.Time) (*record.Run, error) {
	if len(all) == 1 {
		run, _, err := all[0].evaluate(ctx, finished, dir, started)
		return run, err
	}
	summary, folders := &record.Run{Version: record.Version}, pipeline.Names{}
	var each []prediction.Table
	for i, e := range all {
		e.Log.Note("Target %s:", e.targets[i])
		folder := filepath.Join(record.TargetsDir, folders.Add(e.targets[i]))
		run, predictions, err := e.evaluate(ctx, finished, filepath.Join(dir, folder), time.Now())
		if err != nil {
			return nil, fmt.Errorf("target %s: %w", e.targets[i], err)
		}
		run.Target, run.Folder = e.targets[i], folder
		summary.Targets, each = append(summary.Targets, run), append(each, predictions)
	}
	first := summary.Targets[0]
	summary.Adapted, summary.MappedScale, summary.Made = first.Adapted, first.MappedScale, first.Made
	summary.Made.Recipe, summary.Made.Seconds = all.recipe(), time.Since(started).Seconds()
	return summary, errors.Join(
		disk.Write(filepath.Join(dir, record.PredictionsFile), prediction.JoinTargets(all[0].targets, each).WriteCSV),
		os.WriteFile(filepath.Join(dir, recipe.File), []byte(summary.Made.Recipe), 0o666),
		report.Write(dir, *summary, prediction.Table{}, nil, nil),
		summary.Write(dir))
}

// train returns the first target's model, which holds the others'.
func (all experiments) train(ctx context.Context) (*pipeline.Model, error) {
	var models []*pipeline.Model
	var encoders []string
	for _, e := range all {
		m, err := e.train(ctx)
		if err != nil || len(all) == 1 {
			return m, err
		}
		models, encoders = append(models, m), lists.AppendNew(encoders, m.Recipe.Encoder...)
	}
	for i, m := range models {
		m.Target, m.Recipe.Encoder = all[0].targets[i], encoders
	}
	models[0].Others = models[1:]
	return models[0], nil
}
