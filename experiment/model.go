package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/evaluate"
	"soundbite/feature"
	"soundbite/results"
	"soundbite/transform"
)

// Model is a trained system. It holds everything but the encoders' weights, which it names and checks.
type Model struct {
	// Classes is nil for a regression.
	Classes []string
	// Setting is what the inner folds chose, if there was a choice.
	Setting string

	recipe Recipe
	// checksums identifies each encoder by its name, and the language model by lmKey.
	checksums map[string]string
	columns   string
	state     transform.State
	members   []*classify.Model
}

const lmKey = "(language model)"

func (m *Model) String() string {
	task := fmt.Sprintf("%d classes (%s)", len(m.Classes), strings.Join(m.Classes, ", "))
	if m.Classes == nil {
		task = "a number"
	}
	return fmt.Sprintf("%s, pooled by %s, into %s, for %s", m.recipe.Features[0], m.recipe.Pool[0],
		results.Remarked(m.recipe.Classifier[0], m.Setting), results.OneLine(task))
}

// Train fits one model on all labelled clips outside the test partition. Among several systems or
// settings it chooses as an evaluation does for the test partition.
func Train(ctx context.Context, recipe Recipe) (*Model, error) {
	recipe.Test, recipe.Shard, recipe.Seeds = "", "", 0
	s, err := open(ctx, recipe)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if s.Split == "" {
		s.Split = evaluate.Partition
	}
	split, err := s.split()
	if err != nil {
		return nil, err
	}
	sweeps, leaves, err := s.plan(ctx, split, false)
	if err != nil {
		return nil, err
	}
	t := &trial{study: s}
	if t.clips, err = s.extract(ctx, leaves); err != nil {
		return nil, err
	}
	if t.task, t.classes, err = s.task(t.clips.Clips); err != nil {
		return nil, err
	}
	t.folds = []evaluate.Fold{split.Whole(t.clips.Clips)}
	scratch, err := s.scratch()
	if err == nil {
		err = t.try(ctx, sweeps, scratch)
	}
	if err != nil {
		return nil, err
	}
	return t.fitBest(ctx)
}

func (t *trial) fitBest(ctx context.Context) (*Model, error) {
	best := evaluate.Best(t.results[0])[0]
	system, setting := t.sweep[best], t.results[0][best][0].Setting
	m := &Model{
		Classes: t.classes, Setting: system.classifier.Settings()[setting], checksums: t.checksums(system.set),
		recipe: Recipe{
			Grid:        Grid{[]string{system.set.Name}, []string{system.pool}, []string{system.spec}},
			KeepPadding: t.KeepPadding, Precision: t.Precision, Adapt: t.Adapt, Regress: t.Regress, Decoding: t.Decoding, Seed: t.Seed,
		},
	}
	for _, source := range t.sources.Opened() {
		if _, used := m.checksums[source.Name]; used {
			m.recipe.Encoder = append(m.recipe.Encoder, encoderSpec(source.Name, source.Location))
		}
	}
	return m, t.learner(system, 0).Learn(ctx, [][]int{t.folds[0].Train}, func(_ int, fitted evaluate.Trained) error {
		m.state, m.columns = fitted.(trained).state, fitted.(trained).columns
		for _, settings := range fitted.(trained).models {
			m.members = append(m.members, settings[setting])
		}
		return nil
	})
}

func (s *study) checksums(set *feature.Set) map[string]string {
	sums := map[string]string{}
	for _, leaf := range set.Leaves {
		if slices.Contains(s.sources.Opened(), leaf.Source) {
			sums[leaf.Source.Name] = leaf.Source.Info.Checksum
		}
	}
	if s.decoding.LM != nil {
		sums[lmKey] = s.decoding.LM.Checksum
	}
	return sums
}
