package soundbite

import (
	"context"

	"soundbite/internal/model"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
)

// Extractor turns samples in memory into features. It keeps the encoders loaded, touches no cache, and is
// safe for concurrent use.
type Extractor struct {
	// Names are those of the feature sets, in the order of Extract's result.
	Names []string

	open *model.Extractor
}

// NewExtractor loads the encoders of a recipe's features. The caller must Close the extractor.
func NewExtractor(ctx context.Context, r Recipe) (*Extractor, error) {
	plan, err := recipe.Recipe(r).ForFeatures()
	if err != nil {
		return nil, err
	}
	open, err := model.OpenExtractorForSamples(ctx, plan)
	if err != nil {
		return nil, err
	}
	return &Extractor{lists.Map(open.Sets, func(set *feature.Set) string { return set.Name }), open}, nil
}

// Extract returns each feature set of one clip's mono samples, on a scale where full level is 1, at any rate in Hz.
func (e *Extractor) Extract(ctx context.Context, samples []float32, rate int) ([]Matrix, error) {
	samples, err := atSampleRate(samples, rate)
	if err != nil {
		return nil, err
	}
	return e.open.Extract(ctx, samples)
}

// Close frees the encoders, once the calls in progress have ended. Later calls fail.
func (e *Extractor) Close() error { return e.open.Close() }
