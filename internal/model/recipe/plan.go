package recipe

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"soundbite/classify/kinds"
	"soundbite/encoder/whisper"
	"soundbite/extract"
	"soundbite/internal/ground/activity"
	"soundbite/internal/model/finetune"
)

// The default system. docs/results.md compares it with the alternatives.
const (
	DefaultEncoder    = "openai/whisper-small"
	defaultPool       = extract.MeanStd
	DefaultClassifier = "ridge"
)

// The defaults with an overlay. A sound shows in the early blocks of a small network. Its recordings are of few
// sources, which inner folds cannot stand in for, so they would choose a penalty that clings to those.
const (
	detectorEncoder = "openai/whisper-tiny"
	detectorPenalty = "alpha=1"
)

// Plan is a checked recipe, with absolute paths and its defaults spelled out. Only those that depend on the
// encoders or the corpus are still open: the features, the clip length and the split.
type Plan Recipe

// Text returns the plan as a recipe's file.
func (p Plan) Text() string { return Recipe(p).Text() }

// ForTraining returns the plan of a command that fits classifiers.
func (r Recipe) ForTraining() (Plan, error) {
	copies, network := DefaultAugment, DefaultEncoder
	if r.Overlay != "" { // whose windows are degraded as they are made
		copies, network = 0, detectorEncoder
		r.System = r.withPenalty(detectorPenalty)
	}
	r.Augment = cmp.Or(r.Augment, &copies)
	r.Precision = cmp.Or(r.Precision, "auto")
	r.Pauses = cmp.Or(r.Pauses, string(activity.ByBackground))

	var grids []Grid
	for _, grid := range r.AllGrids() {
		own, regresses, err := grid.withDefaults()
		if err != nil {
			return Plan{}, err
		}
		grids = append(grids, own...)
		r.Regress = r.Regress || regresses
	}
	r.System = r.WithGrids(grids...)

	// Features that the user names may join taps frame by frame, which needs them all at one rate.
	if !slices.ContainsFunc(grids, func(grid Grid) bool { return len(grid.Features) > 0 }) {
		r.Encoder = either(r.Encoder, []string{network + string(whisper.Halved)})
	}
	return r.resolve()
}

// withPenalty gives a setting of alpha to each ridge that names none.
func (s System) withPenalty(alpha string) System {
	grids := s.AllGrids()
	for i, grid := range grids {
		grids[i].Classifier = withSettings(either(grid.Classifier, []string{DefaultClassifier}), map[string]string{"ridge": alpha})
	}
	return s.WithGrids(grids...)
}

// withDefaults gives each classifier the features and pooling that it is made for, unless the grid names
// them. That may take several grids. It also reports whether a classifier can only regress.
func (g Grid) withDefaults() (grids []Grid, regresses bool, err error) {
	calls, err := Calls(either(g.Classifier, []string{DefaultClassifier}))
	if err != nil {
		return nil, false, err
	}
	for _, call := range calls {
		name := call.Name
		if name == finetune.Name { // a stage before the default classifier
			name = DefaultClassifier
		}
		kind, err := kinds.All.Find(name)
		if err != nil {
			return nil, false, Usage(err)
		}
		regresses = regresses || kind.Regresses

		own := Grid{Name: g.Name, Features: g.Features, Pool: either(g.Pool, []string{cmp.Or(kind.Pool, defaultPool)})}
		if kind.Features != "" {
			own.Features = either(g.Features, []string{kind.Features})
		}
		if len(grids) == 0 || !own.sameInputs(grids[len(grids)-1]) {
			grids = append(grids, own)
		}
		last := &grids[len(grids)-1]
		last.Classifier = append(last.Classifier, call.String())
	}
	return grids, regresses, nil
}

func (g Grid) sameInputs(other Grid) bool {
	return slices.Equal(g.Features, other.Features) && slices.Equal(g.Pool, other.Pool)
}

// ForFeatures returns the plan of a command that takes the features as they are.
func (r Recipe) ForFeatures() (Plan, error) {
	r.Pool = either(r.Pool, []string{defaultPool})
	r.Classifier, r.Augment = nil, nil
	r.WholeClips = r.ClipLength == ""
	if !r.WholeClips {
		r.Pauses = cmp.Or(r.Pauses, string(activity.ByBackground))
	}
	if pools, _ := Calls(r.Pool); len(pools) != 1 || len(r.Grids) > 0 {
		return Plan{}, Usage(errors.New("give one --pool"))
	}
	return r.resolve()
}

func (r Recipe) resolve() (Plan, error) {
	r = r.anchored(".")
	r.Encoder = either(r.Encoder, []string{DefaultEncoder})
	r.Adapt, r.Precision = strings.ToLower(r.Adapt), strings.ToLower(r.Precision)
	if err := cmp.Or(r.Data.check(), r.System.check(), r.Protocol.check(), r.Machine.check(), r.checkPairs()); err != nil {
		return Plan{}, Usage(err)
	}
	if r.WholeClips {
		r.ClipLength = ""
	}
	var err error
	r.Data, err = r.withScales()
	return Plan(r), err
}

// checkPairs refuses options of two concerns that do not go together.
func (r Recipe) checkPairs() error {
	switch {
	case r.Overlay != "" && r.Adapt != "":
		return errors.New("--overlay mixes two speakers, so it takes no --adapt")
	case r.Regress && r.Submission != "":
		return errors.New("a submission holds classes, not numbers (leave out --submission, or --regress and --classifier svr)")
	case r.Regress && r.Positive != "":
		return errors.New("--positive names a class, so it takes neither --regress nor --classifier svr")
	}
	return nil
}
