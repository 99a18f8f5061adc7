// Package speech runs recognisers over a corpus: to transcribe it, and to adapt them to its conditions.
package speech

import (
	"context"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/progress"
)

// DefaultRecogniser is the encoder of the commands that need letter scores.
const DefaultRecogniser = "facebook/wav2vec2-base-960h"

// recogniser is a network that gives letter scores, and the clips that it is to hear.
type recogniser struct {
	plan     recipe.Plan
	encoders *model.Encoders
	store    dataset.Store
	clips    []corpus.Clip

	network  *extract.Source
	alphabet encoder.Alphabet
	decoder  *asr.Decoder
	// scores is the leaf of its letter scores.
	scores *extract.Leaf
}

// openRecogniser reads the inputs, and keeps the clips that pick leaves in the corpus. The caller must Close it.
func openRecogniser(ctx context.Context, asked recipe.Recipe, inputs []string, pick func(*corpus.Corpus) error) (*recogniser, error) {
	asked.KeepPadding = false
	if len(asked.Encoder) == 0 {
		asked.Encoder = []string{DefaultRecogniser}
	}
	plan, err := asked.ForFeatures()
	if err != nil {
		return nil, err
	}
	c, err := corpus.Gather(inputs, plan.CorpusOptions())
	if err == nil && pick != nil {
		err = pick(c)
	}
	if err != nil {
		return nil, err
	}
	for _, note := range c.Notes {
		progress.Log{To: plan.Log}.Note("%s", note)
	}
	r := &recogniser{plan: plan, clips: c.Clips}
	r.encoders, err = model.OpenEncoders(ctx, plan.System, plan.Machine)
	if err != nil {
		return nil, err
	}
	if err := r.load(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *recogniser) load() (err error) {
	r.store, err = dataset.OpenStore(r.plan.Machine, r.encoders.Runtime)
	if err != nil {
		return err
	}
	r.network, err = r.encoders.Sources.Recogniser("")
	if err != nil {
		return err
	}
	r.alphabet = *r.network.Info.Alphabet
	r.decoder, err = asr.NewDecoder(r.alphabet, r.encoders.Decoding)
	if err != nil {
		return recipe.Usage(err)
	}
	planner := r.encoders.Planner(r.plan.System, nil)
	if _, err := planner.Compile(r.network.Qualified(encoder.Scores), extract.Pool{Kind: extract.Frames}); err != nil {
		return err
	}
	r.scores = planner.Leaves[0]
	return nil
}

// Close frees the network, and removes a temporary cache.
func (r *recogniser) Close() {
	_ = r.encoders.Close() // only unmaps what was read
	r.store.Close()
}

// extract returns the usable clips with one leaf.
func (r *recogniser) extract(ctx context.Context, leaf *extract.Leaf) (dataset.Features, error) {
	items, err := dataset.Record(ctx, r.store.Runtime.Threads(), r.clips)
	if err != nil {
		return dataset.Features{}, err
	}
	return r.store.Extract(ctx, items, dataset.OfAll(leaf), r.plan.SkipBad)
}
