package experiment

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"soundbite/expr"
	"soundbite/internal/feature"
	"soundbite/internal/models"
)

// Recipe says what to compute. Flags and recipe files fill it alike, under the same names. The zero
// value of each field is its default.
type Recipe struct {
	Version int `toml:"version"`

	Corpus string `toml:"corpus,omitempty"`
	// Test is another corpus, which becomes the test partition.
	Test       string   `toml:"test,omitempty"`
	Target     string   `toml:"target,omitempty"`
	Group      string   `toml:"group,omitempty"`
	Where      []string `toml:"where,omitempty"`
	Map        []string `toml:"map,omitempty"`
	Partitions []string `toml:"partitions,omitempty"`
	SkipBad    bool     `toml:"skip-bad,omitempty"`

	// Encoder lists [NAME=]ENCODER.
	Encoder []string `toml:"encoder,omitempty"`
	Grid
	KeepPadding bool   `toml:"keep-padding,omitempty"`
	Precision   string `toml:"precision,omitempty"`
	Adapt       string `toml:"adapt,omitempty"`
	// Regress reads labels as numbers. The classifier svr implies it.
	Regress bool `toml:"regress,omitempty"`
	Decoding

	Split      string   `toml:"split,omitempty"`
	InnerFolds int      `toml:"inner-folds,omitempty"`
	Seed       int      `toml:"seed"`
	Seeds      int      `toml:"seeds,omitempty"`
	By         []string `toml:"by,omitempty"`
	Submission string   `toml:"submission,omitempty"`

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
	// Log takes progress and messages. With nil there are none.
	Log io.Writer
}

// UsageError is a mistake in a Recipe itself, as opposed to one in the files that it names.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

// grids returns the recipe's grids, each filled from the top level.
func (r Recipe) grids() []Grid {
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

// items parses a list whose entries are comma-separated lists.
func items(list []string) ([]expr.Expr, error) {
	parsed, err := expr.Parse(strings.Join(list, ","))
	return parsed, usage(err)
}

// anchored returns the recipe with absolute paths, taking relative ones to start in dir.
func (r Recipe) anchored(dir string) Recipe {
	absolute := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		joined, err := filepath.Abs(filepath.Join(dir, path))
		if err != nil {
			return path
		}
		return joined
	}
	r.Corpus, r.Test, r.LM = absolute(r.Corpus), absolute(r.Test), absolute(r.LM)
	r.Map, r.Encoder, r.Grids = slices.Clone(r.Map), slices.Clone(r.Encoder), slices.Clone(r.Grids)
	for i, entry := range r.Map {
		if isScale(entry) {
			r.Map[i] = absolute(entry)
		}
	}
	for i, spec := range r.Encoder {
		name, location := feature.SplitEncoder(spec)
		r.Encoder[i] = encoderSpec(name, models.Resolve(dir, location))
	}
	r.Features = withTables(r.Features, absolute)
	for i, grid := range r.Grids {
		r.Grids[i].Features = withTables(grid.Features, absolute)
	}
	return r
}

func encoderSpec(name, location string) string {
	if name == "" {
		return location
	}
	return name + "=" + location
}

// withTables rewrites the path of each file(PATH). A list that does not parse is left for its compiler to refuse.
func withTables(features []string, rewrite func(path string) string) []string {
	parsed, err := items(features)
	if err != nil {
		return features
	}
	var visit func(e *expr.Expr)
	visit = func(e *expr.Expr) {
		for i := range e.Args {
			if e.Name == "file" {
				e.Args[i].Name = cmp.Or(rewrite(e.Args[i].Name), e.Args[i].Name)
			}
			visit(&e.Args[i])
		}
	}
	rewritten := make([]string, len(parsed))
	for i := range parsed {
		visit(&parsed[i])
		rewritten[i] = parsed[i].String()
	}
	return rewritten
}
