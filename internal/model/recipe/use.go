package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"soundbite/internal/model/feature"
	"soundbite/internal/model/models"
	"soundbite/internal/plumbing/lists"
)

// Use says how to apply a model.
type Use struct {
	// Rows picks the clips, where the audio comes from files.
	Rows
	Question
	// Unit asks for one decision for each value of a column, from all its clips.
	Unit string
	Overrides
	Machine
}

// Check refuses a use that no model can serve.
func (u Use) Check() error {
	if u.Unit != "" && u.Events {
		return Usage(errors.New("--unit gives one decision for many clips, so it takes no --events"))
	}
	return Usage(u.Rows.check())
}

// Question says what is wanted of a recording. The zero value asks for all targets, of the whole clip.
type Question struct {
	// Target keeps one target of a model that has several.
	Target string
	// Window, if set, cuts each clip into a timeline of windows.
	Window time.Duration
	// Hop is the time from one window's start to the next's. It is the window by default, and a third of it for Events.
	Hop time.Duration
	// Events joins the windows into stretches of one class.
	Events bool
	// Threshold, unless it is 0, is the score that an event needs.
	Threshold float64
	// MaxGap is the longest interruption that an event outlasts, and MinDuration the least that it then lasts.
	MaxGap, MinDuration time.Duration
}

// HasWindows reports whether windows or events are asked for.
func (q Question) HasWindows() bool { return q.Window != 0 || q.Hop != 0 || q.Events }

func (q Question) check() error {
	switch {
	case !q.Events && (q.Threshold != 0 || q.MaxGap != 0 || q.MinDuration != 0):
		return errors.New("--threshold, --max-gap and --min-duration shape events, so they need --events")
	case !(q.Threshold >= 0 && q.Threshold <= 1):
		return errors.New("--threshold is a score from 0 to 1, such as 0.8")
	case q.MaxGap < 0 || q.MinDuration < 0:
		return errors.New("--max-gap and --min-duration cannot be negative")
	}
	return nil
}

// Overrides replace what a model says of its arithmetic, and of where its files are.
type Overrides struct {
	Precision string
	// Encoder, TunedFrom and LM are as in a System, for files that have moved.
	Encoder       []string
	TunedFrom, LM string
	// Tables replace, in order, those of a model trained on file(PATH).
	Tables []string
}

// Overridden returns a model's system, which has a grid for each target, with the overrides in it.
func (s System) Overridden(by Overrides) (System, error) {
	s.Precision = strings.ToLower(cmp.Or(by.Precision, s.Precision))
	s.TunedFrom = cmp.Or(by.TunedFrom, s.TunedFrom)
	s.LM = cmp.Or(by.LM, s.LM)
	grids, err := replaceTables(s.AllGrids(), by.Tables)
	if err != nil {
		return s, Usage(err)
	}
	s.Encoder, err = replaceEncoders(s.Encoder, by.Encoder)
	if err != nil {
		return s, Usage(err)
	}
	return s.WithGrids(grids...).anchored("."), Usage(s.check())
}

func replaceTables(grids []Grid, tables []string) ([]Grid, error) {
	if len(tables) == 0 {
		return grids, nil
	}
	var own []string
	for i, grid := range grids {
		grids[i].Features = withTables(grid.Features, func(path string) string {
			own = lists.AppendNew(own, path)
			return tables[slices.Index(own, path)%len(tables)]
		})
	}
	if len(own) != len(tables) {
		return nil, fmt.Errorf("give one --table for each of the model's, which are %q", own)
	}
	return grids, nil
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
