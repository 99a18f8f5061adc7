package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"soundbite/classify"
	"soundbite/corpus"
	"soundbite/internal/feature"
	"soundbite/internal/lists"
	"soundbite/results"
)

// Use says how to apply a model.
type Use struct {
	// Of Recipe, only these count: Where, Group, SkipBad, Precision, Machine, and Encoder and LM for files that have moved.
	Recipe
	// Tables replace, in order, those of a model trained on file(PATH).
	Tables []string
	// Window, if set, cuts each clip into a timeline of windows.
	Window time.Duration
}

// Predict applies the model to audio files, folders and corpora.
func (m *Model) Predict(ctx context.Context, inputs []string, use Use) (predictions results.Predictions, err error) {
	recipe, err := m.recipeFor(use)
	if err != nil {
		return predictions, err
	}
	s, err := open(ctx, recipe)
	if err != nil {
		return predictions, err
	}
	defer s.close()
	if err := s.adopt(corpus.Gather(inputs, s.corpusOptions())); err != nil {
		return predictions, err
	}
	if use.Window != 0 {
		if s.corpus.Clips, err = windows(ctx, s.corpus.Clips, use.Window); err != nil {
			return predictions, err
		}
	}
	set, err := m.compile(s)
	if err != nil {
		return predictions, err
	}
	c, err := s.extract(ctx, set.Leaves)
	if err != nil {
		return predictions, err
	}
	outcomes, err := m.apply(ctx, set, c)
	if err != nil {
		return predictions, err
	}
	predictions.Classes = m.Classes
	for i, outcome := range outcomes {
		predictions.Rows = append(predictions.Rows, prediction(c.Clips[c.listed[i]], m.Classes, outcome))
	}
	if m.recipe.Adapt != "" {
		s.log.Note("These predictions are speaker-adapted: each depends on the speaker's other clips.")
	}
	return predictions, nil
}

func (m *Model) recipeFor(use Use) (Recipe, error) {
	r := m.recipe
	r.Where, r.Group, r.SkipBad, r.Submission, r.Machine = use.Where, use.Group, use.SkipBad, use.Submission, use.Machine
	r.LM, r.Precision = cmp.Or(use.LM, r.LM), cmp.Or(use.Precision, r.Precision)
	var tablesErr, encodersErr error
	r.Features, tablesErr = replaceTables(r.Features, use.Tables)
	r.Encoder, encodersErr = replaceEncoders(r.Encoder, use.Encoder)
	return r, usage(errors.Join(tablesErr, encodersErr))
}

func replaceTables(features, tables []string) ([]string, error) {
	if len(tables) == 0 {
		return features, nil
	}
	var own []string
	features = withTables(features, func(path string) string {
		own = lists.AppendNew(own, path)
		return tables[slices.Index(own, path)%len(tables)]
	})
	if len(own) != len(tables) {
		return nil, fmt.Errorf("give one --table for each of the model's, which are %q", own)
	}
	return features, nil
}

func replaceEncoders(specs, moved []string) ([]string, error) {
	specs = slices.Clone(specs)
	for _, replacement := range moved {
		name, location := feature.SplitEncoder(replacement)
		i := slices.IndexFunc(specs, func(spec string) bool {
			own, _ := feature.SplitEncoder(spec)
			return own == name || (name == "" && len(specs) == 1)
		})
		if i < 0 {
			return nil, fmt.Errorf("--encoder %s replaces none of the model's encoders, which are %q", replacement, specs)
		}
		name, _ = feature.SplitEncoder(specs[i])
		specs[i] = encoderSpec(name, location)
	}
	return specs, nil
}

// compile rebuilds the model's features, and refuses weights other than those that it was trained on.
func (m *Model) compile(s *study) (*feature.Set, error) {
	planner := s.planner()
	planner.Stored = m.state
	systems, err := s.systems(planner)
	if err != nil {
		//nolint:errorlint // not wrapped: a fault in the model's recipe is none of the user's usage
		return nil, fmt.Errorf("%v (if the model's encoder or table has moved, pass --encoder or --table)", err)
	}
	if len(systems) != 1 || systems[0].set.Members() != len(m.members) {
		return nil, errors.New("the model's features do not match its classifiers (train it again)")
	}
	sums := s.checksums(systems[0].set)
	for _, source := range s.sources.Opened() {
		if sums[source.Name] != m.checksums[source.Name] {
			return nil, fmt.Errorf("%s has checksum %s, and the model was trained on weights with checksum %s (pass those with --encoder)",
				source.Location, sums[source.Name], m.checksums[source.Name])
		}
	}
	if sums[lmKey] != m.checksums[lmKey] {
		return nil, fmt.Errorf("%s is not the language model that the model was trained with (pass that with --lm)", s.LM)
	}
	return systems[0].set, nil
}

// apply returns the outcomes in the manifest's order. It works in that of the clips' keys, as an evaluation does.
func (m *Model) apply(ctx context.Context, set *feature.Set, c clips) ([]classify.Outcome, error) {
	fitted := trained{runtime: c.Runtime, state: m.state, columns: m.columns}
	fitted.features = fitted.applying(set, c.Inputs)
	for _, model := range m.members {
		fitted.models = append(fitted.models, []*classify.Model{model})
	}
	outcomes, err := fitted.Predict(ctx, lists.UpTo(len(c.Clips)))
	if err != nil {
		return nil, err
	}
	return lists.Pick(outcomes[0], c.listed), nil
}
