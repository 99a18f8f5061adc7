// Package recipe holds what a user asks for, from flags or a file, and resolves it once into a Plan.
package recipe

import (
	"io"
	"slices"
	"strings"

	"soundbite/expr"
)

// Recipe says what to compute. Flags and recipe files fill it alike, under the same names. The zero
// value of each field is its default.
type Recipe struct {
	Version int `toml:"version"`

	Corpus string `toml:"corpus,omitempty"`
	// Pattern and Labels describe a corpus that is a folder of audio.
	Pattern string   `toml:"pattern,omitempty"`
	Labels  []string `toml:"labels,omitempty"`
	// Test is another corpus, which becomes the test partition.
	Test        string   `toml:"test,omitempty"`
	Target      string   `toml:"target,omitempty"`
	Group       string   `toml:"group,omitempty"`
	Where       []string `toml:"where,omitempty"`
	Map         []string `toml:"map,omitempty"`
	Partitions  []string `toml:"partitions,omitempty"`
	DropRepeats bool     `toml:"drop-repeats,omitempty"`
	SkipBad     bool     `toml:"skip-bad,omitempty"`

	// Encoder lists [NAME=]ENCODER.
	Encoder []string `toml:"encoder,omitempty"`
	Grid
	KeepPadding bool   `toml:"keep-padding,omitempty"`
	Precision   string `toml:"precision,omitempty"`
	Adapt       string `toml:"adapt,omitempty"`
	// Augment is the number of degraded copies of each training clip.
	Augment *int `toml:"augment,omitempty"`
	// Noise is a corpus of backgrounds, for the copies and for Stress.
	Noise string `toml:"noise,omitempty"`
	// ClipLength, such as "2s", has pauses cut and the encoder run in windows of that length. Training measures it.
	ClipLength string `toml:"clip-length,omitempty"`
	// WholeClips gives the encoder each clip as it is, with its pauses and at its full length.
	WholeClips bool `toml:"whole-clips,omitempty"`
	// Window, such as "3s", trains on windows of the clips.
	Window string `toml:"window,omitempty"`
	// Overlay is the class of a sound that can lie under the others, which then take its label.
	Overlay string `toml:"overlay,omitempty"`
	// RawScores keeps the classifier's own scores, in place of calibrated probabilities.
	RawScores bool `toml:"raw-scores,omitempty"`
	// Regress reads labels as numbers. The classifier svr implies it.
	Regress bool `toml:"regress,omitempty"`
	Decoding

	Split      string   `toml:"split,omitempty"`
	InnerFolds int      `toml:"inner-folds,omitempty"`
	Seed       int      `toml:"seed"`
	Seeds      int      `toml:"seeds,omitempty"`
	By         []string `toml:"by,omitempty"`
	Submission string   `toml:"submission,omitempty"`
	// Stress also scores the held-out clips under each kind of degradation.
	Stress bool `toml:"stress,omitempty"`

	// Unit, Positive and Sensitivity ask for decisions, as results.Rule describes them.
	Unit        string   `toml:"unit,omitempty"`
	Positive    string   `toml:"positive,omitempty"`
	Sensitivity float64  `toml:"sensitivity,omitempty"`
	Covariates  []string `toml:"covariates,omitempty"`

	// Grids, if there are any, replace the one above, and take from it what they leave out.
	Grids []Grid `toml:"grid,omitempty"`

	Machine `toml:"-"`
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

// Machine says how to compute. It changes no result beyond rounding, and is never stored.
type Machine struct {
	Device  string
	Threads int
	NoCache bool
	// Shard is I/N, for one of N processes that share the work.
	Shard     string
	Overwrite bool
	// NoAudio leaves the playable clips out of the report.
	NoAudio bool
	// DryRun checks all that can be checked without decoding audio, and writes nothing.
	DryRun bool
	// Log takes progress and messages. With nil there are none.
	Log io.Writer
}

// UsageError is a mistake in a Recipe itself, as opposed to one in the files that it names.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usage marks an error, if there is one, as a UsageError.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// AllGrids returns the recipe's grids, each filled from the top level.
func (r Recipe) AllGrids() []Grid {
	if len(r.Grids) == 0 {
		return []Grid{r.Grid}
	}
	grids := slices.Clone(r.Grids)
	for i, grid := range grids {
		grids[i] = Grid{grid.Name, either(grid.Features, r.Features), either(grid.Pool, r.Pool), either(grid.Classifier, r.Classifier)}
	}
	return grids
}

func either(list, otherwise []string) []string {
	if len(list) > 0 {
		return list
	}
	return otherwise
}

// Items parses a list whose entries are comma-separated lists.
func Items(list []string) ([]expr.Expr, error) {
	parsed, err := expr.Parse(strings.Join(list, ","))
	return parsed, Usage(err)
}
