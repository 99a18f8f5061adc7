package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"soundbite/classify/kinds"
	"soundbite/encoder/whisper"
	"soundbite/extract"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/prediction"
)

// The default system. EXPERIMENTS.md has the experiments that chose it.
const (
	DefaultEncoder    = "openai/whisper-small"
	defaultPool       = extract.MeanStd
	defaultClassifier = "ridge"
	DefaultAugment    = 1
)

const (
	maxSeeds      = 100
	maxAugment    = 100
	minClipLength = 500 * time.Millisecond
)

// Plan is a checked recipe, with absolute paths and its defaults spelled out. It is never changed. Only a
// grid's features may be empty: their default is the encoders' to state.
type Plan struct {
	Recipe
	// Share is the part of the work that Shard names.
	Share Share
	// Windows cut the clips, and Events joins their predictions.
	Windows Windows
	Events  bool
}

// ForTraining returns the plan of a command that fits classifiers.
func (r Recipe) ForTraining() (Plan, error) {
	if r.Overlay != "" { // whose windows are degraded as they are made
		r.Augment = cmp.Or(r.Augment, new(0))
	}
	r.Augment, r.Precision = cmp.Or(r.Augment, new(DefaultAugment)), cmp.Or(r.Precision, "auto")
	var grids []Grid
	for _, grid := range r.AllGrids() {
		calls, err := Items(either(grid.Classifier, []string{defaultClassifier}))
		if err != nil {
			return Plan{}, err
		}
		for i, call := range calls {
			kind, err := kinds.All.Find(call.Name)
			if err != nil {
				return Plan{}, Usage(err)
			}
			// A run has one task, and such a classifier can do no other.
			r.Regress = r.Regress || kind.Regresses
			own := Grid{grid.Name, either(grid.Features, oneOrNone(kind.Features)), either(grid.Pool, []string{cmp.Or(kind.Pool, defaultPool)}), nil}
			if i == 0 || !own.sameInputs(grids[len(grids)-1]) {
				grids = append(grids, own)
			}
			last := &grids[len(grids)-1]
			last.Classifier = append(last.Classifier, call.String())
		}
	}
	// Features that the user names may join taps frame by frame, which needs them all at one rate.
	if !slices.ContainsFunc(grids, func(grid Grid) bool { return len(grid.Features) > 0 }) {
		r.Encoder = either(r.Encoder, []string{DefaultEncoder + string(whisper.Halved)})
	}
	return r.withGrids(grids).resolve()
}

// ForFeatures returns the plan of a command that takes the features as they are.
func (r Recipe) ForFeatures() (Plan, error) {
	r.Pool, r.Classifier, r.Augment, r.WholeClips = either(r.Pool, []string{defaultPool}), nil, nil, r.ClipLength == ""
	if pools, _ := Items(r.Pool); len(pools) != 1 || len(r.Grids) > 0 {
		return Plan{}, Usage(errors.New("give one --pool"))
	}
	return r.resolve()
}

// Length returns ClipLength, or 0 if there is none.
func (r Recipe) Length() time.Duration {
	length, _ := time.ParseDuration(r.ClipLength) // check refuses what does not parse
	return length
}

// WithFeatures gives some features to the grids that have none.
func (p Plan) WithFeatures(features func() (string, error)) (Plan, error) {
	grids := p.AllGrids()
	for i, grid := range grids {
		if len(grid.Features) == 0 {
			standard, err := features()
			if err != nil {
				return p, err
			}
			grids[i].Features = []string{standard}
		}
	}
	p.Recipe = p.withGrids(grids)
	return p, nil
}

func (g Grid) sameInputs(other Grid) bool {
	return slices.Equal(g.Features, other.Features) && slices.Equal(g.Pool, other.Pool)
}

func (r Recipe) withGrids(grids []Grid) Recipe {
	if r.Grid, r.Grids = (Grid{}), grids; len(grids) == 1 {
		r.Grid, r.Grids = grids[0], nil
	}
	return r
}

func (r Recipe) resolve() (p Plan, err error) {
	r = r.anchored(".")
	r.Encoder, r.Adapt, r.Precision = either(r.Encoder, []string{DefaultEncoder}), strings.ToLower(r.Adapt), strings.ToLower(r.Precision)
	if err := r.check(); err != nil {
		return p, Usage(err)
	}
	if r.WholeClips {
		r.ClipLength = ""
	}
	if p.Share, err = parseShard(r.Shard); err != nil {
		return p, Usage(err)
	}
	if p.Windows, err = parseWindow(r.Window); err != nil {
		return p, Usage(err)
	}
	p.Recipe, err = r.withScales()
	return p, err
}

func (r Recipe) check() error {
	switch {
	case !slices.Contains([]string{"", feature.BySpeaker, feature.ByCluster}, r.Adapt):
		return fmt.Errorf("--adapt is speaker or cluster, not %q", r.Adapt)
	case r.Seeds < 0 || r.Seeds > maxSeeds:
		return fmt.Errorf("--seeds is from 1 to %d", maxSeeds)
	case r.Augment != nil && (*r.Augment < 0 || *r.Augment > maxAugment):
		return fmt.Errorf("--augment is from 0 to %d", maxAugment)
	case r.ClipLength != "" && r.Length() < minClipLength:
		return fmt.Errorf("--clip-length is %v or more, with its unit as in 2s, not %q", minClipLength, r.ClipLength)
	case r.InnerFolds < 0 || r.InnerFolds == 1:
		return errors.New("--inner-folds is 2 or more")
	case r.Submission != "" && !slices.Contains(prediction.SubmissionFormats, r.Submission):
		return fmt.Errorf("--submission is %s, not %q", strings.Join(prediction.SubmissionFormats, " or "), r.Submission)
	case !(r.Sensitivity >= 0 && r.Sensitivity <= 1):
		return errors.New("--sensitivity is a share from 0 to 1, such as 0.9")
	case r.Sensitivity > 0 && r.Positive == "":
		return errors.New("--sensitivity needs --positive, to name the class that is to be found")
	case r.LM == "" && (r.LMWeight != nil || r.WordScore != nil):
		return errors.New("--lm-weight and --word-score need --lm")
	case r.Overlay != "" && (r.Window == "" || r.Regress || r.Adapt != ""):
		return errors.New("--overlay mixes windows of classes, so it needs --window, and takes neither --regress nor --adapt")
	case r.Shard != "" && r.NoCache:
		return errors.New("shards share their work through the cache, so leave out --no-cache")
	}
	return nil
}

func oneOrNone(item string) []string {
	if item == "" {
		return nil
	}
	return []string{item}
}
