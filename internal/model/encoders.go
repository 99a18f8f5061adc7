package model

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"soundbite/asr"
	"soundbite/corpus"
	"soundbite/encoder"
	"soundbite/extract"
	"soundbite/internal/ground/cache"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/models"
	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/lists"
	"soundbite/internal/plumbing/progress"
	"soundbite/matrix"
	"soundbite/torch"
)

// Encoders holds a system's networks and language model, and the devices that they run on. Each network is
// opened when a feature first needs it.
type Encoders struct {
	Runtime  *torch.Runtime
	Sources  *feature.Sources
	Decoding asr.Options
	// Silence is the leaf that tells clips without a signal.
	Silence *extract.Leaf

	// tuned are the networks that models have made of the sources.
	tuned []encoder.Encoder
	// inUse keeps Close from freeing the weights under a call in progress.
	inUse  sync.RWMutex
	closed bool
}

// NewLoader returns what encoders come from.
func NewLoader(machine recipe.Machine, precision string) (models.Loader, error) {
	config := torch.Config{Device: machine.Device, Precision: torch.Precision(strings.ToLower(precision)), Threads: machine.Threads}
	runtime, err := torch.NewRuntime(config)
	switch {
	case runtime == nil:
		return models.Loader{}, recipe.Usage(err)
	case err != nil && !machine.DryRun: // a GPU that is well named but absent, as on a cluster's login node
		return models.Loader{}, err
	}
	shared, err := cache.Default()
	return models.Loader{Dir: filepath.Join(shared.Dir, "models"), Runtime: runtime, Log: progress.Log{To: machine.Log}}, err
}

// OpenEncoders checks the devices, and reads the language model. trainedOn holds a stored model's checksums,
// if the encoders are for one. The caller must Close them.
func OpenEncoders(ctx context.Context, system recipe.System, machine recipe.Machine, trainedOn ...string) (*Encoders, error) {
	loader, err := NewLoader(machine, system.Precision)
	if err != nil {
		return nil, err
	}
	loader.TrainedOn, loader.TunedFrom = trainedOn, system.TunedFrom
	open := func(location string) (encoder.Encoder, error) { return loader.Open(ctx, location) }
	sources, err := feature.NewSources(system.Encoder, open)
	if err != nil {
		return nil, recipe.Usage(err)
	}
	decoding, err := searchOptions(system.Decoding)
	if err != nil {
		return nil, err
	}
	return &Encoders{Runtime: loader.Runtime, Sources: sources, Decoding: decoding, Silence: silenceLeaf(system.PauseRule())}, nil
}

func searchOptions(d recipe.Decoding) (asr.Options, error) {
	if d.LM == "" {
		return asr.Options{Beam: d.Beam}, nil
	}
	lm, err := asr.ReadARPA(d.LM)
	return asr.Options{
		LM:        lm,
		Beam:      cmp.Or(d.Beam, asr.DefaultBeam),
		LMWeight:  *cmp.Or(d.LMWeight, new(asr.DefaultLMWeight)),
		WordScore: *cmp.Or(d.WordScore, new(asr.DefaultWordScore)),
	}, err
}

// Close frees the weights, once the calls in progress have ended.
func (e *Encoders) Close() error {
	e.inUse.Lock()
	defer e.inUse.Unlock()
	if e.closed {
		return nil
	}
	e.closed = true
	for _, tuned := range e.tuned {
		_ = tuned.Close() // it has no file
	}
	return e.Sources.Close()
}

// Planner returns a compiler of a system's features, for a corpus with the given columns.
func (e *Encoders) Planner(system recipe.System, columns []string) *feature.Planner {
	return &feature.Planner{
		Sources: e.Sources, Arithmetic: e.Runtime.Arithmetic(), Decoding: e.Decoding, Annotations: columns,
		KeepPadding: system.KeepPadding, ClipLength: system.Length(), Pauses: system.PauseRule(),
		Adapt: system.Adapt, Seed: uint64(system.Seed),
	}
}

// WithDefaultFeatures gives the grids that name no features the default taps of every encoder, so that a
// stored recipe means the same if those change.
func (e *Encoders) WithDefaultFeatures(system recipe.System) (recipe.System, error) {
	grids := system.AllGrids()
	for i, grid := range grids {
		if len(grid.Features) > 0 {
			continue
		}
		networks, err := e.Sources.Networks("")
		if err != nil {
			return system, err
		}
		var taps []string
		for _, network := range networks {
			taps = append(taps, lists.Map(network.Info.Default, network.Qualified)...)
		}
		grids[i].Features = []string{"concat(" + strings.Join(taps, ",") + ")"}
	}
	return system.WithGrids(grids...), nil
}

// Checksums maps each encoder in use to the checksum of its weights.
func (e *Encoders) Checksums() map[string]string {
	sums := map[string]string{}
	for _, source := range e.Sources.Opened() {
		sums[recipe.EncoderSpec(source.Name, source.Location)] = source.Info.Checksum
	}
	return sums
}

// encode returns the leaves of clips whose samples are in memory. It touches no file.
func (e *Encoders) encode(ctx context.Context, runtime *torch.Runtime, leaves []*extract.Leaf, audio []Audio) (feature.Inputs, error) {
	e.inUse.RLock()
	defer e.inUse.RUnlock()
	if e.closed {
		return feature.Inputs{}, errors.New("the encoders have been closed")
	}
	rows, err := extract.Samples(ctx, runtime, leaves, lists.Map(audio, func(a Audio) []float32 { return a.Samples }))
	return feature.Inputs{
		Runtime: runtime,
		Clips:   lists.Map(audio, func(a Audio) corpus.Clip { return a.Clip }),
		Keys:    make([]string, len(audio)),
		Load:    func(leaf *extract.Leaf, clip int) (matrix.Dense, error) { return rows[clip][leaf], nil },
	}, err
}

// Audio is a clip's samples in memory, at encoder.SampleRate. The Clip only names its row, and may be zero.
type Audio struct {
	Clip    corpus.Clip
	Samples []float32
}
