package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/judge/evaluate"
	pipeline "soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// experiment is the work of an evaluation or a training, checked as far as it can be before any audio is
// encoded. Nothing changes it once it is open.
type experiment struct {
	*dataset.Dataset
	// spelled is the plan as it is stored, with every default in it.
	spelled recipe.Plan
	// targets names the columns of all the run's targets.
	targets   []string
	split     evaluate.Split
	splitName string
	divide    splitter
	// systems holds the sweep's for each seed.
	systems [][]pipeline.System
	leaves  []*extract.Leaf
	// augmented is the copies to train on, and stressed the clips under each condition of a stress test.
	augmented *dataset.Degraded
	stressed  []*dataset.Degraded
}

// splitter makes the folds of some clips.
type splitter func(evaluate.Split, []corpus.Clip) ([]evaluate.Fold, error)

// loader reads the corpus of a plan, which must have the given columns.
type loader func(plan recipe.Plan, split evaluate.Split, columns []string) (*corpus.Corpus, error)

// open returns an experiment, which the caller must Close.
func open(ctx context.Context, r recipe.Recipe, divide splitter, load loader) (*experiment, error) {
	plan, err := r.ForTraining()
	if err != nil {
		return nil, err
	}
	e := &experiment{divide: divide}
	if e.split, err = evaluate.ParseSplit(cmp.Or(plan.Split, evaluate.LOSO)); err != nil {
		return nil, recipe.Usage(err)
	}
	columns := slices.DeleteFunc(slices.Concat(plan.By, plan.Covariates, []string{e.split.Column, plan.Unit}), func(name string) bool { return name == "" })
	e.Dataset, err = dataset.Open(ctx, plan, func() (*corpus.Corpus, error) {
		c, err := load(plan, e.split, columns)
		if err == nil {
			cutWindows(ctx, c, plan.Windows)
		}
		return c, err
	})
	if err != nil {
		return nil, err
	}
	if err := e.prepare(ctx); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *experiment) prepare(ctx context.Context) error {
	if err := e.settleSplit(); err != nil {
		return err
	}
	// The folds are made again of the clips that prove usable. Faults in them should not wait that long.
	if _, err := e.newSweep(dataset.Clips{Inputs: feature.Inputs{Clips: e.Corpus.Clips}}); err != nil {
		return err
	}
	if err := checkLeaks(ctx, e.Dataset); err != nil {
		return err
	}
	noise, err := e.OpenNoise(ctx)
	if err != nil {
		return err
	}
	if err := e.mixOverlay(noise); err != nil {
		return err
	}
	if err := e.measureClips(ctx); err != nil {
		return err
	}
	if err := e.compile(); err != nil {
		return err
	}
	return e.planDegraded(noise)
}

// settleSplit gives the plan the split that suits the corpus, unless it names one.
func (e *experiment) settleSplit() (err error) {
	standard, groups := evaluate.DefaultSplit(e.Corpus.Clips), 0
	if e.Plan.Adapt == feature.ByCluster { // which needs several speakers in a fold
		groups = evaluate.FoldsOfSeveral(e.Corpus.Clips)
		standard = fmt.Sprint(evaluate.KFold, ":", groups)
	}
	if e.splitName = cmp.Or(e.Plan.Split, standard); e.Plan.Split == "" {
		e.split, err = evaluate.ParseSplit(standard)
	}
	if e.split.Kind == evaluate.Partition {
		e.split.Folds = groups
	}
	e.split.Column, e.split.InnerFolds, e.split.Numeric = e.Corpus.Key(e.split.Column), e.Plan.InnerFolds, e.Plan.Regress
	return err
}

// compile makes the sweep's systems, and lists the leaves that they need.
func (e *experiment) compile() (err error) {
	if e.spelled, err = e.Spelled(); err != nil {
		return err
	}
	e.spelled.Split = e.splitName
	planner := e.Planner(e.Corpus.Columns)
	for range max(1, e.Plan.Seeds) {
		systems, err := e.Systems(planner)
		if err != nil {
			return err
		}
		e.systems = append(e.systems, systems)
		planner.Seed++
	}
	e.leaves = planner.Leaves
	for _, system := range slices.Concat(e.systems...) {
		e.leaves = lists.AppendNew(e.leaves, system.Leaves()...)
	}
	if len(e.leaves) > 0 && !e.Plan.WholeClips {
		e.leaves = append(e.leaves, pipeline.SilenceLeaf)
	}
	if !e.chooses() {
		e.split.InnerFolds = cmp.Or(e.split.InnerFolds, calibrationFolds)
	}
	return e.Require(lists.Map(e.systems[0], func(system pipeline.System) *feature.Set { return system.Set })...)
}

// calibrationFolds are enough for one temperature, and spare a network most of its inner fits.
const calibrationFolds = 3

// chooses reports whether there are several systems or settings.
func (e *experiment) chooses() bool {
	return len(e.systems[0]) > 1 || len(e.systems[0][0].Classifier.Settings()) > 1
}

// run extracts the features, and runs the systems in the folds.
func (e *experiment) run(ctx context.Context, finished archive) (*sweep, error) {
	clips, err := e.Extract(ctx, e.leaves)
	if err != nil {
		return nil, err
	}
	s, err := e.newSweep(clips)
	if err != nil {
		return nil, err
	}
	if s.copies, err = e.augmented.Extract(ctx); err != nil {
		return nil, err
	}
	if slices.Contains(e.leaves, pipeline.SilenceLeaf) {
		if s.silent, err = pipeline.Silent(clips.Inputs); err != nil {
			return nil, err
		}
	}
	return s, s.fit(ctx, finished)
}
