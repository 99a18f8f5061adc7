package experiment

import (
	"context"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/internal/feature"
)

// DefaultRecogniser is the encoder of the commands that need letter scores.
const DefaultRecogniser = "facebook/wav2vec2-base-960h"

// recogniser is a study's network that gives letter scores.
type recogniser struct {
	*study
	network  *feature.Source
	alphabet encoder.Alphabet
}

// openRecogniser reads the inputs, which must have the given columns. The caller must close it.
func openRecogniser(ctx context.Context, recipe Recipe, inputs []string, columns ...string) (*recogniser, error) {
	recipe.Encoder, recipe.KeepPadding = either(recipe.Encoder, []string{DefaultRecogniser}), false
	s, err := open(ctx, recipe)
	if err != nil {
		return nil, err
	}
	r := &recogniser{study: s}
	if err := r.load(inputs, columns); err != nil {
		s.close()
		return nil, err
	}
	return r, nil
}

func (r *recogniser) load(inputs, columns []string) (err error) {
	if err := r.adopt(corpus.Gather(inputs, r.corpusOptions())); err != nil {
		return err
	}
	if err := r.corpus.Require(columns...); err != nil {
		return err
	}
	if r.network, err = r.sources.Recogniser(""); err != nil {
		return err
	}
	r.alphabet = *r.network.Info.Alphabet
	return nil
}

// frames extracts taps, and returns the leaf of each.
func (r *recogniser) frames(ctx context.Context, taps ...string) (clips, []*feature.Leaf, error) {
	planner := r.planner()
	for _, tap := range taps {
		if _, err := planner.Compile(r.network.Qualified(tap), feature.Pool{Kind: feature.Frames}); err != nil {
			return clips{}, nil, err
		}
	}
	c, err := r.extract(ctx, planner.Leaves)
	return c, planner.Leaves, err
}
