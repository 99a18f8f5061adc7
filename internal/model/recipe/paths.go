package recipe

import (
	"cmp"
	"path/filepath"
	"slices"

	"soundbite/expr"
	"soundbite/internal/model/feature"
	"soundbite/internal/model/models"
	"soundbite/internal/plumbing/lists"
)

// anchored returns the recipe with absolute paths, taking relative ones to start in dir.
func (r Recipe) anchored(dir string) Recipe {
	r.Data, r.System = r.Data.anchored(dir), r.System.anchored(dir)
	return r
}

func (d Data) anchored(dir string) Data {
	absolute := startingIn(dir)
	switch corpora := lists.AppendNew(nil, lists.Map(d.AllCorpora(), absolute)...); len(corpora) {
	case 0:
	case 1:
		d.Corpus, d.Corpora = corpora[0], nil
	default:
		d.Corpus, d.Corpora = "", corpora
	}
	d.Test, d.Noise = absolute(d.Test), absolute(d.Noise)
	if len(d.Labels) > 0 {
		d.Labels = lists.Map(d.Labels, absolute)
	}
	d.Map = slices.Clone(d.Map)
	for i, entry := range d.Map {
		if isScale(entry) {
			d.Map[i] = absolute(entry)
		}
	}
	return d
}

func (s System) anchored(dir string) System {
	absolute := startingIn(dir)
	s.LM = absolute(s.LM)
	if s.TunedFrom != "" {
		s.TunedFrom = models.Resolve(dir, s.TunedFrom)
	}
	s.Encoder = slices.Clone(s.Encoder)
	for i, spec := range s.Encoder {
		name, location := feature.SplitEncoder(spec)
		s.Encoder[i] = EncoderSpec(name, models.Resolve(dir, location))
	}
	s.Features = withTables(s.Features, absolute)
	s.Grids = slices.Clone(s.Grids)
	for i, grid := range s.Grids {
		s.Grids[i].Features = withTables(grid.Features, absolute)
	}
	return s
}

// startingIn returns a function that makes absolute the paths that start in a folder.
func startingIn(dir string) func(path string) string {
	return func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		joined, err := filepath.Abs(filepath.Join(dir, path))
		if err != nil {
			return path
		}
		return joined
	}
}

// EncoderSpec writes [NAME=]ENCODER.
func EncoderSpec(name, location string) string {
	if name == "" {
		return location
	}
	return name + "=" + location
}

// withTables rewrites the path of each file(PATH). A list that does not parse is left for its compiler to refuse.
func withTables(features []string, rewrite func(path string) string) []string {
	parsed, err := Calls(features)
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
