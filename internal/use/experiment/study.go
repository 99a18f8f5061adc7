package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"soundbite/internal/judge/record"
	"soundbite/internal/judge/score"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/version"
	"soundbite/torch"
)

// purpose tells an evaluation from a training.
type purpose int

const (
	toScore purpose = iota
	toTrain
)

// study has a design for each target. They share the encoders, the cache and a clip length, so the encoder runs once.
type study struct {
	encoders *model.Encoders
	store    dataset.Store
	designs  []design
	started  time.Time
}

// openStudy checks all that can be checked before any audio is encoded. The caller must Close the study.
func openStudy(ctx context.Context, r recipe.Recipe, p purpose) (_ study, err error) {
	s := study{started: time.Now()}
	plan, err := r.ForTraining()
	if err != nil {
		return s, err
	}
	targets, err := targetsOf(plan)
	if err != nil {
		return s, err
	}
	s.encoders, err = model.OpenEncoders(ctx, plan.System, plan.Machine)
	if err != nil {
		return s, err
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	s.store, err = dataset.OpenStore(plan.Machine, s.encoders.Runtime)
	if err != nil {
		return s, err
	}
	for _, target := range targets {
		plan.Target = target
		d, err := newDesign(ctx, plan, p, s.encoders, s.store)
		if err != nil {
			return s, err
		}
		d.targets = lists.Map(targets, d.corpus.Key)
		s.designs = append(s.designs, d)
		plan.ClipLength = d.plan.ClipLength // so that later targets share this one's leaves
	}
	return s, nil
}

// Close frees the encoders, and removes a temporary cache.
func (s study) Close() {
	_ = s.encoders.Close() // only unmaps what was read
	s.store.Close()
}

func targetsOf(plan recipe.Plan) ([]string, error) {
	if !strings.Contains(plan.Target, ",") {
		return []string{plan.Target}, nil
	}
	if _, err := plan.LoadCorpus(); err == nil { // One column has that name.
		return []string{plan.Target}, nil
	}
	targets := lists.AppendNew(nil, lists.Map(strings.Split(plan.Target, ","), strings.TrimSpace)...)
	switch {
	case slices.Contains(targets, ""):
		return nil, recipe.Usage(fmt.Errorf("--target %s has an empty name (list columns, with commas between them)", plan.Target))
	case plan.Submission != "" || plan.Overlay != "":
		return nil, recipe.Usage(errors.New("--submission and --overlay take one --target"))
	}
	return targets, nil
}

// plan repeats the whole study.
func (s study) plan() recipe.Plan {
	plan := s.designs[0].plan
	plan.Target = strings.Join(lists.Map(s.designs, func(d design) string { return d.plan.Target }), ",")
	return plan
}

// asMeasuredIn completes a dry run's plan. What only the audio can show is taken from the run that a folder holds.
func (s study) asMeasuredIn(dir string, asked recipe.Recipe) recipe.Plan {
	plan := s.plan()
	earlier, err := recipe.Load(filepath.Join(dir, recipe.File))
	if err != nil { // There is no run, or none that this one would repeat.
		return plan
	}
	plan.ClipLength = cmp.Or(plan.ClipLength, earlier.ClipLength)
	if s.designs[0].heldOut == score.Recordings { // whose number decides the default split
		plan.Split = cmp.Or(asked.Split, earlier.Split)
	}
	return plan
}

func (s study) provenance(d design, started time.Time) (record.Provenance, error) {
	devices, err := s.encoders.Runtime.Devices()
	if err != nil {
		return record.Provenance{}, err
	}
	libtorch, err := torch.Version()
	return record.Provenance{
		Soundbite: version.Name(), Libtorch: libtorch, Device: torch.DeviceList(devices),
		Corpus: d.plan.AllCorpora()[0], Corpora: d.plan.Corpora,
		Split: d.plan.Split, HeldOut: d.heldOut, Encoders: s.encoders.Checksums(),
		Seconds: time.Since(started).Seconds(), Recipe: d.plan.Text(),
	}, err
}
