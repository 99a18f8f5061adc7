// Package speech runs recognisers over a corpus: to transcribe it, and to adapt them to its conditions.
package speech

import (
	"context"

	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
)

// DefaultRecogniser is the encoder of the commands that need letter scores.
const DefaultRecogniser = "facebook/wav2vec2-base-960h"

// recogniser is a dataset's network that gives letter scores.
type recogniser struct {
	*dataset.Dataset
	network  *extract.Source
	alphabet encoder.Alphabet
}

// openRecogniser reads the inputs, and keeps the clips that pick leaves in the corpus. The caller must Close it.
func openRecogniser(ctx context.Context, asked recipe.Recipe, inputs []string, pick func(*corpus.Corpus) error) (*recogniser, error) {
	if asked.KeepPadding = false; len(asked.Encoder) == 0 {
		asked.Encoder = []string{DefaultRecogniser}
	}
	plan, err := asked.ForFeatures()
	if err != nil {
		return nil, err
	}
	d, err := dataset.Open(ctx, plan, func() (*corpus.Corpus, error) {
		c, err := corpus.Gather(inputs, plan.CorpusOptions())
		if err == nil && pick != nil {
			err = pick(c)
		}
		return c, err
	})
	if err != nil {
		return nil, err
	}
	network, err := d.Sources.Recogniser("")
	if err != nil {
		d.Close()
		return nil, err
	}
	return &recogniser{d, network, *network.Info.Alphabet}, nil
}

// scores returns the one leaf of the recogniser's letter scores.
func (r *recogniser) scores() ([]*extract.Leaf, error) {
	planner := r.Planner(nil)
	_, err := planner.Compile(r.network.Qualified(encoder.Scores), extract.Pool{Kind: extract.Frames})
	return planner.Leaves, err
}
