package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"soundbite/internal/model/feature"
	"soundbite/internal/model/models"
	"soundbite/internal/plumbing/lists"
)

// Use says how to apply a model.
type Use struct {
	// Of Recipe, only these count: Pattern, Labels, Where, Group, SkipBad, Precision, Machine, and Encoder and LM for files that have moved.
	Recipe
	// Tables replace, in order, those of a model trained on file(PATH).
	Tables []string
	// Window, if set, cuts each clip into a timeline of windows.
	Window time.Duration
	// Hop is the time from one window's start to the next's. It is the window by default, and a third of it for Events.
	Hop time.Duration
	// Events joins the windows into stretches of one class.
	Events bool
}

// OfModel returns the part of a recipe that prediction needs.
func (r Recipe) OfModel() Recipe {
	return Recipe{
		Encoder: r.Encoder, Grid: r.Grid, KeepPadding: r.KeepPadding, Precision: r.Precision, WholeClips: r.WholeClips,
		ClipLength: r.ClipLength, RawScores: r.RawScores, Adapt: r.Adapt, Regress: r.Regress, Decoding: r.Decoding, Seed: r.Seed,
		Window: r.Window,
	}
}

// ForUse returns the plan that applies the model whose recipe this is.
func (r Recipe) ForUse(use Use) (Plan, error) {
	r.Where, r.Group, r.SkipBad, r.Submission, r.Machine = use.Where, use.Group, use.SkipBad, use.Submission, use.Machine
	r.Pattern, r.Labels = use.Pattern, use.Labels
	r.LM, r.Precision = cmp.Or(use.LM, r.LM), cmp.Or(use.Precision, r.Precision)
	var tablesErr, encodersErr error
	r.Features, tablesErr = replaceTables(r.Features, use.Tables)
	r.Encoder, encodersErr = replaceEncoders(r.Encoder, use.Encoder)
	if err := errors.Join(tablesErr, encodersErr); err != nil {
		return Plan{}, Usage(err)
	}
	plan, err := r.resolve()
	if err != nil {
		return plan, err
	}
	return plan.Windowed(use)
}

func replaceTables(features, tables []string) ([]string, error) {
	if len(tables) == 0 {
		return features, nil
	}
	var own []string
	features = withTables(features, func(path string) string {
		own = lists.AppendNew(own, path)
		return tables[slices.Index(own, path)%len(tables)]
	})
	if len(own) != len(tables) {
		return nil, fmt.Errorf("give one --table for each of the model's, which are %q", own)
	}
	return features, nil
}

func replaceEncoders(specs, moved []string) ([]string, error) {
	specs = slices.Clone(specs)
	for _, replacement := range moved {
		name, location := feature.SplitEncoder(replacement)
		i := slices.IndexFunc(specs, func(spec string) bool {
			own, _ := feature.SplitEncoder(spec)
			return own == name || (name == "" && len(specs) == 1)
		})
		if i < 0 {
			return nil, fmt.Errorf("--encoder %s replaces none of the model's encoders, which are %q", replacement, specs)
		}
		name, old := feature.SplitEncoder(specs[i])
		specs[i] = EncoderSpec(name, models.Moved(old, location))
	}
	return specs, nil
}
