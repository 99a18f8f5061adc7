package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"soundbite/internal/ground/activity"
	"soundbite/internal/model/feature"
)

const minClipLength = 500 * time.Millisecond

// System says what turns a clip into scores. Its grids may stand for several systems, which make a sweep.
type System struct {
	// Encoder lists [NAME=]ENCODER.
	Encoder []string `toml:"encoder,omitempty"`
	// TunedFrom is where the encoder that a fine-tuned Encoder was made from has moved.
	TunedFrom string `toml:"tuned-from,omitempty"`
	Grid
	KeepPadding bool   `toml:"keep-padding,omitempty"`
	Precision   string `toml:"precision,omitempty"`
	Adapt       string `toml:"adapt,omitempty"`
	// ClipLength, such as "2s", has pauses cut and the encoder run in windows of that length. Training measures it.
	ClipLength string `toml:"clip-length,omitempty"`
	// Pauses is the rule by which pauses are cut, and a clip is found to have no signal.
	Pauses string `toml:"pauses,omitempty"`
	// WholeClips gives the encoder each clip as it is, with its pauses and at its full length.
	WholeClips bool `toml:"whole-clips,omitempty"`
	// RawScores keeps the classifier's own scores, in place of calibrated probabilities.
	RawScores bool `toml:"raw-scores,omitempty"`
	Decoding
	Seed int `toml:"seed"`

	// Grids, if there are any, replace the one above, and take from it what they leave out.
	Grids []Grid `toml:"grid,omitempty"`
}

// Grid stands for every combination of its features, poolings and classifiers. Each item may be a
// comma-separated list.
type Grid struct {
	// Name replaces the name of the grid's system, or starts those of several.
	Name       string   `toml:"name,omitempty"`
	Features   []string `toml:"features,omitempty"`
	Pool       []string `toml:"pool,omitempty"`
	Classifier []string `toml:"classifier,omitempty"`
}

// Decoding says how a recogniser's scores become text.
type Decoding struct {
	Beam int `toml:"beam,omitempty"`
	// LM is an ARPA file.
	LM        string   `toml:"lm,omitempty"`
	LMWeight  *float64 `toml:"lm-weight,omitempty"`
	WordScore *float64 `toml:"word-score,omitempty"`
}

// Length returns ClipLength, or 0 if there is none.
func (s System) Length() time.Duration {
	length, _ := time.ParseDuration(s.ClipLength) // check refuses what does not parse
	return length
}

// PauseRule returns Pauses as a rule.
func (s System) PauseRule() activity.Rule { return activity.Rule(strings.ToLower(s.Pauses)) }

// AllGrids returns the grids, each filled from the top level.
func (s System) AllGrids() []Grid {
	if len(s.Grids) == 0 {
		return []Grid{s.Grid}
	}
	grids := slices.Clone(s.Grids)
	for i, grid := range grids {
		grids[i].Features = either(grid.Features, s.Features)
		grids[i].Pool = either(grid.Pool, s.Pool)
		grids[i].Classifier = either(grid.Classifier, s.Classifier)
	}
	return grids
}

// WithGrids returns the system with other grids.
func (s System) WithGrids(grids ...Grid) System {
	if len(grids) == 1 {
		s.Grid, s.Grids = grids[0], nil
	} else {
		s.Grid, s.Grids = Grid{}, grids
	}
	return s
}

func (s System) check() error {
	switch {
	case !slices.Contains([]string{"", feature.BySpeaker, feature.ByCluster}, s.Adapt):
		return fmt.Errorf("--adapt is speaker or cluster, not %q", s.Adapt)
	case s.ClipLength != "" && s.Length() < minClipLength:
		return fmt.Errorf("--clip-length is %v or more, with its unit as in 2s, not %q", minClipLength, s.ClipLength)
	case !slices.Contains([]activity.Rule{"", activity.ByBackground, activity.ByLoudness}, s.PauseRule()):
		return fmt.Errorf("--pauses is %s or %s, not %q", activity.ByBackground, activity.ByLoudness, s.Pauses)
	case s.LM == "" && (s.LMWeight != nil || s.WordScore != nil):
		return errors.New("--lm-weight and --word-score need --lm")
	}
	return nil
}
