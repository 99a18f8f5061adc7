package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/internal/evaluate"
	"soundbite/internal/feature"
	"soundbite/internal/transform"
	"soundbite/internal/wording"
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
		wording.Remarked(m.recipe.Classifier[0], m.Setting), wording.OneLine(task))
}

// Train fits one model on all labelled clips outside the test partition. Among several systems or
// settings it chooses as an evaluation does for the test partition.
func Train(ctx context.Context, recipe Recipe) (*Model, error) {
	recipe.Test, recipe.Shard, recipe.Seeds, recipe.By = "", "", 0, nil
	recipe.Split = cmp.Or(recipe.Split, evaluate.Partition)
	s, err := open(ctx, recipe)
	if err != nil {
		return nil, err
	}
	defer s.close()
	split, err := s.prepare(false)
	if err != nil {
		return nil, err
	}
	// Only adaptation to known speakers has a use for unlabelled clips.
	s.corpus.Clips = slices.DeleteFunc(s.corpus.Clips, func(clip corpus.Clip) bool {
		return clip.Label == "" && (s.Adapt != feature.BySpeaker || clip.Speaker == "")
	})
	p, err := s.plan(ctx, func(clips []corpus.Clip) ([]evaluate.Fold, error) { return []evaluate.Fold{split.Whole(clips)}, nil })
	if err != nil {
		return nil, err
	}
	scratch, err := s.scratch()
	if err != nil {
		return nil, err
	}
	t, err := s.carryOut(ctx, p, archive(scratch))
	if err != nil {
		return nil, err
	}
	return t.fitBest(ctx)
}

func (t *trial) fitBest(ctx context.Context) (*Model, error) {
	best := t.best(0)[0]
	system, setting := t.sweep[best], t.results[0][best][0].Setting
	fitted, err := t.learner(system, 0).fitOne(ctx, t.folds[0].Train)
	if err != nil {
		return nil, err
	}
	m := &Model{
		Classes: t.classes, Setting: system.classifier.Settings()[setting], recipe: t.ofModel(),
		checksums: t.checksums(system.set), state: fitted.state, columns: fitted.columns,
	}
	for _, settings := range fitted.models {
		m.members = append(m.members, settings[setting])
	}
	m.recipe.Grid = Grid{Features: []string{system.set.Name}, Pool: []string{system.pool}, Classifier: []string{system.spec}}
	m.recipe.Encoder = nil
	for _, source := range t.sources.Opened() {
		if _, used := m.checksums[source.Name]; used {
			m.recipe.Encoder = append(m.recipe.Encoder, encoderSpec(source.Name, source.Location))
		}
	}
	return m, nil
}

// ofModel returns the part of a recipe that prediction needs.
func (r Recipe) ofModel() Recipe {
	return Recipe{
		Encoder: r.Encoder, Grid: r.Grid, KeepPadding: r.KeepPadding, Precision: r.Precision,
		Adapt: r.Adapt, Regress: r.Regress, Decoding: r.Decoding, Seed: r.Seed,
	}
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
