package pipeline

import (
	"context"
	"errors"
	"fmt"

	"soundbite/corpus"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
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

// OpenExtractor loads the encoders of a recipe's features, to extract from samples. The caller must Close it.
func OpenExtractor(ctx context.Context, r recipe.Recipe) (*Extractor, error) {
	plan, err := r.ForFeatures()
	if err != nil {
		return nil, err
	}
	p, err := Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	e, err := p.NewExtractor(nil)
	for i := 0; err == nil && i < len(e.Sets); i++ {
		err = e.Sets[i].FromSamples()
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return e, nil
}

// Extract returns each set's rows for a clip of 16 kHz samples.
func (e *Extractor) Extract(ctx context.Context, samples []float32) ([]matrix.Dense, error) {
	in, err := e.encode(ctx, e.Leaves, [][]float32{samples})
	if err != nil {
		return nil, err
	}
	rows := make([]matrix.Dense, len(e.Sets))
	for i, set := range e.Sets {
		values, err := set.Values(ctx, in)
		if err != nil {
			return nil, err
		}
		if rows[i], err = values.Load(0); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// encode runs the encoders over samples, and touches no file.
func (p *Pipeline) encode(ctx context.Context, leaves []*extract.Leaf, clips [][]float32) (feature.Inputs, error) {
	p.use.RLock()
	defer p.use.RUnlock()
	if p.use.closed {
		return feature.Inputs{}, errors.New("the encoders have been closed")
	}
	rows, err := extract.Samples(ctx, p.Runtime, leaves, clips)
	return feature.Inputs{
		Runtime: p.Runtime, Clips: make([]corpus.Clip, len(clips)), Keys: make([]string, len(clips)),
		Load: func(leaf *extract.Leaf, clip int) (matrix.Dense, error) { return rows[clip][leaf], nil },
	}, err
}
