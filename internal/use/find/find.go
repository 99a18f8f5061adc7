// Package find ranks the stretches of recordings that are most like some examples of a sound.
//
// A recording is encoded once, in short windows that the cache keeps, and each window gives a row of features for
// every step of time. Rows are whitened by the recordings' own statistics, so that what is rare in them counts most.
// A span of steps scores the cosine of its mean row with the examples' mean, and the best spans are then fitted
// to their sounds.
package find

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"soundbite/internal/model"
	"soundbite/internal/model/dataset"
	"soundbite/internal/model/recipe"
)

// The defaults of a search.
const (
	DefaultTop     = 20
	DefaultEncoder = "openai/whisper-tiny"
	// defaultTap is the default encoder's. Earlier blocks confuse words, and later ones other sounds.
	defaultTap = "block2"
)

const (
	// windowLength is how much the encoder hears at once. In longer windows, a sound takes on its neighbours' features.
	windowLength = 2 * time.Second
	stepPool     = "chunks:100ms"
)

// Query says what to look for. The zero value of each field but Like is its default.
type Query struct {
	// Like names the examples: audio files, folders, corpora and timelines.
	Like []string
	// Label picks the examples that have it, and names the sound in a timeline.
	Label string
	// Where holds COLUMN=VALUE filters of the examples.
	Where []string
	// Top is the most stretches to return.
	Top int

	Encoder, Features    []string
	TunedFrom, Precision string
	SkipBad              bool
	recipe.Machine
}

// Files searches audio files, folders and corpora.
func Files(ctx context.Context, inputs []string, q Query) (Result, error) {
	recordings, err := Gather(inputs, q)
	if err != nil {
		return Result{}, err
	}
	return Search(ctx, recordings, q)
}

// Search is Files for what Gather returned.
func Search(ctx context.Context, recordings Recordings, q Query) (Result, error) {
	plan, err := q.plan()
	if err != nil {
		return Result{}, err
	}
	clips, label, err := gatherExamples(q)
	if err != nil {
		return Result{}, err
	}
	extractor, err := openExtractor(ctx, plan)
	if err != nil {
		return Result{}, err
	}
	defer extractor.Close()
	store, err := dataset.OpenStore(plan.Machine, extractor.Encoders.Runtime)
	if err != nil {
		return Result{}, err
	}
	defer store.Close()

	examples, err := encodeExamples(ctx, extractor, clips, q.SkipBad, store.Log)
	if err != nil {
		return Result{}, err
	}
	windows, seconds, err := recordings.cut(ctx, store, q.SkipBad)
	if err != nil {
		return Result{}, err
	}
	heard, err := encodeWindows(ctx, extractor, store, windows, examples.areSteady(), q.SkipBad)
	if err != nil {
		return Result{}, err
	}
	result := Result{Label: label, Seconds: seconds}
	if len(heard.windows) == 0 {
		store.Log.Note("The recordings have no signal, so nothing is found.")
		return result, nil
	}
	passages, err := compare(ctx, store, heard, examples)
	if err != nil {
		return Result{}, err
	}
	result.Matches = best(passages, cmp.Or(q.Top, DefaultTop))
	return result, nil
}

func (q Query) plan() (recipe.Plan, error) {
	switch {
	case len(q.Like) == 0:
		return recipe.Plan{}, recipe.Usage(errors.New("there are no examples (name some with --like)"))
	case q.Top < 0:
		return recipe.Plan{}, recipe.Usage(errors.New("--top is 1 or more"))
	}
	if len(q.Encoder) == 0 {
		q.Encoder = []string{DefaultEncoder}
	}
	if len(q.Features) == 0 && slices.Equal(q.Encoder, []string{DefaultEncoder}) {
		q.Features = []string{defaultTap}
	}
	return recipe.Recipe{
		Encoder: q.Encoder, TunedFrom: q.TunedFrom, Features: q.Features, Pool: []string{stepPool},
		Precision: q.Precision, Where: q.Where, Machine: q.Machine,
	}.ForFeatures()
}

// openExtractor returns one with a single feature set, which needs only audio.
func openExtractor(ctx context.Context, plan recipe.Plan) (*model.Extractor, error) {
	extractor, err := model.OpenExtractor(ctx, plan.System, plan.Machine, nil)
	if err != nil {
		return nil, err
	}
	switch {
	case len(extractor.Sets) != 1:
		err = errors.New("a search takes one feature set (join several, as in --features 'concat(block1,block2)')")
	case !extractor.Sets[0].OfAudioAlone():
		err = errors.New("a search needs features of the audio alone, and not a table or a manifest's text")
	default:
		return extractor, nil
	}
	return nil, errors.Join(recipe.Usage(err), extractor.Close())
}
