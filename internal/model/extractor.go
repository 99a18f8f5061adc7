package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
)

// Extractor computes feature sets that learn nothing. It is safe for concurrent use.
type Extractor struct {
	Encoders *Encoders
	// System has its features spelled out.
	System recipe.System
	Sets   []*feature.Set
	// Leaves are those of all the sets, and Notes say what the sets leave out.
	Leaves []*extract.Leaf
	Notes  []string
}

// OpenExtractor compiles a system's features, for a corpus with the given columns. The caller must Close it.
func OpenExtractor(ctx context.Context, system recipe.System, machine recipe.Machine, columns []string) (*Extractor, error) {
	encoders, err := OpenEncoders(ctx, system, machine)
	if err != nil {
		return nil, err
	}
	e, err := newExtractor(encoders, system, columns)
	if err != nil {
		return nil, errors.Join(err, encoders.Close())
	}
	return e, nil
}

// OpenExtractorForSamples is OpenExtractor for features that need nothing of a clip but its samples.
func OpenExtractorForSamples(ctx context.Context, plan recipe.Plan) (*Extractor, error) {
	e, err := OpenExtractor(ctx, plan.System, plan.Machine, nil)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(lists.Map(e.Sets, (*feature.Set).FromSamples)...); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func newExtractor(encoders *Encoders, system recipe.System, columns []string) (*Extractor, error) {
	system, err := encoders.WithDefaultFeatures(system)
	if err != nil {
		return nil, err
	}
	planner := encoders.Planner(system, columns)
	pooled, err := featureSets(planner, system.Grid)
	if err != nil {
		return nil, err
	}
	e := &Extractor{Encoders: encoders, System: system, Leaves: planner.Leaves, Notes: planner.Notes}
	for _, each := range pooled {
		if each.Set.Learns || each.Set.Members() > 1 {
			return nil, recipe.Usage(fmt.Errorf("%s is fitted on training speakers, so only evaluate, run and train take it", each.Set.Name))
		}
		e.Sets = append(e.Sets, each.Set)
	}
	return e, nil
}

// Close frees the encoders, once the calls in progress have ended.
func (e *Extractor) Close() error { return e.Encoders.Close() }

// Extract returns each set's rows for a clip's samples, which are at encoder.SampleRate.
func (e *Extractor) Extract(ctx context.Context, samples []float32) ([]matrix.Dense, error) {
	in, err := e.Encoders.encode(ctx, e.Encoders.Runtime, e.Leaves, []Audio{{Samples: samples}})
	if err != nil {
		return nil, err
	}
	rows := make([]matrix.Dense, len(e.Sets))
	for i, set := range e.Sets {
		values, err := set.Values(ctx, in)
		if err != nil {
			return nil, err
		}
		rows[i], err = values.Load(0)
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}
