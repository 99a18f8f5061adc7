// Package pipeline fits and applies systems, in memory:
//
//	samples -> cut pauses -> encoder -> fuse and pool -> fitted transforms -> classifier -> calibration
//
// A [Pipeline] holds a plan's encoders. A [Learner] fits one of its systems, for an evaluation or into a
// [Model], which a [Predictor] applies. An [Extractor] stops at the features.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"soundbite/asr"
	"soundbite/encoder"
	"soundbite/internal/ground/activity"
	"soundbite/internal/ground/cache"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/models"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/torch"
)

// Pipeline is a plan with its devices and encoders, each of which is opened when a feature first needs it.
type Pipeline struct {
	Plan     recipe.Plan
	Runtime  *torch.Runtime
	Log      progress.Log
	Sources  *feature.Sources
	Decoding asr.Options

	loader models.Loader
	notes  []string
	use    *usage
}

// usage keeps Close from freeing the weights under a call in progress.
type usage struct {
	sync.RWMutex
	closed bool
	// tuned are the encoders that models have made of the sources.
	tuned []encoder.Encoder
}

// NewLoader returns what a recipe's encoders come from.
func NewLoader(r recipe.Recipe) (models.Loader, error) {
	runtime, err := torch.NewRuntime(torch.Config{Device: r.Device, Precision: torch.Precision(strings.ToLower(r.Precision)), Threads: r.Threads})
	switch {
	case runtime == nil:
		return models.Loader{}, recipe.Usage(err)
	case err != nil && !r.DryRun: // a GPU that is well named but absent, as on a cluster's login node
		return models.Loader{}, err
	}
	shared, err := cache.Default()
	return models.Loader{Dir: filepath.Join(shared.Dir, "models"), Runtime: runtime, Log: progress.Log{To: r.Log}}, err
}

// Open checks a plan's devices, and reads its language model. The caller must Close the pipeline.
func Open(ctx context.Context, plan recipe.Plan) (*Pipeline, error) {
	loader, err := NewLoader(plan.Recipe)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{Plan: plan, Runtime: loader.Runtime, Log: loader.Log, loader: loader, use: &usage{}}
	p.Sources, err = feature.NewSources(plan.Encoder, func(location string) (encoder.Encoder, error) { return p.loader.Open(ctx, location) })
	if err != nil {
		return nil, recipe.Usage(err)
	}
	if p.Decoding, err = searchOptions(plan.Decoding); err != nil {
		return nil, err
	}
	return p, nil
}

func searchOptions(d recipe.Decoding) (options asr.Options, err error) {
	if options.Beam = d.Beam; d.LM == "" {
		return options, nil
	}
	options.Beam = cmp.Or(d.Beam, asr.DefaultBeam)
	options.LMWeight, options.WordScore = *cmp.Or(d.LMWeight, new(asr.DefaultLMWeight)), *cmp.Or(d.WordScore, new(asr.DefaultWordScore))
	options.LM, err = asr.ReadARPA(d.LM)
	return options, err
}

// Close frees the encoders' weights.
func (p *Pipeline) Close() error {
	p.use.Lock()
	defer p.use.Unlock()
	if p.use.closed {
		return nil
	}
	p.use.closed = true
	for _, tuned := range p.use.tuned {
		_ = tuned.Close() // it has no file
	}
	return p.Sources.Close()
}

// Note tells the user now, and the report's readers later.
func (p *Pipeline) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.notes, note) {
		p.Log.Note("%s", note)
		p.notes = append(p.notes, note)
	}
}

// Notes returns all that was noted.
func (p *Pipeline) Notes() []string { return p.notes }

// Planner returns a compiler of features, for a corpus with the given columns.
func (p *Pipeline) Planner(columns []string) *feature.Planner {
	return &feature.Planner{
		Sources: p.Sources, KeepPadding: p.Plan.KeepPadding, ClipLength: p.Plan.Length(), Pauses: activity.ByLoudness, Arithmetic: p.Runtime.Arithmetic(), Seed: uint64(p.Plan.Seed),
		Adapt: p.Plan.Adapt, Decoding: p.Decoding, Annotations: columns,
	}
}

// Spelled returns the plan with the default features in it, so that a stored recipe means the same if they change.
func (p *Pipeline) Spelled() (recipe.Plan, error) { return p.Plan.WithFeatures(p.defaultFeatures) }

// defaultFeatures joins the default taps of every encoder.
func (p *Pipeline) defaultFeatures() (string, error) {
	networks, err := p.Sources.Networks("")
	var taps []string
	for _, network := range networks {
		taps = append(taps, lists.Map(network.Info.Default, network.Qualified)...)
	}
	return "concat(" + strings.Join(taps, ",") + ")", err
}

// Encoders maps each encoder in use to the checksum of its weights.
func (p *Pipeline) Encoders() map[string]string {
	sums := map[string]string{}
	for _, source := range p.Sources.Opened() {
		sums[recipe.EncoderSpec(source.Name, source.Location)] = source.Info.Checksum
	}
	return sums
}
