package pipeline

import (
	"context"
	"fmt"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/feature"
	"soundbite/internal/recipe"
	"soundbite/matrix"
)

// Extractor computes feature sets that learn nothing. It is safe for concurrent use.
type Extractor struct {
	*Pipeline
	Sets []*feature.Set
	// Leaves are those of all the sets.
	Leaves []*extract.Leaf
}

// NewExtractor compiles the plan's features, for clips with the given columns.
func (p *Pipeline) NewExtractor(columns []string) (*Extractor, error) {
	plan, err := p.Spelled()
	if err != nil {
		return nil, err
	}
	e, planner := &Extractor{Pipeline: p}, p.Planner(columns)
	err = p.eachSet(planner, plan.Grid, func(set *feature.Set, _ string) error {
		if set.Learns || set.Members() > 1 {
			return recipe.Usage(fmt.Errorf("%s is fitted on training speakers, so only evaluate, run and train take it", set.Name))
		}
		e.Sets = append(e.Sets, set)
		return nil
	})
	e.Leaves = planner.Leaves
	return e, err
}

// Extract returns each set's values for clips of 16 kHz samples.
func (e *Extractor) Extract(ctx context.Context, clips ...[]float32) ([]feature.Values, error) {
	in, err := e.encode(ctx, e.Leaves, clips)
	values := make([]feature.Values, len(e.Sets))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = e.Sets[i].Values(ctx, in)
	}
	return values, err
}

// encode runs the encoders over samples, and touches no file.
func (p *Pipeline) encode(ctx context.Context, leaves []*extract.Leaf, clips [][]float32) (feature.Inputs, error) {
	rows, err := extract.Samples(ctx, p.Runtime, leaves, clips)
	return feature.Inputs{
		Runtime: p.Runtime, Clips: make([]corpus.Clip, len(clips)), Keys: make([]string, len(clips)),
		Load: func(leaf *extract.Leaf, clip int) (matrix.Dense, error) { return rows[clip][leaf], nil },
	}, err
}
